package dev.tidemark.work.worker;

import dev.tidemark.Cursor;
import dev.tidemark.Transaction;
import dev.tidemark.work.timer.Lifecycle;
import dev.tidemark.work.timer.Timer;
import dev.tidemark.work.timer.TimerRows;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;

/** The timers that one round starts. Each is taken in hand as it is chosen. */
final class Selection {
    /** A group in quarantine looks at this many other timers for each member that it may have. */
    private static final int LOOKS_PER_MEMBER = 16;

    final List<Attempt> chosen = new ArrayList<>();
    /** Those of the chosen that go into quarantine. */
    final List<Attempt> suspects = new ArrayList<>();

    final Instant now;
    final long idAtMost;
    private final Rounds rounds;
    private final Quarantine quarantine;
    private final int othersRunning;
    private int limit;
    private long looksLeft;

    Selection(Rounds rounds, Instant now, long idAtMost, int limit, int othersRunning) {
        this.rounds = rounds;
        this.quarantine = rounds.quarantine;
        this.now = now;
        this.idAtMost = idAtMost;
        this.othersRunning = othersRunning;
        this.limit = quarantine.isUnderWay() ? 0 : limit;
    }

    boolean isFull() {
        return chosen.size() >= limit;
    }

    boolean isInReach(Timer timer) {
        return timer.rowId() <= idAtMost && !timer.dueAt().isAfter(now);
    }

    boolean mayStart(Timer timer) {
        Lifecycle.State state = new Lifecycle.State(timer, null, rounds.timetable.inHand.holds(timer.identity()));
        return timer.rowId() <= idAtMost
                && Lifecycle.next(state, new Lifecycle.Start(now)).result() == Lifecycle.Result.ACCEPTED;
    }

    /** Returns whether a timer that {@linkplain #mayStart may start} was chosen. */
    boolean offer(Timer timer) {
        boolean isSuspect = Lifecycle.isSuspect(timer, rounds.settings.retry);
        if (!suspects.isEmpty()) {
            if (!isSuspect || Quarantine.crashes(timer) != Quarantine.crashes(suspects.get(0).timer)) {
                limit = --looksLeft > 0 ? limit : 0;
                return false;
            }
        } else if (isSuspect) {
            if (quarantine.isElsewhere()) {
                return false;
            }
            int size = quarantine.begin(Quarantine.crashes(timer), othersRunning + chosen.size());
            limit = Math.min(limit, chosen.size() + size);
            looksLeft = (long) LOOKS_PER_MEMBER * size;
        }
        if (isFull() || !rounds.timetable.inHand.take(timer.identity())) {
            return false;
        }
        Attempt attempt = new Attempt(timer, rounds);
        rounds.tenants.enter(timer.identity());
        if (isSuspect) {
            suspects.add(attempt);
        }
        return chosen.add(attempt);
    }

    /** Offers timers earliest first. It reads only the keys of those that are running. */
    void fillInDueOrder(Transaction tx) {
        TimerRows rows = rounds.timetable.rows;
        try (Cursor cursor = tx.cursor(rows.due(), TimerRows.dueBy(now).idAtMost(idAtMost))) {
            while (!isFull() && cursor.next()) {
                Timer timer =
                        rounds.timetable.inHand.holds(TimerRows.identity(cursor.key())) ? null : rows.peek(tx, cursor);
                if (timer != null && mayStart(timer)) {
                    offer(timer);
                }
            }
        }
    }

    /** Lets go of a choice that was rolled back. */
    void discard() {
        for (Attempt attempt : chosen) {
            rounds.tenants.leave(attempt.timer.identity());
            rounds.timetable.inHand.release(List.of(attempt.timer.identity()));
        }
    }
}
