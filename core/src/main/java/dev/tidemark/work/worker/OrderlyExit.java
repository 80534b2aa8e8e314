package dev.tidemark.work.worker;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.tidemark.Store;
import dev.tidemark.background.Scheduler;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import org.jspecify.annotations.Nullable;

/**
 * Tells a store's workers that the JVM is shutting down or the store closing, so that their attempts do not count as
 * crashes. It neither stops them nor waits for a handler, so the application's own shutdown hooks work as before. As the
 * store's attachment, it has a hook only while a worker runs.
 */
final class OrderlyExit implements Store.Closing {
    /** A handler can be holding the writer's lock. */
    private static final long PATIENCE_SECONDS = 2;

    private final Set<Rounds> workers = ConcurrentHashMap.newKeySet();
    private @Nullable Thread hook;

    synchronized void watch(Rounds worker) {
        workers.add(worker);
        if (hook == null) {
            hook = new Thread(this::beforeClose, "tidemark-exit");
            try {
                Runtime.getRuntime().addShutdownHook(hook);
            } catch (IllegalStateException shuttingDown) {
                hook = null;
                worker.noteExit();
            }
        }
    }

    synchronized void forget(Rounds worker) {
        if (workers.remove(worker) && workers.isEmpty() && hook != null) {
            try {
                Runtime.getRuntime().removeShutdownHook(hook);
            } catch (IllegalStateException shuttingDown) {
                // It is running, or has run.
            }
            hook = null;
        }
    }

    @Override
    public void beforeClose() {
        // A worker that is fenced or whose store has failed can note nothing, and that is no fault of the exit.
        CompletableFuture<Boolean> noted = CompletableFuture.allOf(workers.stream()
                        .map(worker -> CompletableFuture.runAsync(worker::noteExit, task -> Scheduler.after(0, task)))
                        .toArray(CompletableFuture<?>[]::new))
                .handle((done, failure) -> true);
        if (!noted.isDone()) {
            Scheduler.after(SECONDS.toNanos(PATIENCE_SECONDS), () -> noted.complete(false));
            noted.join();
        }
    }
}
