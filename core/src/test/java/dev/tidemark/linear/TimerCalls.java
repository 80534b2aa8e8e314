package dev.tidemark.linear;

import static dev.tidemark.linear.Client.Refusal.FENCED;
import static dev.tidemark.linear.Client.bytes;
import static dev.tidemark.linear.Client.numberIn;

import dev.tidemark.Column;
import dev.tidemark.Key;
import dev.tidemark.Store;
import dev.tidemark.work.ScheduledTimer;
import dev.tidemark.work.TimerQueue;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** A timer queue that the threads share, and that now and then passes to a successor. */
final class TimerCalls implements Subject {
    private static final String PAYLOADS = "payloads";
    private static final String DUE = "due";
    private static final String EPOCH = "epoch";
    private static final int IDENTITIES = 3;
    /** Timers are due at seconds 0 to 2, so most are due at this one. */
    private static final long NOW = 1;

    private final Store store;
    private final Client client;
    private final AtomicReference<TimerQueue> latest;
    private TimerQueue queue;
    private ScheduledTimer seen;

    TimerCalls(Store store, Client client, AtomicReference<TimerQueue> latest) {
        this.store = store;
        this.client = client;
        this.latest = latest;
        Deliveries.createEffects(store);
        takeOver();
    }

    @Override
    public void call() {
        queue = latest.get();
        long identity = client.random.nextInt(IDENTITIES);
        switch (client.random.nextInt(24)) {
            case 0, 1, 2, 3, 4 -> schedule(identity, false);
            case 5, 6, 7 -> schedule(identity, true);
            case 8, 9 -> write("cancel " + identity, () -> queue.cancel(Key.of(identity)), it -> remove(it, identity));
            case 10 -> cancelIfUnchanged();
            case 11, 12, 13 -> get(identity);
            case 14 ->
                client.expect(
                        "size", queue::size, state -> (long) state.table(DUE).size());
            case 15 ->
                client.expect(
                        "nextDue",
                        () -> queue.nextDue().map(Instant::getEpochSecond),
                        state -> state.table(DUE).values().stream().min(Long::compare));
            case 16 -> client.expect("backlog", () -> queue.backlog(Instant.ofEpochSecond(NOW)), TimerCalls::backlog);
            case 17 -> takeOver();
            default -> fire(1 + client.random.nextInt(IDENTITIES), 4);
        }
    }

    /** With nothing else going on, the rest of one lap and the whole of another leave nothing due. */
    @Override
    public void finish() {
        takeOver();
        fire(IDENTITIES, Integer.MAX_VALUE);
        fire(IDENTITIES, Integer.MAX_VALUE);
        client.record("nothing is due", client.now(), client.now(), state -> backlog(state) == 0);
        for (long identity = 0; identity < IDENTITIES; identity++) {
            get(identity);
        }
        Deliveries.checkEffects(store, client);
    }

    /** One thread opens at a time, because an opening that a rival fences half way does not say what its epoch was. */
    private void takeOver() {
        Supplier<Long> open = () -> {
            queue = TimerQueue.open(store, "timers", Column.int64("identity"));
            return queue.owner().epoch();
        };
        synchronized (latest) {
            client.allow("open", open, (state, result) -> result instanceof Long epoch && state.raise(EPOCH, epoch));
            latest.set(queue);
        }
    }

    private void schedule(long identity, boolean onlyIfAbsent) {
        long payload = client.freshValue();
        long due = client.random.nextInt(3);
        Key key = Key.of(identity);
        Instant dueAt = Instant.ofEpochSecond(due);
        Supplier<Boolean> always = () -> {
            seen = queue.schedule(key, dueAt, bytes(payload));
            return true;
        };
        Supplier<Boolean> ifAbsent = () -> queue.owner()
                .compute(tx -> queue.get(key).isEmpty() && queue.schedule(tx, key, dueAt, bytes(payload)) != null);
        String name =
                "schedule " + identity + "=" + payload + " at " + due + (onlyIfAbsent ? " unless get finds it" : "");
        write(name, onlyIfAbsent ? ifAbsent : always, state -> {
            if (onlyIfAbsent && state.table(DUE).containsKey(identity)) {
                return false;
            }
            state.table(PAYLOADS).put(identity, payload);
            state.table(DUE).put(identity, due);
            return true;
        });
    }

    private void cancelIfUnchanged() {
        ScheduledTimer timer = seen;
        if (timer != null) {
            write(
                    "cancel the timer " + numberIn(timer.payload()),
                    () -> queue.cancel(timer),
                    state -> isCurrent(state, timer) && remove(state, identityOf(timer)));
        }
    }

    private void get(long identity) {
        client.expect(
                "get " + identity,
                () -> queue.get(Key.of(identity)).map(timer -> {
                    seen = timer;
                    return List.of(numberIn(timer.payload()), timer.dueAt().getEpochSecond());
                }),
                state -> Optional.ofNullable(state.table(PAYLOADS).get(identity))
                        .map(payload -> List.of(payload, state.table(DUE).get(identity))));
    }

    private void fire(int limit, int keepOneIn) {
        Deliveries.run(
                client,
                isOwner(),
                deliveries -> queue.fire(
                                Instant.ofEpochSecond(NOW),
                                limit,
                                timer -> deliveries.handle(
                                        numberIn(timer.payload()),
                                        client.random.nextInt(keepOneIn) < keepOneIn - 1,
                                        state -> isCurrent(state, timer)
                                                && state.table(DUE).get(identityOf(timer)) <= NOW,
                                        state -> remove(state, identityOf(timer))))
                        .failures());
    }

    private void write(String name, Supplier<?> call, Function<State, ?> meaning) {
        Predicate<State> isOwner = isOwner();
        client.expect(name, call, state -> isOwner.test(state) ? meaning.apply(state) : FENCED);
    }

    private Predicate<State> isOwner() {
        long epoch = queue.owner().epoch();
        return state -> state.get(EPOCH) == epoch;
    }

    private static boolean isCurrent(State state, ScheduledTimer timer) {
        return Objects.equals(state.table(PAYLOADS).get(identityOf(timer)), numberIn(timer.payload()));
    }

    private static long identityOf(ScheduledTimer timer) {
        return timer.identity().getLong(0);
    }

    private static boolean remove(State state, long identity) {
        state.table(DUE).remove(identity);
        return state.table(PAYLOADS).remove(identity) != null;
    }

    private static long backlog(State state) {
        return state.table(DUE).values().stream().filter(due -> due <= NOW).count();
    }
}
