package dev.tidemark.work.drain;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toSet;

import dev.tidemark.IndexReader;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.StoreFullException;
import dev.tidemark.Transaction;
import dev.tidemark.work.shared.Ending;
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
import java.util.function.Function;
import java.util.function.Predicate;

/** Handles one page of a drain, then commits the outcomes together with the new position. */
public final class Tick {
    public final List<Turn> turns = new ArrayList<>();
    public boolean truncated;
    public boolean lapEnded;

    private final Drainer drainer;
    private final WorkflowCommitter committer;
    private final Laps laps;
    private final PageNotes notes;
    private final Range range;
    private final Lap lap;
    private final Batch batch;
    private Optional<Laps.Saved> saved;
    /** How many of the batch's rows have been offered or found gone. */
    private int passed;
    /** The notes that go when the outcomes are committed. */
    private final List<PageNotes.Note> spentNotes = new ArrayList<>();

    /** What a handler made of a row. */
    public static final class Turn implements Consumer<Transaction> {
        public final Row row;
        public Ending ending;
        public boolean isSuperseded;
        private final Predicate<Transaction> settle;

        /** {@code settle} applies the handler's decision, or returns false if the work has changed meanwhile. */
        public Turn(Row row, Ending ending, Predicate<Transaction> settle) {
            this.row = row;
            this.ending = ending;
            this.settle = settle;
        }

        boolean hasFailed() {
            return ending.cause() != null;
        }

        public boolean isFinished() {
            return ending.isDone() || ending.kind() == Ending.Kind.DEAD;
        }

        @Override
        public void accept(Transaction tx) {
            isSuperseded = !hasFailed() && !settle.test(tx);
            if (!isSuperseded) {
                ending.write(tx);
            }
        }
    }

    public Tick(Drainer drainer, Range range, Optional<Laps.Saved> saved, Lap.Step step) {
        this.drainer = drainer;
        this.committer = drainer.committer;
        this.laps = drainer.laps;
        this.notes = drainer.notes;
        this.range = range;
        this.saved = saved;
        this.lap = step.lap();
        this.batch = step.batch();
    }

    public Tick run(BooleanSupplier isUnchanged, Function<Row, Turn> handler) {
        IndexReader index = committer.store().index(laps.drainedIndex());
        prepareForACrash(index);
        offerPage(index, isUnchanged, handler);
        commit();
        notes.forget(spentNotes);
        for (Turn turn : turns) {
            if (turn.ending.cause() instanceof Error error) {
                throw error;
            }
        }
        return this;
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
                saved = laps.find(committer.store(), range)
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
        return Laps.underWay(saved).isEmpty()
                && !batch.truncated()
                && batch.rows().get(0).id() == batch.front().id();
    }

    private void offerPage(IndexReader index, BooleanSupplier isUnchanged, Function<Row, Turn> handler) {
        for (Row read : batch.rows()) {
            passed++;
            // Earlier handlers take time, in which the row can be cancelled or replaced and the owner fenced.
            Optional<Row> row = isUnchanged.getAsBoolean()
                    ? Optional.of(read)
                    : index.get(read.key()).filter(now -> range.contains(now.key(), now.id()));
            committer.checkMayWrite(index.name());
            if (row.isPresent() && !goesOnAfter(handler.apply(row.get()))) {
                return;
            }
        }
    }

    private boolean goesOnAfter(Turn turn) {
        turns.add(turn);
        if (turn.ending.cause() instanceof Error) {
            return false; // The position still moves past it, or a row that overflows the stack would block the rest.
        }
        if (!turn.isFinished()) {
            notes.survived(turn.row);
        }
        return !Thread.currentThread().isInterrupted();
    }

    /** One commit, unless it must shrink to fit a full disk, or to keep one handler's writes from harming others. */
    private void commit() {
        Map<Consumer<Transaction>, Throwable> refused = new LinkedHashMap<>();
        Consumer<Transaction> moveOn = tx -> WorkflowCommitter.keepBooksIn(tx, () -> moveOn(tx));
        List<Consumer<Transaction>> parts = new ArrayList<>(turns);
        // The ledger can be large, so it is left out of bookkeeping.
        parts.add(tx -> drainer.noteFailures(
                tx, turns.stream().filter(turn -> !refused.containsKey(turn)).toList()));
        parts.add(moveOn);
        committer.writeEach(parts, (tx, part) -> part.accept(tx), refused);
        if (refused.get(moveOn) instanceof StoreFullException full) {
            throw full;
        }
        List<Turn> failed = turns.stream().filter(refused::containsKey).toList();
        if (!failed.isEmpty()) {
            failed.forEach(turn -> turn.ending = Ending.failed(requireNonNull(refused.get(turn))));
            committer.writeIfRoom(tx -> drainer.noteFailures(tx, failed));
        }
    }

    private void moveOn(Transaction tx) {
        spentNotes.forEach(note -> notes.remove(tx, note));
        IndexReader index = tx.index(laps.drainedIndex());
        Row last = batch.rows().get(passed - 1);
        boolean rowsAhead = Rows.any(index, Rows.past(range, last.key()));
        boolean missed = missedRowsBehind(index, last.key());
        lapEnded = !rowsAhead || (!batch.truncated() && passed == batch.rows().size());
        truncated = rowsAhead
                || missed
                || Rows.any(index, Rows.shortOf(range, lap.first()))
                || notes.anySuspectIn(index, range, spentNotes);
        if (!isWholeRange() || !lapEnded) {
            laps.save(tx, range, saved, lap.movedTo(last, lapEnded, missed ? lap.offeredThroughId() : index.lastId()));
        }
    }

    /** Looks for rows that were written behind the position. One that this page offered has had its turn in the lap. */
    private boolean missedRowsBehind(IndexReader index, Key position) {
        Range newer = Rows.upTo(range, position).idAbove(lap.offeredThroughId());
        if (!Rows.any(index, newer)) {
            return false;
        }
        Set<Key> offered = turns.stream().map(turn -> turn.row.key()).collect(toSet());
        return Rows.firstKey(index, newer, key -> !offered.contains(key)).isPresent();
    }
}
