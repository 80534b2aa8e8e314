package dev.tidemark.work;

import static java.util.Objects.requireNonNull;

import dev.tidemark.IndexReader;
import dev.tidemark.Key;
import dev.tidemark.Owner;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.Snapshot;
import dev.tidemark.Store;
import dev.tidemark.work.drain.Batch;
import dev.tidemark.work.drain.DrainRecords;
import dev.tidemark.work.drain.FailingRows;
import dev.tidemark.work.drain.Lap;
import dev.tidemark.work.drain.Laps;
import dev.tidemark.work.drain.PageNotes;
import dev.tidemark.work.drain.Tick;
import dev.tidemark.work.shared.InHand;
import dev.tidemark.work.shared.StoredName;
import dev.tidemark.work.shared.WorkflowCommitter;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Function;

/**
 * Works through an index a page at a time, so that rows which never finish cannot starve the rest.
 *
 * <pre>{@code
 * Drain drain = Drain.open(store, "mailer", "outbox");
 * DrainReport report = drain.tick(Range.all().through(Key.of(now)), 50, row -> send(row) ? Outcome.DONE : Outcome.KEEP);
 * }</pre>
 *
 * <p>Ticks go round the range in laps, from a position that is kept in the store. A lap always ends, however fast rows
 * arrive, and offers every row that was there at its start and is unchanged. Delivery is at least once. A drain needs
 * no closing, and threads that share one are offered different rows.
 */
public final class Drain {
    private final WorkflowCommitter committer;
    private final Laps laps;
    private final PageNotes notes;
    private final FailingRows failing;
    private final InHand inHand;
    private final Function<Row, Key> subject;

    /** Two rows with the same {@code subject} are never handled at once. */
    public Drain(
            WorkflowCommitter committer, String name, String indexName, InHand inHand, Function<Row, Key> subject) {
        this.committer = committer;
        this.inHand = inHand;
        this.subject = subject;
        DrainRecords records = new DrainRecords(name, indexName);
        records.open(committer);
        this.laps = new Laps(records);
        this.notes = new PageNotes(committer, records);
        this.failing = new FailingRows(records);
    }

    /**
     * Opens the named drain over an index that exists, where it left off.
     *
     * @throws IllegalArgumentException if the index is missing, or the name is that of another index's drain
     * @throws dev.tidemark.StoreFullException if the drain is new, and a full disk has no room left for bookkeeping
     */
    public static Drain open(Store store, String name, String indexName) {
        return open(new WorkflowCommitter(store, null), name, indexName);
    }

    /** Opens a drain whose commits are the owner's, as an index that the owner guards needs. */
    public static Drain open(Store store, Owner owner, String name, String indexName) {
        return open(new WorkflowCommitter(store, requireNonNull(owner, "owner")), name, indexName);
    }

    private static Drain open(WorkflowCommitter committer, String name, String indexName) {
        String storedName = StoredName.DRAIN_LAPS.of(name);
        committer.checkMayWrite(committer.store().index(indexName).name());
        return new Drain(committer, storedName, indexName, InHand.ofDrain(committer, name), Row::key);
    }

    /**
     * Forgets the named drain's positions and failures, so that each range starts again from its front. No row of the
     * drained index changes, so this needs no owner. A tick that is under way still saves its position.
     *
     * @throws IllegalArgumentException if there is no such drain
     */
    public static void reset(Store store, String name) {
        String storedName = StoredName.DRAIN_LAPS.of(DrainReader.of(store, name).name());
        store.write(tx -> DrainRecords.forgetLapsAndFailures(tx.index(storedName)));
    }

    /**
     * Offers the handler the next page of the range, in order, then commits the outcomes and the new position. {@code
     * DONE} deletes a row unless it was rewritten meanwhile. A tick that finds no rows does not wait for the writer.
     *
     * <p>Each range has a position of its own, and keeps it when its bounds move from tick to tick, as those of {@code
     * through(Key.of(now))} do.
     *
     * <p>An exception from the handler is reported, and the page goes on. An interrupt or an {@link Error} ends the
     * page early: what was handled is committed, and then the error is thrown on.
     *
     * @throws dev.tidemark.FencedException if another owner guards the index; no handler starts once that is so
     */
    public DrainReport tick(Range range, int limit, Handler<Row> handler) {
        return tick(range, limit, () -> false, handler);
    }

    /** While {@code isUnchanged} holds, a row is offered as the page had it, and is not read again. */
    DrainReport tick(Range range, int limit, BooleanSupplier isUnchanged, Handler<Row> handler) {
        requireNonNull(range, "range");
        requireNonNull(handler, "handler");
        if (limit < 1) {
            throw new IllegalArgumentException("The limit must be at least 1, not " + limit);
        }
        boolean hadSuspects = notes.hasSuspects();
        DrainReport report = step(range, limit, isUnchanged, handler, true).orElse(DrainReport.IDLE);
        // After a crash, a page can take a step for each row.
        while (hadSuspects && !report.lapEnded() && report.offered() < limit && !isInterrupted()) {
            Optional<DrainReport> next = step(range, limit - report.offered(), isUnchanged, handler, false);
            if (next.isEmpty()) {
                break;
            }
            report = report.followedBy(next.get());
        }
        return report;
    }

    private static boolean isInterrupted() {
        return Thread.currentThread().isInterrupted();
    }

    /** Handles one batch, if there is one. */
    private Optional<DrainReport> step(
            Range range, int limit, BooleanSupplier isUnchanged, Handler<Row> handler, boolean mayBeginLap) {
        committer.checkMayWrite(laps.drainedIndex());
        Optional<Laps.Saved> saved;
        Lap.Step step;
        List<Key> taken;
        synchronized (inHand) {
            try (Snapshot snapshot = committer.store().snapshot()) {
                saved = laps.find(snapshot::index, range);
                step = nextStep(snapshot.index(laps.drainedIndex()), saved, range, limit, mayBeginLap)
                        .orElse(null);
            }
            if (step == null) {
                return Optional.empty();
            }
            taken = step.batch().rows().stream().map(subject).toList();
            taken.forEach(inHand::take);
        }
        try {
            return Optional.of(new Tick(committer, laps, notes, failing, range, saved, step).run(isUnchanged, handler));
        } finally {
            inHand.release(taken);
        }
    }

    private Optional<Lap.Step> nextStep(
            IndexReader index, Optional<Laps.Saved> saved, Range range, int limit, boolean mayBeginLap) {
        boolean areAllFree = inHand.isEmpty();
        Function<Range, Optional<Batch>> read =
                part -> Batch.read(index, part, limit, row -> areAllFree || !inHand.holds(subject.apply(row)))
                        .map(notes::isolateSuspect);
        Optional<Lap.Step> next = underWay(saved).flatMap(lap -> lap.next(index, range, read));
        return next.isPresent() || !mayBeginLap ? next : read.apply(range).map(front -> Lap.begin(index, range, front));
    }

    /** The key that the next tick over this range resumes after, or empty if it starts a lap. */
    public Optional<Key> position(Range range) {
        try (Snapshot snapshot = committer.store().snapshot()) {
            return underWay(laps.find(snapshot::index, range))
                    .map(lap -> lap.position().key());
        }
    }

    public static Optional<Lap> underWay(Optional<Laps.Saved> saved) {
        return saved.map(Laps.Saved::lap).filter(lap -> !lap.ended());
    }
}
