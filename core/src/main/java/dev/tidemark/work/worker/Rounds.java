package dev.tidemark.work.worker;

import dev.tidemark.Snapshot;
import dev.tidemark.StoreFullException;
import dev.tidemark.Transaction;
import dev.tidemark.work.Outcome;
import dev.tidemark.work.ScheduledTimer;
import dev.tidemark.work.TimerQueue;
import dev.tidemark.work.shared.WorkflowCommitter;
import dev.tidemark.work.timer.AttemptRows;
import dev.tidemark.work.timer.TimerRows;
import java.lang.System.Logger.Level;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * All that a worker reads and writes, on one thread. A round is one commit, which records the attempts that have ended
 * and counts those that are about to start. On a full disk it falls apart into smaller ones.
 */
public final class Rounds {
    private static final System.Logger LOG = System.getLogger("dev.tidemark");
    private static final int MAX_UNRECORDED = 1000;
    /** Listing timers by tenant takes room, so a full disk is worked off in due order for this long before a new try. */
    private static final int UNFAIR_ROUNDS = 1000;

    private final TimerQueue queue;
    private final WorkflowCommitter committer;
    private final Verdicts verdicts;
    private final Supplier<Instant> clock;
    private final int tenantColumns;
    private final @Nullable FairOrder fairOrder;
    private final Trials trials;

    /** Endings that a full disk had no room for. Their timers stay in hand, so no handler runs twice for that. */
    private final List<Attempt> unrecorded = new ArrayList<>();
    /** The choice of a transaction that has not committed. */
    private List<Attempt> chosen = List.of();

    private long idAtMost = Long.MAX_VALUE;
    private int unfairRoundsLeft;
    private boolean hasBacklog;
    private boolean isUnfinished;

    public Rounds(
            TimerQueue queue, Verdicts verdicts, Supplier<Instant> clock, LongSupplier nanoTime, int tenantColumns) {
        this.queue = queue;
        this.committer = queue.committer;
        this.verdicts = verdicts;
        this.clock = clock;
        this.tenantColumns = tenantColumns;
        this.fairOrder = tenantColumns == 0 ? null : new FairOrder(queue, tenantColumns);
        this.trials = new Trials(queue.store, nanoTime);
    }

    /** Records the attempts that an earlier worker left under way. */
    public void recover() {
        committer.keepBooksIfRoom(tx -> FairOrder.dropUnlessFor(tx, queue, tenantColumns));
        if (!queue.store.hasIndex(queue.attempts.name())) {
            return;
        }
        List<AttemptRows.Begun> all = AttemptRows.all(queue.store.index(queue.attempts.name()));
        List<Attempt> crashed = new ArrayList<>();
        for (AttemptRows.Begun begun : all) {
            ScheduledTimer timer = queue.get(TimerRows.identity(begun.dueKey())).orElse(null);
            if (timer == null || !begun.isOf(timer)) {
                committer.keepBooksIfRoom(tx -> queue.attempts.remove(tx, begun.rowId()));
            } else if (queue.timetable.inHand.take(timer.identity())) {
                Attempt attempt = new Attempt(timer.inRow(begun.rowId()), begun.isOnTrial(), queue.timetable.inHand);
                attempt.stop(new Attempt.Crashed(all.size() == 1));
                crashed.add(attempt);
            }
        }
        recordInPieces(crashed);
    }

    /** From now on, leaves alone the timers that are scheduled or moved later. */
    public void freeze() {
        idAtMost = queue.due().lastId();
    }

    /** Records the attempts that have ended, and returns up to {@code room} new ones, which have been counted. */
    public List<Attempt> next(List<Attempt> ended, int room, int running) {
        trials.beforeRound(ended);
        int limit = unrecorded.size() < MAX_UNRECORDED ? room : 0;
        unfairRoundsLeft = Math.max(0, unfairRoundsLeft - 1);
        FairOrder order = unfairRoundsLeft == 0 ? fairOrder : null;
        List<Attempt> begun;
        try {
            Map<Attempt, Verdicts.Verdict> written = new HashMap<>();
            begun = choosing(() -> committer.write(tx -> {
                Instant now = clock.get();
                choose(tx, order, limit, running, now);
                ended.forEach(attempt -> written.put(attempt, verdicts.write(tx, attempt, now)));
                count(tx);
            }));
            ended.forEach(attempt -> recorded(attempt, written));
        } catch (Outcome.WritesFailed | StoreFullException e) {
            recordInPieces(ended);
            begun = choosing(() -> begin(order, limit, running));
        }
        trials.afterRound(begun);
        return begun;
    }

    /** Returns the attempts that the commits chose, or lets them go if those fail. */
    private List<Attempt> choosing(Runnable commits) {
        try {
            commits.run();
            return chosen;
        } catch (RuntimeException | Error e) {
            chosen.forEach(Attempt::letGo);
            throw e;
        } finally {
            chosen = List.of();
        }
    }

    /** Must come first in its transaction, since it reads a snapshot. It replaces a choice that was rolled back. */
    private void choose(Transaction tx, @Nullable FairOrder order, int limit, int running, Instant now) {
        chosen.forEach(Attempt::letGo);
        chosen = List.of();
        try (Snapshot snapshot = queue.store.snapshot()) {
            Selection selection = new Selection(
                    queue, snapshot, TimerRows.dueBy(now).idAtMost(idAtMost), limit, verdicts, trials, running);
            chosen = selection.chosen;
            isUnfinished = order != null && !selection.isFull() && !order.fill(tx, snapshot, selection, now, idAtMost);
            if (!isUnfinished) {
                selection.fillInDueOrder();
            }
            hasBacklog = selection.isFull();
            // With no room for another timer, only the end of an attempt is worth waking for.
            queue.timetable.alarm.set(hasBacklog ? Instant.MIN : selection.firstDueAfter(now));
        }
    }

    private void count(Transaction tx) {
        WorkflowCommitter.keepBooksIn(
                tx, () -> chosen.forEach(attempt -> queue.attempts.add(tx, attempt.timer, attempt.isOnTrial)));
    }

    /** Finishing timers is what makes room, so they start even if they cannot be listed by tenant, or counted. */
    private void begin(@Nullable FairOrder order, int limit, int running) {
        if (order == null || !committer.writeIfRoom(tx -> choose(tx, order, limit, running, clock.get()))) {
            unfairRoundsLeft = order == null ? unfairRoundsLeft : UNFAIR_ROUNDS;
            committer.write(tx -> choose(tx, null, limit, running, clock.get()));
        }
        committer.writeIfRoom(this::count);
    }

    private void recordInPieces(List<Attempt> ended) {
        Map<Attempt, Verdicts.Verdict> written = new HashMap<>();
        Map<Attempt, Throwable> refused = committer.writeEach(
                ended, (tx, attempt) -> written.put(attempt, verdicts.write(tx, attempt, clock.get())));
        List<Attempt> failed = new ArrayList<>();
        for (Attempt attempt : ended) {
            Throwable cause = refused.get(attempt);
            if (cause == null) {
                recorded(attempt, written);
            } else if (cause instanceof StoreFullException) {
                if (unrecorded.isEmpty()) {
                    LOG.log(
                            Level.WARNING,
                            () -> "The worker of '" + queue.name() + "' has outcomes that wait for disk space");
                }
                unrecorded.add(attempt);
            } else {
                attempt.failAfterAll(cause);
                failed.add(attempt);
            }
        }
        if (!failed.isEmpty()) {
            recordInPieces(failed);
        }
    }

    private void recorded(Attempt attempt, Map<Attempt, Verdicts.Verdict> written) {
        attempt.letGo();
        verdicts.announce(attempt, written.getOrDefault(attempt, Verdicts.Verdict.NONE));
    }

    /** A suspect that is still running when its trial is over takes no more blame than the timers that now join it. */
    public void endOutlivedTrial() {
        trials.outlived().ifPresent(attempt -> {
            committer.keepBooksIfRoom(tx -> queue.attempts.add(tx, attempt.timer, false));
            trials.end();
        });
    }

    public void retryUnrecorded() {
        List<Attempt> waiting = List.copyOf(unrecorded);
        unrecorded.clear();
        try {
            recordInPieces(waiting);
        } catch (RuntimeException | Error e) {
            waiting.forEach(Attempt::letGo);
            throw e;
        }
    }

    /** What is still unrecorded is left to the next worker, which takes it for a crash. */
    public void end() {
        unrecorded.forEach(Attempt::letGo);
        trials.end();
        queue.timetable.alarm.detach();
    }

    /** Whether the last round ran out of room before it ran out of timers. */
    boolean hasBacklog() {
        return hasBacklog;
    }

    /** Whether another round would find more to do at once. */
    public boolean isUnfinished() {
        return isUnfinished;
    }

    /** Whether a later round may find more to do, though no timer comes due and no attempt ends. */
    boolean isHeldUp() {
        return !unrecorded.isEmpty() || trials.holdsOthersBack();
    }
}
