package dev.tidemark.races;

import dev.tidemark.Store;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;

/**
 * One history's store, clock, luck and trace. Only one thread acts at a time, so a seed repeats exactly.
 *
 * <p>Each history leaves out a random half of the kinds of call. The rest then meet more often, and one fault does not
 * hide another in every seed.
 */
final class World implements AutoCloseable {
    private static final int TRACE_LINES = 40;

    final Store store = Store.inMemory();
    private final SplittableRandom random;
    private final Map<String, Boolean> kinds = new TreeMap<>();
    private final List<String> trace = new ArrayList<>();
    private volatile Instant now = Instant.parse("2030-01-01T00:00:00Z");
    private long lastNumber;
    private AssertionError failedInHandler;

    /** What a handler throws when the history wants it to fail. */
    static final class Planned extends RuntimeException {
        private static final long serialVersionUID = 1;

        Planned() {
            super("planned", null, false, false);
        }
    }

    /** A kind of call that a user can make. */
    record Call(String kind, Runnable action) {}

    World(long seed) {
        random = new SplittableRandom(seed);
    }

    int below(int bound) {
        return random.nextInt(bound);
    }

    boolean oneIn(int times) {
        return below(times) == 0;
    }

    <T> T anyOf(List<T> choices) {
        return choices.get(below(choices.size()));
    }

    /** Whether this history has that kind of call. */
    boolean has(String kind) {
        return kinds.computeIfAbsent(kind, unused -> random.nextBoolean());
    }

    /** Makes one of the calls that this history has. It always has the first. */
    void makeOneOf(Call... calls) {
        List<Call> present = new ArrayList<>();
        for (Call call : calls) {
            if (present.isEmpty() || has(call.kind())) {
                present.add(call);
            }
        }
        anyOf(present).action().run();
    }

    void rarely(Runnable call) {
        if (oneIn(3)) {
            call.run();
        }
    }

    /** Higher than every earlier one, so it serves as a unique value and as a place in the history. */
    long nextNumber() {
        return ++lastNumber;
    }

    Instant now() {
        return now;
    }

    void passTime() {
        now = now.plus(Duration.ofSeconds(below(8)));
        note("the time is", now);
    }

    void note(Object... words) {
        trace.add(String.join(" ", Arrays.stream(words).map(String::valueOf).toList()));
    }

    String traceEnd() {
        return String.join("\n", trace.subList(Math.max(0, trace.size() - TRACE_LINES), trace.size()));
    }

    /** Makes a call on another thread, and waits for it. */
    void elsewhere(Runnable call) {
        join(start(
                () -> {
                    call.run();
                    return true;
                },
                false));
    }

    /** From inside a transaction, starts a call on another thread, and returns once that waits for the writer. */
    <T> Supplier<T> behindThisCommit(Supplier<T> call) {
        CompletableFuture<T> result = start(call, true);
        return () -> join(result);
    }

    private static <T> CompletableFuture<T> start(Supplier<T> call, boolean untilItWaits) {
        return CompletableFuture.supplyAsync(call, task -> {
            Thread thread = new Thread(task, "racing-user");
            thread.setDaemon(true);
            thread.start();
            while (untilItWaits && thread.isAlive() && thread.getState() != Thread.State.WAITING) {
                LockSupport.parkNanos(20_000);
            }
        });
    }

    private static <T> T join(CompletableFuture<T> result) {
        try {
            return result.join();
        } catch (CompletionException e) {
            throw e.getCause() instanceof AssertionError failed ? failed : new AssertionError(e.getCause());
        }
    }

    /** Runs a handler's body. A workflow catches what that throws, so all but a planned failure is also kept here. */
    <T> T inHandler(Callable<T> body) {
        rethrowHandlersFailure();
        try {
            return body.call();
        } catch (Planned planned) {
            throw planned;
        } catch (Exception | AssertionError e) {
            failedInHandler = e instanceof AssertionError failed ? failed : new AssertionError(e);
            throw failedInHandler;
        }
    }

    void rethrowHandlersFailure() {
        if (failedInHandler != null) {
            throw failedInHandler;
        }
    }

    @Override
    public void close() {
        store.close();
    }
}
