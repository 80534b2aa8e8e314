package dev.tidemark.races;

import static java.util.stream.Collectors.toSet;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tidemark.FencedException;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Transaction;
import dev.tidemark.races.Timers.Timer;
import dev.tidemark.races.World.Call;
import dev.tidemark.work.DrainReport;
import dev.tidemark.work.Outcome;
import dev.tidemark.work.Retry;
import dev.tidemark.work.ScheduledTimer;
import dev.tidemark.work.TimerQueue;
import dev.tidemark.work.Worker;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/** Runs a queue through {@code fire} and a worker's {@code runDue}, with users' calls inside the handlers. */
final class TimerModel implements Model {
    private final World world;
    private final Timers timers;
    private final TimerCalls calls;
    private final Receipts receipts;
    private final List<Pass> running = new ArrayList<>();
    private final Map<Long, Long> idsOfWork = new HashMap<>();
    private boolean wasAPageCutOff;

    private enum Ending {
        DONE,
        AGAIN,
        KEEP,
        THROWS,
        WRITES_THROW
    }

    /** Its writes are a receipt, and a timer for {@code schedules} unless that is null. That and {@code again} use the time. */
    private record Turn(long number, Timer timer, Ending ending, Instant time, Key schedules) {}

    TimerModel(World world) {
        this.world = world;
        timers = new Timers(world);
        calls = new TimerCalls(world, timers);
        receipts = new Receipts(world);
    }

    @Override
    public void step() {
        switch (world.below(5)) {
            case 0, 1 -> {
                world.passTime();
                startAPass();
            }
            case 2 -> calls.scheduleIfAbsent(calls.anyIdentity());
            default -> usersCall(calls.anyIdentity());
        }
    }

    private void startAPass() {
        boolean hasWorker = running.stream().anyMatch(pass -> pass.isWorker && !pass.isFenced());
        boolean wantsWorker = !world.has("fire") || (world.has("fire and a worker") && world.oneIn(2));
        new Pass(wantsWorker && !hasWorker).run();
    }

    private void usersCall(Key identity) {
        Range tenant = TimerCalls.tenantOf(identity);
        world.makeOneOf(
                new Call("schedule", () -> calls.schedule(identity)),
                new Call("scheduleIfAbsent", () -> calls.scheduleIfAbsent(identity)),
                new Call("repeat", () -> calls.repeat(identity)),
                new Call("cancel", () -> calls.cancel(identity)),
                new Call("cancel(timer)", () -> calls.cancelAsSeen(identity)),
                new Call("cancelAll", () -> calls.cancelAll(tenant)),
                new Call("clean up", calls::cleanUp),
                new Call("redrive", () -> calls.redrive(tenant, inHand())),
                new Call("deleteDead", () -> world.rarely(() -> calls.deleteDead(tenant))),
                new Call("new owner", () -> world.rarely(this::takeOver)),
                new Call("overlapping pass", () -> {
                    if (running.size() < 2) {
                        startAPass();
                    }
                }));
    }

    /** A successor takes a running attempt for a crash. Two in a row would start a quarantine, which has tests of its own. */
    private void takeOver() {
        List<Timer> cutOff = running.stream()
                .filter(pass -> pass.isWorker)
                .flatMap(pass -> pass.turns.stream())
                .map(Turn::timer)
                .toList();
        if (cutOff.stream().noneMatch(timer -> timer.wasCutOff)) {
            cutOff.forEach(timer -> timer.wasCutOff = true);
            wasAPageCutOff |= !running.isEmpty();
            calls.takeOver();
        }
    }

    private Set<Key> inHand() {
        return running.stream()
                .filter(pass -> !pass.isFenced())
                .flatMap(pass -> pass.turns.stream())
                .map(turn -> turn.timer().identity)
                .collect(toSet());
    }

    /** One call of {@code runDue}, which commits after each handler, or of {@code fire}, which commits after its page. */
    private final class Pass {
        private final TimerQueue queue = calls.queue();
        private final boolean isWorker;
        private final int limit = 1 + world.below(4);
        /** The turns that are not yet committed. */
        private final List<Turn> turns = new ArrayList<>();

        private final Set<Timer> offered = new HashSet<>();
        private Runnable checkOfTheWaitingCall = () -> {};
        private long commitsAtLastTurn;
        private int superseded;

        Pass(boolean isWorker) {
            this.isWorker = isWorker;
        }

        boolean isFenced() {
            return !queue.equals(calls.queue());
        }

        void run() {
            world.note(isWorker ? "runDue" : "fire " + limit);
            running.add(this);
            try {
                if (isWorker) {
                    runDue();
                } else {
                    DrainReport report = queue.fire(world.now(), limit, this::handle);
                    commit();
                    assertEquals(superseded, report.superseded(), "Superseded");
                }
            } catch (FencedException e) {
                assertTrue(isFenced(), "The current owner was fenced");
            } finally {
                running.remove(this);
            }
            world.note(isWorker ? "runDue ends" : "fire ends");
        }

        private void runDue() {
            Map<Timer, String> dueAtStart = new HashMap<>();
            timers.live.values().stream().filter(timers::isDue).forEach(timer -> dueAtStart.put(timer, state(timer)));
            InstantSource clock = world::now;
            Worker worker = Worker.on(queue)
                    .withClock(clock.withZone(ZoneOffset.UTC))
                    .withRetry(Retry.fixed(Timers.RETRY_DELAY).atMost(Timers.MOST_FAILURES));
            boolean isFair = world.has("fairness") && !(world.has("fairness comes and goes") && world.oneIn(3));
            long attempts = (isFair ? worker.withFairness(1) : worker).runDue(this::handle);
            commit();
            assertEquals(offered.size(), attempts, "The attempts that runDue made");
            for (Timer timer : timers.live.values()) {
                assertFalse(
                        running.size() == 1
                                && !offered.contains(timer)
                                && state(timer).equals(dueAtStart.get(timer)),
                        () -> "runDue left out " + timer);
            }
        }

        private String state(Timer timer) {
            return timer + " " + timer.work;
        }

        private Outcome handle(ScheduledTimer seen) {
            return world.inHandler(() -> {
                // A page that was cut off is offered, and committed, one timer at a time.
                if (isWorker || (wasAPageCutOff && world.store.stats().commits() > commitsAtLastTurn)) {
                    commit();
                }
                world.note("offered", Timers.describe(seen), "attempt", seen.attempt());
                Turn turn = newTurn(checkOffered(seen));
                turns.add(turn);
                for (int count = world.below(3); count > 0; count--) {
                    Key target = world.oneIn(2) ? seen.identity() : calls.anyIdentity();
                    if (world.oneIn(2)) {
                        usersCall(target);
                    } else {
                        world.elsewhere(() -> usersCall(target));
                    }
                }
                world.note("ends", turn);
                commitsAtLastTurn = world.store.stats().commits();
                return outcomeOf(turn);
            });
        }

        private Timer checkOffered(ScheduledTimer seen) {
            Timer timer = timers.live.get(seen.identity());
            assertFalse(isFenced(), "A fenced owner started a handler");
            assertEquals(String.valueOf(timer), Timers.describe(seen), "The timer that is offered");
            assertTrue(timers.isDue(timer), "A timer was offered before its time");
            assertFalse(inHand().contains(timer.identity), "A timer ran twice at once");
            assertTrue(offered.add(timer) || !isWorker, "runDue offered a timer twice");
            assertEquals(timer.firstDueAt, seen.firstDueAt(), "The first due time");
            assertEquals(idsOfWork.computeIfAbsent(timer.work, work -> seen.id()), seen.id(), "The id");
            assertEquals(idsOfWork.size(), Set.copyOf(idsOfWork.values()).size(), "How many ids there have been");
            if (!timer.wasCutOff) {
                assertEquals(timer.attempts + 1, seen.attempt(), "The attempt");
            }
            return timer;
        }

        private Turn newTurn(Timer timer) {
            Key schedules = world.has("outcomes schedule timers") && world.oneIn(4)
                    ? world.anyOf(List.of(timer.identity, calls.anyIdentity()))
                    : null;
            Ending ending = world.anyOf(List.of(Ending.values()));
            return new Turn(
                    world.nextNumber(),
                    timer,
                    ending == Ending.AGAIN && !world.has("again") ? Ending.DONE : ending,
                    calls.anyTime(),
                    schedules);
        }

        private Outcome outcomeOf(Turn turn) {
            Outcome outcome = switch (turn.ending()) {
                case DONE, WRITES_THROW -> Outcome.DONE;
                case AGAIN -> Outcome.again(turn.time());
                case KEEP -> Outcome.KEEP;
                case THROWS -> throw new World.Planned();
            };
            outcome = outcome.with(tx -> write(tx, turn));
            boolean commitsAlone = (isWorker || limit == 1) && turn.ending() != Ending.WRITES_THROW;
            if (commitsAlone && turn.schedules() == null && world.has("cancelAll") && world.oneIn(4)) {
                return outcome.with(tx -> cancelAllBehindThisCommit(turn.timer()));
            }
            return outcome;
        }

        private void write(Transaction tx, Turn turn) {
            Receipts.write(tx, turn.number());
            if (turn.schedules() != null) {
                queue.schedule(tx, turn.schedules(), turn.time(), Timers.bytesOf(turn.number()));
            }
            if (turn.ending() == Ending.WRITES_THROW) {
                throw new World.Planned();
            }
        }

        /** The call begins before the commit and ends after it. It spares what a worker might start in between. */
        private void cancelAllBehindThisCommit(Timer timer) {
            Range tenant = TimerCalls.tenantOf(timer.identity);
            boolean areOthersDue = timers.live.values().stream()
                    .anyMatch(other -> !other.equals(timer) && TimerCalls.isIn(tenant, other) && timers.isDue(other));
            Range range = areOthersDue ? Range.all().prefix(timer.identity) : tenant;
            world.note("cancelAll begins during the commit");
            Supplier<Long> removed = world.behindThisCommit(() -> queue.cancelAll(range));
            checkOfTheWaitingCall = () -> calls.checkCancelAll(range, removed.get());
        }

        private void commit() {
            assertFalse(isFenced(), "A fenced owner went on");
            for (Turn turn : turns) {
                if (timers.isLive(turn.timer())) {
                    apply(turn);
                } else if (turn.ending() != Ending.THROWS) {
                    superseded++;
                }
            }
            turns.clear();
            checkOfTheWaitingCall.run();
            checkOfTheWaitingCall = () -> {};
        }

        /** Only a worker moves a timer that is not done. */
        private void apply(Turn turn) {
            Timer timer = turn.timer();
            if (turn.ending() == Ending.THROWS || turn.ending() == Ending.WRITES_THROW) {
                if (isWorker) {
                    timers.fail(timer);
                }
                return;
            }
            if (turn.ending() == Ending.DONE) {
                timers.done(timer);
            } else if (turn.ending() == Ending.AGAIN) {
                timers.again(timer, turn.time());
            } else if (isWorker) {
                timers.retry(timer);
            }
            receipts.expect(turn.number());
            if (turn.schedules() != null) {
                timers.schedule(turn.schedules(), turn.time(), turn.number(), null);
            }
        }
    }

    @Override
    public void compare() {
        timers.compareWith(calls.queue());
        receipts.compare();
    }

    @Override
    public void finish() {
        world.note("a quiet runDue");
        InstantSource clock = world::now;
        Worker.on(calls.queue()).withClock(clock.withZone(ZoneOffset.UTC)).runDue(timer -> Outcome.DONE);
        timers.live.values().stream().filter(timers::isDue).toList().forEach(timers::done);
    }
}
