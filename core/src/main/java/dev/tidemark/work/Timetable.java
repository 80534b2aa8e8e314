package dev.tidemark.work;

import dev.tidemark.Key;
import dev.tidemark.Owner;
import dev.tidemark.Transaction;
import java.time.Instant;
import java.util.Arrays;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;

/** Decides when a queue's timers are due, and holds all that the queue has in memory. Its methods need the owner. */
final class Timetable {
    /** A shard's owner can open a queue twice, and a timer scheduled through one must wake a worker on the other. */
    private static final Map<Owner, Map<String, Timetable>> OPEN = new WeakHashMap<>();

    final Alarm alarm = new Alarm();
    final InHand inHand = new InHand(alarm::ring);
    private final Recurrences recurrences = new Recurrences();
    private final TimerRows rows;

    private Timetable(String queueName) {
        rows = TimerRows.of(queueName);
    }

    static synchronized Timetable of(Owner owner, String queueName) {
        return OPEN.computeIfAbsent(owner, unused -> new HashMap<>()).computeIfAbsent(queueName, Timetable::new);
    }

    static synchronized void forget(Owner owner, String queueName) {
        OPEN.getOrDefault(owner, new HashMap<>()).remove(queueName);
    }

    ScheduledTimer put(Transaction tx, Key identity, Instant dueAt, byte[] payload, History history) {
        ScheduledTimer timer = rows.put(tx, identity, dueAt, payload, history);
        alarm.scheduled(dueAt);
        return timer;
    }

    ScheduledTimer repeat(Transaction tx, Key identity, Recurrence recurrence, byte[] payload, Instant now) {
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

    /** Follows the deletion of a timer's due row: schedules what comes next, or removes the rest of it. */
    void finish(Transaction tx, ScheduledTimer timer, Optional<Instant> againAt, Instant now) {
        if (againAt.isPresent() || timer.history().recurs()) {
            Instant next = againAt.orElseGet(() -> recurrences.next(timer, now));
            // Putting one occurrence off must not shift those after it.
            Instant occurrence = againAt.isPresent() && timer.history().recurs()
                    ? timer.history().firstDueAt()
                    : next;
            put(
                    tx,
                    timer.identity(),
                    next,
                    timer.payload(),
                    History.fresh(occurrence, timer.history().rule()));
        } else {
            rows.removeLookup(tx, timer.identity());
        }
    }

    /** Schedules a dead letter again, unless that would replace a timer. Returns whether it did. */
    boolean revive(Transaction tx, ScheduledTimer letter) {
        Optional<ScheduledTimer> live = rows.get(tx::index, letter.identity());
        if (live.isPresent() && !isNextOccurrence(live.get(), letter)) {
            return false;
        }
        // A recurrence that was cancelled meanwhile stays so.
        String rule = live.map(timer -> timer.history().rule()).orElse("");
        History history = History.fresh(letter.history().firstDueAt(), rule).withId(letter.id());
        put(tx, letter.identity(), letter.dueAt(), letter.payload(), history);
        return true;
    }

    /** Such a timer can give way to the letter, because finishing that schedules it again. */
    private boolean isNextOccurrence(ScheduledTimer live, ScheduledTimer letter) {
        return live.history().recurs()
                && live.history().rule().equals(letter.history().rule())
                && live.id() == live.rowId()
                && !inHand.holds(live.identity())
                && Arrays.equals(live.payload(), letter.payload());
    }
}
