package dev.tidemark.work.drain;

import dev.tidemark.IndexReader;
import dev.tidemark.Key;
import dev.tidemark.Page;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.Snapshot;
import dev.tidemark.Transaction;
import dev.tidemark.work.shared.InHand;
import dev.tidemark.work.shared.Ledger;
import dev.tidemark.work.shared.Rows;
import dev.tidemark.work.shared.WorkflowCommitter;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Chooses the pages of a drain or a queue, and has each handled by a {@link Tick}. */
public final class Drainer {
    public final WorkflowCommitter committer;
    public final DrainRecords records;
    public final Laps laps;
    final PageNotes notes;
    private final InHand inHand;
    private final Function<Row, Key> subject;
    /** The part of the ledger that is checked next for rows that have gone. Changes under the writer's lock. */
    private Range unswept;

    /** Two rows with the same {@code subject} are never handled at once. */
    public Drainer(WorkflowCommitter committer, DrainRecords records, InHand inHand, Function<Row, Key> subject) {
        this.committer = committer;
        this.records = records;
        this.inHand = inHand;
        this.subject = subject;
        records.open(committer);
        this.laps = new Laps(records);
        this.notes = new PageNotes(committer, records);
        this.unswept = records.failures().rows();
    }

    /**
     * Offers a page, which after a crash can take a tick for each row.
     *
     * @param isUnchanged while it holds, a row is offered as the page had it, and is not read again
     */
    public List<Tick> tick(Range range, int limit, BooleanSupplier isUnchanged, Function<Row, Tick.Turn> handler) {
        if (limit < 1) {
            throw new IllegalArgumentException("The limit must be at least 1, not " + limit);
        }
        boolean hadSuspects = notes.hasSuspects();
        List<Tick> ticks = new ArrayList<>();
        for (int left = limit; left > 0; ) {
            Tick tick = step(range, left, isUnchanged, handler, ticks.isEmpty());
            if (tick == null) {
                break;
            }
            ticks.add(tick);
            boolean goesOn =
                    hadSuspects && !tick.lapEnded && !Thread.currentThread().isInterrupted();
            left = goesOn ? left - tick.turns.size() : 0;
        }
        return ticks;
    }

    /** Handles one batch, if there is one. */
    private @Nullable Tick step(
            Range range,
            int limit,
            BooleanSupplier isUnchanged,
            Function<Row, Tick.Turn> handler,
            boolean mayBeginLap) {
        committer.checkMayWrite(records.drainedIndex());
        Optional<Laps.Saved> saved;
        Lap.Step step;
        List<Key> taken;
        synchronized (inHand) {
            try (Snapshot snapshot = committer.store().snapshot()) {
                saved = laps.find(snapshot, range);
                step = nextStep(snapshot.index(records.drainedIndex()), saved, range, limit, mayBeginLap)
                        .orElse(null);
            }
            if (step == null) {
                return null;
            }
            taken = step.batch().rows().stream().map(subject).toList();
            taken.forEach(inHand::take);
        }
        try {
            return new Tick(this, range, saved, step).run(isUnchanged, handler);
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
        Optional<Lap.Step> next = Laps.underWay(saved).flatMap(lap -> lap.next(index, range, read));
        return next.isPresent() || !mayBeginLap ? next : read.apply(range).map(front -> Lap.begin(index, range, front));
    }

    public Optional<Key> position(Range range) {
        return Rows.read(committer.store(), view -> Laps.underWay(laps.find(view, range)))
                .map(lap -> lap.position().key());
    }

    /** Enters the failed turns in the ledger, and forgets rows that are gone. No tick depends on the ledger. */
    void noteFailures(Transaction tx, List<Tick.Turn> turns) {
        Ledger ledger = records.failures();
        IndexReader drained = tx.index(records.drainedIndex());
        List<Tick.Turn> failed = turns.stream().filter(Tick.Turn::hasFailed).toList();
        if (ledger.count(tx) > 0) {
            turns.stream().filter(Tick.Turn::isFinished).forEach(turn -> ledger.remove(tx, turn.row.key()));
            Page page = tx.index(ledger.name()).page(unswept, failed.size() + 1);
            for (Row row : page.rows()) {
                if (!Rows.has(drained, ledger.read(row).subject())) {
                    tx.index(ledger.name()).delete(row.key());
                }
                unswept = ledger.rows().after(row.key());
            }
            unswept = page.truncated() ? unswept : ledger.rows();
        }
        for (Tick.Turn turn : failed) {
            if (ledger.count(tx) < DrainRecords.MAX_FAILING_ROWS
                    || ledger.get(tx, turn.row.key()).isPresent()) {
                ledger.add(tx, turn.row.key(), turn.ending);
            }
        }
    }
}
