package dev.tidemark.work.timer;

import dev.tidemark.Key;
import dev.tidemark.Owner;
import dev.tidemark.Transaction;
import dev.tidemark.work.Recurrence;
import dev.tidemark.work.ScheduledTimer;
import dev.tidemark.work.shared.InHand;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;

/** Decides when a queue's timers are due, and holds all that the queue has in memory. Its methods need the owner. */
public final class Timetable {
    /** A shard's owner can open a queue twice, and a timer scheduled through one must wake a worker on the other. */
    private static final Map<Owner, Queues> OPEN = new WeakHashMap<>();

    /** An owner's queues share one count, which so also sees a dropped queue's handle write to its namesake. */
    private record Queues(Map<String, Timetable> byName, Removals removals) {}

    public final Alarm alarm = new Alarm();
    public final InHand inHand = new InHand(alarm::ring);
    public final Removals removals;
    private final Recurrences recurrences = new Recurrences();
    private final TimerRows rows;

    private Timetable(String queueName, Removals removals) {
        this.removals = removals;
        this.rows = TimerRows.of(queueName);
    }

    public static synchronized Timetable of(Owner owner, String queueName) {
        Queues queues = OPEN.computeIfAbsent(owner, unused -> new Queues(new HashMap<>(), new Removals()));
        return queues.byName().computeIfAbsent(queueName, name -> new Timetable(name, queues.removals()));
    }

    public static synchronized void forget(Owner owner, String queueName) {
        Optional.ofNullable(OPEN.get(owner)).ifPresent(queues -> queues.byName().remove(queueName));
    }

    public ScheduledTimer put(Transaction tx, Key identity, Instant dueAt, byte[] payload, History history) {
        ScheduledTimer timer = rows.put(tx, identity, dueAt, payload, history, removals);
        alarm.scheduled(dueAt);
        return timer;
    }

    public boolean remove(Transaction tx, Key identity) {
        return rows.remove(tx, identity, removals);
    }

    public ScheduledTimer repeat(Transaction tx, Key identity, Recurrence recurrence, byte[] payload, Instant now) {
        String rule = Recurrences.ruleOf(recurrence);
        Instant first = Recurrences.next(recurrence, now);
        Optional<ScheduledTimer> standing =
                rows.get(tx::index, identity).filter(timer -> Recurrences.stands(timer, rule, first));
        ScheduledTimer timer;
        if (standing.isEmpty()) {
            timer = put(tx, identity, first, payload, History.fresh(first, rule));
        } else if (Arrays.equals(standing.get().payload(), payload)) {
            timer = standing.get();
        } else {
            timer = put(
                    tx,
                    identity,
                    standing.get().dueAt(),
                    payload,
                    standing.get().history());
        }
        recurrences.register(
                identity,
                recurrence,
                other -> rows.get(tx::index, other)
                        .flatMap(ScheduledTimer::recurrence)
                        .isPresent());
        return timer;
    }

    /**
     * The timer that an attempt was for, as it is now. It is the same work if it has the same id, whatever has moved it
     * or given it a new payload. Empty if it has been cancelled or replaced.
     */
    public Optional<ScheduledTimer> current(Transaction tx, ScheduledTimer attempted) {
        return rows.get(tx::index, attempted.identity()).filter(now -> now.id() == attempted.id());
    }

    /** Deletes the due row of the {@link #current} timer, and returns that timer. */
    public Optional<ScheduledTimer> takeOut(Transaction tx, ScheduledTimer attempted) {
        removals.note();
        if (tx.index(rows.due()).delete(attempted.dueKey(), attempted.rowId())) {
            return Optional.of(attempted);
        }
        Optional<ScheduledTimer> current = current(tx, attempted);
        current.ifPresent(timer -> tx.index(rows.due()).delete(timer.dueKey()));
        return current;
    }

    /** Follows the deletion of a timer's due row: schedules what comes next, or removes the rest of it. */
    public void finish(Transaction tx, ScheduledTimer timer, Optional<Instant> againAt, Instant now) {
        if (againAt.isPresent() || timer.history().recurs()) {
            Instant next = againAt.orElseGet(() -> recurrences.next(timer, now));
            // Putting one occurrence off must not shift those after it.
            Instant occurrence = againAt.isPresent() && timer.history().recurs()
                    ? timer.history().firstDueAt()
                    : next;
            put(tx, timer.identity(), next, timer.payload(), timer.history().next(occurrence));
        } else {
            rows.removeLookup(tx, timer.identity());
        }
    }

    /** Schedules a dead letter again, unless that would replace other work. Returns whether it did. */
    public boolean revive(Transaction tx, ScheduledTimer letter) {
        ScheduledTimer live = rows.get(tx::index, letter.identity()).orElse(null);
        if (live == null) {
            // This is a new scheduling, so a recurrence that was cancelled meanwhile stays so.
            History history = letter.history().redrivenInto(History.none(letter.dueAt()));
            put(tx, letter.identity(), letter.dueAt(), letter.payload(), history);
            return true;
        }
        if (!isNextOccurrence(live, letter) || inHand.holds(live.identity())) {
            return false;
        }
        // The later occurrences get their payload from this one, so it must be the latest.
        put(
                tx,
                live.identity(),
                letter.dueAt(),
                live.payload(),
                letter.history().redrivenInto(live.history()));
        return true;
    }

    /** Such a timer can give way to the letter, because finishing that schedules it again. */
    private static boolean isNextOccurrence(ScheduledTimer live, ScheduledTimer letter) {
        History history = live.history();
        return history.recurs()
                && history.rule().equals(letter.history().rule())
                && history.attempts() == 0
                && !history.isRedriven()
                && live.dueAt().equals(history.firstDueAt());
    }
}
