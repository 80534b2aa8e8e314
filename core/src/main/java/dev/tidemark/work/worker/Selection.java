package dev.tidemark.work.worker;

import dev.tidemark.Cursor;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.Snapshot;
import dev.tidemark.work.ScheduledTimer;
import dev.tidemark.work.TimerQueue;
import dev.tidemark.work.shared.InHand;
import dev.tidemark.work.timer.TimerRows;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** The timers that one round starts. Each is taken in hand as it is chosen. */
final class Selection {
    final List<Attempt> chosen = new ArrayList<>();
    /** The timers that may run. */
    final Range due;

    private final TimerQueue queue;
    private final Snapshot snapshot;
    private final Verdicts verdicts;
    private final Trials trials;
    private final int othersRunning;
    private int limit;

    Selection(
            TimerQueue queue,
            Snapshot snapshot,
            Range due,
            int limit,
            Verdicts verdicts,
            Trials trials,
            int othersRunning) {
        this.queue = queue;
        this.snapshot = snapshot;
        this.due = due;
        this.verdicts = verdicts;
        this.trials = trials;
        this.othersRunning = othersRunning;
        this.limit = trials.isUnderWay() ? 0 : limit;
    }

    boolean isFull() {
        return chosen.size() >= limit;
    }

    void takeAtMost(int count) {
        limit = Math.min(limit, count);
    }

    /** Returns whether the timer, which must exist, was chosen. */
    boolean offer(Key dueKey) {
        Key identity = TimerRows.identity(dueKey);
        InHand inHand = queue.timetable.inHand;
        if (inHand.holds(identity)) {
            return false;
        }
        Row row = snapshot.index(queue.rows.due()).get(dueKey).orElseThrow();
        ScheduledTimer timer = queue.rows.timerOfDue(snapshot::index, row);
        boolean isOnTrial = verdicts.isSuspect(timer);
        if (isOnTrial) {
            if (trials.mustPassOver()) {
                return false;
            }
            limit = 0;
            if (!trials.mayBegin(othersRunning + chosen.size())) {
                return false;
            }
        }
        return inHand.take(identity) && chosen.add(new Attempt(timer, isOnTrial, inHand));
    }

    /** Offers timers earliest first. It reads only the keys of those that are running. */
    void fillInDueOrder() {
        try (Cursor cursor = snapshot.cursor(queue.rows.due(), due)) {
            while (!isFull() && cursor.next()) {
                offer(cursor.key());
            }
        }
    }

    Instant firstDueAfter(Instant now) {
        try (Cursor cursor = snapshot.cursor(queue.rows.due(), Range.all().after(Key.of(now)))) {
            return cursor.next() ? cursor.key().getInstant(0) : Instant.MAX;
        }
    }
}
