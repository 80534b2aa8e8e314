package dev.tidemark.internal.store;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import dev.tidemark.internal.file.Uninterruptible;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.function.BooleanSupplier;

/** The few threads that all of a process's stores share. They end when there has been nothing to do for a while. */
public enum SharedThreads implements Background {
    INSTANCE;

    private static final long SHORTLY_MILLIS = 500;
    private static final long IDLE_SECONDS = 5;

    /** Apart from the others, so that no flush holds up the sync of a buffered store's log. */
    @SuppressWarnings("ImmutableEnumChecker")
    private final ScheduledThreadPoolExecutor timers = pool("tidemark-sync", 3);

    @SuppressWarnings("ImmutableEnumChecker")
    private final ScheduledThreadPoolExecutor workers =
            pool("tidemark-flush", Math.max(2, Math.min(8, Runtime.getRuntime().availableProcessors() / 2)));

    private static ScheduledThreadPoolExecutor pool(String name, int threads) {
        ScheduledThreadPoolExecutor pool = new ScheduledThreadPoolExecutor(threads, work -> {
            // It outlives the caller that happens to start it, so it takes none of that caller's context.
            Thread thread = new Thread(null, work, name, 0, false);
            thread.setContextClassLoader(null);
            thread.setDaemon(true);
            return thread;
        });
        pool.setKeepAliveTime(IDLE_SECONDS, SECONDS);
        pool.allowCoreThreadTimeOut(true);
        return pool;
    }

    /** One step at a time, so that stores take turns. */
    @Override
    public void repeat(BooleanSupplier step) {
        workers.execute(() -> {
            if (step.getAsBoolean()) {
                repeat(step);
            }
        });
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored") // A task reports its own failure.
    public void runShortly(Runnable task) {
        timers.schedule(task, SHORTLY_MILLIS, MILLISECONDS);
    }

    @Override
    public void pause(long nanos) {
        Uninterruptible.sleep(nanos);
    }
}
