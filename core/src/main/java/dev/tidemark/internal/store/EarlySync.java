package dev.tidemark.internal.store;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.tidemark.TidemarkException;
import dev.tidemark.internal.file.DiskFile;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Syncs a data file while the writer fills it, so that the flush, which writers wait for, finds little left to do. No
 * promise rests on these syncs. But the OS tells only one caller of a failed write, so every other sync of the file must
 * {@link #await} them first. Only the writer calls this.
 */
public final class EarlySync implements AutoCloseable {
    private static final int PAGES_PER_SYNC = 256;

    private final DiskFile file;
    private final ThreadPoolExecutor helper =
            new ThreadPoolExecutor(0, 1, 1, SECONDS, new LinkedBlockingQueue<>(), EarlySync::newThread);
    /** Held throughout a sync. */
    private final ReentrantLock syncing = new ReentrantLock();
    /** From a request until its sync has ended, or until the writer calls it off. */
    private volatile boolean isWanted;

    private volatile @Nullable Throwable failure;
    private int occupiedAtLastSync;

    EarlySync(DiskFile file) {
        this.file = file;
    }

    private static Thread newThread(Runnable work) {
        Thread thread = new Thread(work, "tidemark-early-sync");
        thread.setDaemon(true);
        return thread;
    }

    /** Goes by the pages that are not free, so that rewriting the same few, which a sync would not shorten, starts none. */
    public void startIfWorthwhile(int occupiedPages, Consumer<Throwable> stopWrites) {
        occupiedAtLastSync = Math.min(occupiedAtLastSync, occupiedPages);
        if (occupiedPages - occupiedAtLastSync >= PAGES_PER_SYNC && !isWanted) {
            occupiedAtLastSync = occupiedPages;
            isWanted = true;
            try {
                helper.execute(() -> syncIfWanted(stopWrites));
            } catch (OutOfMemoryError noThread) {
                // The flush will do the work.
                helper.getQueue().clear();
            }
        }
    }

    private void syncIfWanted(Consumer<Throwable> stopWrites) {
        syncing.lock();
        try {
            if (isWanted && failure == null) {
                file.sync();
                isWanted = false;
            }
        } catch (RuntimeException | Error thrown) {
            failure = thrown;
            stopWrites.accept(thrown);
        } finally {
            syncing.unlock();
        }
    }

    /** Waits for the sync that is under way, calls off one that is not, and throws if any has ever failed. */
    void await() {
        settle();
        Throwable cause = failure;
        if (cause != null) {
            throw new TidemarkException("An earlier sync of " + file.name() + " failed: " + cause, cause);
        }
    }

    private void settle() {
        syncing.lock();
        try {
            isWanted = false;
        } finally {
            syncing.unlock();
        }
    }

    @Override
    public void close() {
        settle();
        helper.shutdown();
    }
}
