package dev.tidemark.work;

import static java.util.Objects.requireNonNull;

import dev.tidemark.Column;
import dev.tidemark.FencedException;
import dev.tidemark.Key;
import dev.tidemark.Owner;
import dev.tidemark.Page;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.Store;
import dev.tidemark.Transaction;
import dev.tidemark.batch.Batches;
import dev.tidemark.map.KeyCodec;
import dev.tidemark.map.ValueCodec;
import dev.tidemark.work.shared.Rows;
import dev.tidemark.work.shared.StoredName;
import dev.tidemark.work.shared.WorkflowCommitter;
import dev.tidemark.work.timer.History;
import dev.tidemark.work.timer.SchedulingRange;
import dev.tidemark.work.timer.TimerRows;
import dev.tidemark.work.timer.Timetable;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiPredicate;
import java.util.stream.Stream;

/**
 * Timers with an identity, which fire at least once and can be changed only by the queue's current owner. Call {@link
 * #fire} yourself, or let a {@link Worker} run them.
 *
 * <pre>{@code
 * TimerQueue timers = TimerQueue.open(store, "sessions", Column.text("userId"), Column.text("tenantId"));
 * timers.schedule(Key.of("ada", "acme"), now.plusSeconds(900), payload);
 * timers.fire(Instant.now(), 50, timer -> expire(timer.identity()) ? Outcome.DONE : Outcome.KEEP);
 * }</pre>
 *
 * <p>Once a successor has taken the queue, every write through this one throws {@link FencedException}. A queue needs no
 * closing, and may be shared by threads. The methods that take a {@link Transaction} accept any of the same store.
 */
public final class TimerQueue extends TimerReader {
    /** The largest payload: what is left of a row's value. */
    public static final int MAX_PAYLOAD_BYTES = TimerRows.MAX_PAYLOAD_BYTES;

    private static final int BATCH_ROWS = 1000;

    public final WorkflowCommitter committer;
    public final Timetable timetable;
    private final Owner owner;
    private final Drain drain;

    /**
     * A decision to discard timers, made by {@link #planCleanup}. It can be saved, repeated and run at any later time.
     *
     * @param before timers that are due before this when the cleanup runs go
     * @param idAtMost timers that were scheduled or redriven after the decision have higher ids, and stay. A letter
     *     that is redriven in place of its next occurrence goes by the scheduling of that.
     */
    public record Cleanup(Instant before, long idAtMost) {}

    private record Swept(Page page, int limit, long count) {}

    private TimerQueue(Store store, Owner owner, String name) {
        super(store, name);
        this.owner = owner;
        this.committer = new WorkflowCommitter(store, owner);
        this.timetable = Timetable.of(owner, name);
        this.drain = new Drain(
                committer,
                StoredName.TIMERS_LAPS.of(name),
                rows.due(),
                timetable.inHand,
                row -> TimerRows.identity(row.key()));
    }

    /**
     * Opens or creates the queue and takes it over, which fences every earlier {@code TimerQueue} of this name.
     *
     * @throws IllegalArgumentException if the queue has other identity columns; its owner then stays as it is
     */
    public static TimerQueue open(Store store, String name, Column... identity) {
        TimerRows.of(name).create(store::index, List.of(identity));
        return new TimerQueue(store, store.acquire(StoredName.TIMERS_OWNER.of(name), guardedNames(name)), name);
    }

    /**
     * Opens or creates the queue under an owner of other things too, such as everything in a shard. The owner guards
     * the queue from then on, and its other queues go on.
     *
     * @throws FencedException if the owner has been fenced, or another guards the queue
     */
    public static TimerQueue open(Store store, Owner owner, String name, Column... identity) {
        WorkflowCommitter committer = new WorkflowCommitter(store, requireNonNull(owner, "owner"));
        Stream.of(guardedNames(name)).forEach(committer::checkMayWrite);
        owner.write(tx -> TimerRows.of(name).create(tx::index, List.of(identity)));
        owner.guard(guardedNames(name));
        return new TimerQueue(store, owner, name);
    }

    /**
     * Takes over a queue that exists, for a tool that knows only its name. It acquires whichever owner guards the
     * queue, which fences all that was opened under that owner, and it changes no guard.
     *
     * @throws IllegalArgumentException if there is no such queue
     */
    public static TimerQueue takeOver(Store store, String name) {
        String due = TimerReader.of(store, name).rows.due();
        return new TimerQueue(store, store.acquire(store.guardOf(due).orElse(StoredName.TIMERS_OWNER.of(name))), name);
    }

    /** The names of the indexes that the named queue may keep, all of which its owner guards. */
    public static String[] guardedNames(String name) {
        return Stream.of(
                        StoredName.TIMERS_DUE,
                        StoredName.TIMERS_LOOKUP,
                        StoredName.TIMERS_LAPS,
                        StoredName.TIMERS_RUNNING,
                        StoredName.TIMERS_READY,
                        StoredName.TIMERS_DEAD,
                        StoredName.TIMERS_DEAD_HISTORY)
                .map(stored -> stored.of(name))
                .toArray(String[]::new);
    }

    /** The queue's owner. */
    public Owner owner() {
        return owner;
    }

    /** This queue, with identities and payloads of your own types. */
    public <K, V> TypedQueue<K, V> typed(KeyCodec<K> identities, ValueCodec<V> payloads) {
        return new TypedQueue<>(this, identities, payloads);
    }

    /** The timer with this identity, as the transaction has left it so far. */
    public Optional<ScheduledTimer> get(Transaction tx, Key identity) {
        return rows.get(tx::index, identity);
    }

    /** Schedules a timer, in place of any with the same identity. One that is due in the past fires too. */
    public ScheduledTimer schedule(Key identity, Instant dueAt, byte[] payload) {
        return owner.compute(tx -> schedule(tx, identity, dueAt, payload));
    }

    /** Schedules a timer in a transaction, such as the one that {@link Outcome#with} gets. */
    public ScheduledTimer schedule(Transaction tx, Key identity, Instant dueAt, byte[] payload) {
        return owner.computeIn(tx, owned -> timetable.put(owned, identity, dueAt, payload, History.none(dueAt)));
    }

    /** Schedules a timer unless there is one with this identity, and tells whether it did. */
    public boolean scheduleIfAbsent(Key identity, Instant dueAt, byte[] payload) {
        return owner.compute(tx -> scheduleIfAbsent(tx, identity, dueAt, payload));
    }

    /** Schedules a timer in a transaction, unless there is one with this identity. */
    public boolean scheduleIfAbsent(Transaction tx, Key identity, Instant dueAt, byte[] payload) {
        return owner.computeIn(tx, owned -> {
            boolean isAbsent = owned.index(rows.lookup()).get(identity).isEmpty();
            if (isAbsent) {
                schedule(owned, identity, dueAt, payload);
            }
            return isAbsent;
        });
    }

    /**
     * Makes this a recurring timer, first due at the next occurrence by the system's clock. One that already recurs in
     * this way keeps its due time, so call this at every start-up; only a function that now gives an earlier time moves
     * it. A new payload is for the runs that have not begun. {@code cancel} or {@code schedule} ends it.
     */
    public ScheduledTimer repeat(Key identity, Recurrence recurrence, byte[] payload) {
        return repeat(identity, recurrence, payload, Instant.now());
    }

    /** As {@link #repeat(Key, Recurrence, byte[])}, by another clock. */
    public ScheduledTimer repeat(Key identity, Recurrence recurrence, byte[] payload, Instant now) {
        requireNonNull(recurrence, "recurrence");
        requireNonNull(now, "now");
        return owner.compute(tx -> timetable.repeat(tx, identity, recurrence, payload, now));
    }

    /** Removes the timer with this identity, and tells whether there was one. */
    public boolean cancel(Key identity) {
        return committer.keepBooks(tx -> timetable.remove(tx, identity));
    }

    /** Removes the timer with this identity in a transaction. */
    public boolean cancel(Transaction tx, Key identity) {
        return owner.computeIn(tx, owned -> timetable.remove(owned, identity));
    }

    /** Removes this {@linkplain ScheduledTimer scheduling} unless it has been replaced, and tells whether it did. */
    public boolean cancel(ScheduledTimer timer) {
        return committer.keepBooks(tx -> get(tx, timer.identity())
                        .filter(now -> now.schedulingId() == timer.schedulingId() || now.id() == timer.id())
                        .isPresent()
                && timetable.remove(tx, timer.identity()));
    }

    /**
     * Removes the timers in a range of identities, in short commits, and returns how many. It spares those that are
     * scheduled meanwhile, but no retry or later occurrence of an earlier one.
     */
    public long cancelAll(Range identities) {
        SchedulingRange soFar = SchedulingRange.of(identities.idAtMost(due().lastId()));
        return sweep(
                rows.lookup(),
                soFar.rows(),
                (tx, row) -> rows.isWithin(tx, row, soFar) && timetable.remove(tx, row.key()));
    }

    /**
     * Offers the handler the next page of the timers that are due at or before {@code now}, as {@link Drain#tick} does.
     * {@code DONE} removes a timer, or moves a recurring one on, unless it was scheduled again meanwhile. The key of a
     * failure's row is the due time followed by the identity.
     */
    public DrainReport fire(Instant now, int limit, Handler<ScheduledTimer> handler) {
        requireNonNull(handler, "handler");
        AtomicLong removalsSeen = new AtomicLong();
        DrainReport report = drain.tick(TimerRows.dueBy(now), limit, timetable.removals.watch(), row -> {
            ScheduledTimer timer = rows.timerOfDue(store::index, row);
            if (timer.id() != row.id() && !Rows.isUnchanged(due(), row.key(), row.id())) {
                return Outcome.KEEP; // The history that was just read can be that of a replacement.
            }
            Outcome outcome = Outcome.ofAny(handler, timer);
            return outcome.settledBy(tx -> {
                boolean isSame = removeForGood(tx, row, timer, outcome) || settle(tx, timer, outcome, now);
                if (isSame && outcome.isDone()) {
                    removalsSeen.setPlain(timetable.removals.count());
                }
                return isSame;
            });
        });
        if (report.failures().isEmpty()) { // So no commit was left out.
            timetable.removals.endedThrough(removalsSeen.getPlain());
        }
        return report;
    }

    /** The usual end of a timer: it is done, unchanged, and not due again. That takes one descent in each index. */
    private boolean removeForGood(Transaction tx, Row row, ScheduledTimer fired, Outcome outcome) {
        boolean isGone = outcome.isDone()
                && outcome.againAt().isEmpty()
                && !fired.history().recurs()
                && tx.index(rows.due()).delete(row.key(), row.id());
        if (isGone) {
            rows.removeLookup(tx, fired.identity());
        }
        return isGone;
    }

    /** Returns false if the timer has been cancelled or replaced. */
    private boolean settle(Transaction tx, ScheduledTimer fired, Outcome outcome, Instant now) {
        Optional<ScheduledTimer> timer = outcome.isDone() ? timetable.takeOut(tx, fired) : timetable.current(tx, fired);
        if (timer.isPresent() && outcome.isDone()) {
            // As a handler's writes, since a recurrence's function is the user's code.
            Outcome.DONE
                    .with(same -> WorkflowCommitter.keepBooksIn(
                            same, () -> timetable.finish(same, timer.get(), outcome.againAt(), now)))
                    .write(tx);
        }
        return timer.isPresent();
    }

    /** Decides to discard, without firing them, the timers that are now due before the cutoff. */
    public Cleanup planCleanup(Instant before) {
        return new Cleanup(requireNonNull(before, "before"), due().lastId());
    }

    /** Runs a cleanup in short commits, and returns how many timers it removed. */
    public long cleanUp(Cleanup cleanup) {
        return sweep(rows.due(), Range.all().before(Key.of(cleanup.before())), (tx, row) -> {
            if (row.id() > cleanup.idAtMost() && rows.timerOfDue(tx::index, row).schedulingId() > cleanup.idAtMost()) {
                return false;
            }
            timetable.removals.note();
            rows.removeLookup(tx, TimerRows.identity(row.key()));
            return tx.index(rows.due()).delete(row.key());
        });
    }

    /**
     * Makes the {@linkplain #deadLetters dead letters} in a range due again, with their ids and no attempts, and returns
     * how many. Of an identity's letters in the range, only the newest is revived. A letter stays dead while another
     * timer has its identity, unless that is just its next occurrence, whose payload it then runs with.
     */
    public long redrive(Range range) {
        SchedulingRange letters = SchedulingRange.of(range);
        return sweepDead(
                range,
                (tx, row) -> !dead.hasNewer(tx, row, letters) && timetable.revive(tx, dead.read(tx::index, row)));
    }

    /** Deletes the {@linkplain #deadLetters dead letters} in a range, and returns how many. */
    public long deleteDead(Range range) {
        return sweepDead(range, (tx, row) -> true);
    }

    /** Spares letters that die meanwhile, or a redrive could chase a worker for ever. */
    private long sweepDead(Range range, BiPredicate<Transaction, Row> goes) {
        SchedulingRange letters = SchedulingRange.of(range);
        Range soFar = letters.rows().idAtMost(due().lastId());
        committer.checkMayWrite(dead.letters());
        if (!hasDeadLetters()) {
            return 0;
        }
        return sweep(dead.letters(), soFar, (tx, row) -> {
            boolean isGone = dead.isWithin(tx, row, letters) && goes.test(tx, row);
            if (isGone) {
                dead.remove(tx, row);
            }
            return isGone;
        });
    }

    /** Visits a range in commits as small as the disk needs, and counts the rows for which the action says true. */
    private long sweep(String index, Range range, BiPredicate<Transaction, Row> action) {
        long count = 0;
        Range rest = range;
        int limit = BATCH_ROWS;
        while (true) {
            Range ahead = rest;
            Swept swept = Batches.shrinkToFit(limit, most -> sweepPage(index, ahead, most, action));
            limit = swept.limit();
            count += swept.count();
            List<Row> visited = swept.page().rows();
            if (!swept.page().truncated()) {
                return count;
            }
            rest = Rows.past(rest, visited.get(visited.size() - 1).key());
        }
    }

    private Swept sweepPage(String index, Range range, int limit, BiPredicate<Transaction, Row> action) {
        return owner.compute(tx -> {
            Page page = tx.index(index).page(range, limit);
            long count = 0;
            for (Row row : page.rows()) {
                count += action.test(tx, row) ? 1 : 0;
            }
            return new Swept(page, limit, count);
        });
    }

    /** Deletes the queue with its timers and dead letters. A worker on it stops. */
    public void drop() {
        committer.keepBooks(tx -> {
            timetable.removals.note();
            return Stream.of(guardedNames(name())).filter(tx::dropIndex).toList();
        });
        Timetable.forget(owner, name());
        if (owner.name().equals(StoredName.TIMERS_OWNER.of(name())) && guardsNothingElse()) {
            owner.release();
        }
        timetable.alarm.ring();
    }

    private boolean guardsNothingElse() {
        return Stream.concat(store.indexNames().stream(), store.watermarkNames().stream())
                .noneMatch(other -> store.guardOf(other).equals(Optional.of(owner.name())));
    }
}
