package dev.tidemark.linear;

import dev.tidemark.FencedException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.SplittableRandom;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BiPredicate;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** One thread's part of a history. It makes calls, and records each with its times, its result and its meaning. */
final class Client {
    /** The refusals that a model must account for. Any other exception fails the test. */
    enum Refusal {
        FENCED,
        STALE
    }

    /** Counts from 1. */
    final long number;

    final SplittableRandom random;
    final List<Event> events = new ArrayList<>();

    private final AtomicLong clock;
    private long values;

    Client(long number, SplittableRandom random, AtomicLong clock) {
        this.number = number;
        this.random = random;
        this.clock = clock;
    }

    /** Makes a call whose result follows from the model. */
    void expect(String name, Supplier<?> call, Function<State, ?> meaning) {
        allow(name, call, (state, result) -> Objects.equals(meaning.apply(state), result));
    }

    /** Makes a call that has some freedom in its result. */
    void allow(String name, Supplier<?> call, BiPredicate<State, Object> meaning) {
        long start = now();
        Object result = attempt(call);
        record(name + " -> " + result, start, now(), state -> meaning.test(state, result));
    }

    /** Records one step of a call that has several. */
    synchronized void record(String description, long start, long end, Predicate<State> effect) {
        events.add(new Event("thread " + number + ": " + description, start, end, effect));
    }

    long now() {
        return clock.incrementAndGet();
    }

    /** A value that nothing else in the history writes, so that a read names the write that it saw. */
    long freshValue() {
        return 1000 * number + ++values;
    }

    static Object attempt(Supplier<?> call) {
        try {
            return call.get();
        } catch (FencedException fenced) {
            return Refusal.FENCED;
        } catch (IllegalStateException stale) {
            return Refusal.STALE;
        }
    }

    /** Lets other threads in, even on one core. */
    static void pause() {
        LockSupport.parkNanos(ThreadLocalRandom.current().nextInt(100_000));
    }

    static byte[] bytes(long value) {
        return ByteBuffer.allocate(Long.BYTES).putLong(value).array();
    }

    static long numberIn(byte[] bytes) {
        return ByteBuffer.wrap(bytes).getLong();
    }
}
