package dev.tidemark.work.drain;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.tidemark.Index;
import dev.tidemark.IndexReader;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.StoreFullException;
import dev.tidemark.Transaction;
import dev.tidemark.work.Drain;
import dev.tidemark.work.DrainReport;
import dev.tidemark.work.FailedAttempts;
import dev.tidemark.work.Handler;
import dev.tidemark.work.Outcome;
import dev.tidemark.work.shared.Rows;
import dev.tidemark.work.shared.WorkflowCommitter;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Handles one page of a drain, then commits the outcomes together with the new position. */
public final class Tick {
    private final WorkflowCommitter committer;
    private final Laps laps;
    private final PageNotes notes;
    private final FailingRows failing;
    private final Range range;
    private final Lap lap;
    private final Batch batch;
    private Optional<Laps.Saved> saved;

    private final List<Row> passed = new ArrayList<>();
    private final List<Handled> handled = new ArrayList<>();
    private final List<DrainReport.Failure> failures = new ArrayList<>();
    /** The notes that go when the outcomes are committed. */
    private final List<PageNotes.Note> spentNotes = new ArrayList<>();

    /** The parts of the commit that had to be left out. */
    private final Map<Consumer<Transaction>, Throwable> refused = new LinkedHashMap<>();

    private @Nullable Progress progress;

    private final class Handled implements Consumer<Transaction> {
        final Row row;
        final Outcome outcome;
        boolean isSuperseded;

        Handled(Row row, Outcome outcome) {
            this.row = row;
            this.outcome = outcome;
        }

        @Override
        public void accept(Transaction tx) {
            isSuperseded = !outcome.settle(tx, this::settleRow);
            if (!isSuperseded) {
                outcome.write(tx);
            }
        }

        private boolean settleRow(Transaction tx) {
            Index index = tx.index(laps.drainedIndex());
            return outcome.isDone() ? index.delete(row.key(), row.id()) : Rows.isUnchanged(index, row.key(), row.id());
        }
    }

    /** Where the page has left the lap. */
    private record Progress(Lap lap, boolean truncated) {}

    public Tick(
            WorkflowCommitter committer,
            Laps laps,
            PageNotes notes,
            FailingRows failing,
            Range range,
            Optional<Laps.Saved> saved,
            Lap.Step step) {
        this.committer = committer;
        this.laps = laps;
        this.notes = notes;
        this.failing = failing;
        this.range = range;
        this.saved = saved;
        this.lap = step.lap();
        this.batch = step.batch();
    }

    public DrainReport run(BooleanSupplier isUnchanged, Handler<Row> handler) {
        IndexReader index = committer.store().index(laps.drainedIndex());
        prepareForACrash(index);
        offerPage(index, isUnchanged, handler);
        Progress reached = commit();
        notes.acquit(spentNotes);
        for (DrainReport.Failure failure : failures) {
            if (failure.cause() instanceof Error error) {
                throw error;
            }
        }
        int done = (int) handled.stream().filter(one -> one.outcome.isDone()).count();
        int superseded = (int) handled.stream().filter(one -> one.isSuperseded).count();
        return new DrainReport(
                done,
                handled.size() - done,
                failures,
                superseded,
                reached.truncated(),
                reached.lap().ended());
    }

    /** Always enters a transaction, so that no handler runs if the store would refuse its outcome. */
    private void prepareForACrash(IndexReader index) {
        boolean isAlone = batch.rows().size() == 1 && isWholeRange();
        if (notes.isSuspect(batch.last())) {
            // Should the process die now, the row counts as missed, and so the lap will not call itself complete.
            Lap past = lap.movedTo(
                    batch.last(),
                    false,
                    Math.min(lap.offeredThroughId(), batch.last().id() - 1));
            if (committer.keepBooksIfRoom(tx -> laps.save(tx, range, saved, past))) {
                saved = laps.find(committer.store()::index, range)
                        .filter(now -> now.lap().equals(past));
            }
            spentNotes.addAll(notes.endingAt(index, range, batch.last()));
        } else if (isAlone || notes.allSurvived(batch.rows())) {
            committer.write(tx -> {});
        } else if (committer.keepBooksIfRoom(tx -> notes.add(tx, PageNotes.Note.of(batch)))) {
            spentNotes.add(PageNotes.Note.of(batch));
        }
    }

    private boolean isWholeRange() {
        return Drain.underWay(saved).isEmpty()
                && !batch.truncated()
                && batch.rows().get(0).id() == batch.front().id();
    }

    private void offerPage(IndexReader index, BooleanSupplier isUnchanged, Handler<Row> handler) {
        for (Row read : batch.rows()) {
            passed.add(read);
            // Earlier handlers take time, in which the row can be cancelled or replaced and the owner fenced.
            Optional<Row> row = isUnchanged.getAsBoolean()
                    ? Optional.of(read)
                    : index.get(read.key()).filter(now -> range.contains(now.key(), now.id()));
            committer.checkMayWrite(index.name());
            if (row.isPresent() && !offer(handler, row.get())) {
                return;
            }
        }
    }

    /** Returns whether the page may go on. */
    private boolean offer(Handler<Row> handler, Row row) {
        try {
            Outcome outcome = Outcome.of(handler, row);
            handled.add(new Handled(row, outcome));
            if (!outcome.isDone()) {
                notes.survived(row);
            }
        } catch (Exception e) {
            failures.add(new DrainReport.Failure(row, e));
            notes.survived(row);
        } catch (Error e) {
            // The position still moves past the row, or one that overflows the stack would block all behind it.
            failures.add(new DrainReport.Failure(row, e));
            return false;
        }
        return !Thread.currentThread().isInterrupted();
    }

    /** One commit, unless it must shrink to fit a full disk, or to keep one handler's writes from harming others. */
    private Progress commit() {
        Consumer<Transaction> moveOn = tx -> progress = tx.asBookkeeping(() -> moveOn(tx));
        List<Consumer<Transaction>> parts = new ArrayList<>(handled);
        Map<Key, FailedAttempts> failed = describe(failures);
        // These notes can be many, and no tick needs them, so they are left out of bookkeeping.
        parts.add(tx -> failing.update(tx, doneRows(), failed));
        parts.add(moveOn);
        committer.writeEach(parts, (tx, part) -> part.accept(tx), refused);
        if (refused.get(moveOn) instanceof StoreFullException full) {
            throw full;
        }
        if (!refused.isEmpty()) {
            failRefusedRows();
        }
        return requireNonNull(progress);
    }

    private void failRefusedRows() {
        List<DrainReport.Failure> more = handled.stream()
                .filter(refused::containsKey)
                .map(one -> new DrainReport.Failure(one.row, requireNonNull(refused.get(one))))
                .toList();
        handled.removeIf(refused::containsKey);
        failures.addAll(more);
        Map<Key, FailedAttempts> failed = describe(more);
        committer.writeIfRoom(tx -> failing.update(tx, Stream.empty(), failed));
    }

    private Stream<Key> doneRows() {
        return handled.stream()
                .filter(one -> one.outcome.isDone() && !refused.containsKey(one))
                .map(one -> one.row.key());
    }

    /** An exception's message is the user's code, so it is asked for outside the transaction. */
    private static Map<Key, FailedAttempts> describe(List<DrainReport.Failure> failures) {
        Map<Key, FailedAttempts> failed = new LinkedHashMap<>();
        failures.forEach(failure -> failed.put(failure.row().key(), FailedAttempts.of(failure.cause())));
        return failed;
    }

    private Progress moveOn(Transaction tx) {
        spentNotes.forEach(note -> notes.remove(tx, note));
        Progress reached = progress(tx.index(laps.drainedIndex()));
        if (!isWholeRange() || !reached.lap().ended()) {
            laps.save(tx, range, saved, reached.lap());
        }
        return reached;
    }

    private Progress progress(IndexReader index) {
        Row last = passed.get(passed.size() - 1);
        boolean rowsAhead = Rows.any(index, Rows.past(range, last.key()));
        boolean ended = !rowsAhead
                || (!batch.truncated() && passed.size() == batch.rows().size());
        boolean missed = missedRowsBehind(index, last.key());
        return new Progress(
                lap.movedTo(last, ended, missed ? lap.offeredThroughId() : index.lastId()),
                rowsAhead
                        || missed
                        || Rows.any(index, Rows.shortOf(range, lap.first()))
                        || notes.anySuspectIn(index, range, spentNotes));
    }

    /** Looks for rows that were written behind the position. One that this page offered has had its turn in the lap. */
    private boolean missedRowsBehind(IndexReader index, Key position) {
        Range newer = Rows.upTo(range, position).idAbove(lap.offeredThroughId());
        if (!Rows.any(index, newer)) {
            return false;
        }
        Set<Key> offered = Stream.concat(
                        handled.stream().map(one -> one.row), failures.stream().map(DrainReport.Failure::row))
                .map(Row::key)
                .collect(toSet());
        return Rows.firstKey(index, newer, key -> !offered.contains(key)).isPresent();
    }
}
