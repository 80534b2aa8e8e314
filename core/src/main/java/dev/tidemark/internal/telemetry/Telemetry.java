package dev.tidemark.internal.telemetry;

import java.lang.System.Logger.Level;
import java.util.function.Supplier;
import jdk.jfr.Category;
import jdk.jfr.DataAmount;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Threshold;
import org.jspecify.annotations.Nullable;

/** Log messages and Flight Recorder events. The event classes load only once a recorder exists, as they are slow to. */
public final class Telemetry {
    private static final System.Logger LOG = System.getLogger("dev.tidemark");
    private static final long SLOW_SYNC_NANOS = 5_000_000_000L;

    @Name("dev.tidemark.Flush")
    @Label("Flush")
    @Category("Tidemark")
    static final class FlushEvent extends Event {
        @Label("Store")
        String store = "";

        @Label("Log Released")
        @DataAmount
        long logBytes;
    }

    @Name("dev.tidemark.SlowSync")
    @Label("Slow Sync")
    @Category("Tidemark")
    @Threshold("20 ms")
    static final class SlowSyncEvent extends Event {
        @Label("File")
        String file = "";
    }

    @Name("dev.tidemark.Recovery")
    @Label("Recovery")
    @Category("Tidemark")
    static final class RecoveryEvent extends Event {
        @Label("Store")
        String store = "";

        @Label("Commits Replayed")
        int commits;
    }

    private Telemetry() {}

    /** Returns what to run once the flush is durable. */
    public static Runnable startFlush(String store, long logBytes) {
        Runnable report =
                () -> log(Level.DEBUG, () -> "Flushed " + store + ", which released " + logBytes + " bytes of log");
        if (!FlightRecorder.isInitialized()) {
            return report;
        }
        FlushEvent event = new FlushEvent();
        event.store = store;
        event.logBytes = logBytes;
        event.begin();
        return () -> {
            event.commit();
            report.run();
        };
    }

    public static void sync(String file, Runnable sync) {
        long start = System.nanoTime();
        if (FlightRecorder.isInitialized()) {
            SlowSyncEvent event = new SlowSyncEvent();
            event.file = file;
            event.begin();
            sync.run();
            event.commit();
        } else {
            sync.run();
        }
        long nanos = System.nanoTime() - start;
        if (nanos > SLOW_SYNC_NANOS) {
            log(Level.WARNING, () -> "Syncing " + file + " took " + nanos / 1_000_000 + " ms");
        }
    }

    public static void recovery(String store, int commits, Runnable recovery) {
        if (FlightRecorder.isInitialized()) {
            RecoveryEvent event = new RecoveryEvent();
            event.store = store;
            event.commits = commits;
            event.begin();
            recovery.run();
            event.commit();
        } else {
            recovery.run();
        }
        log(Level.INFO, () -> store + " was not closed cleanly; recovered " + commits + " commits from its log");
    }

    public static void diskFull(String store) {
        log(Level.WARNING, () -> "The disk that holds " + store + " is full; deletes still work");
    }

    /** {@code what} completes "Could not". */
    public static void upkeepFailed(String what, Throwable cause) {
        log(Level.WARNING, () -> "Could not " + what, cause);
    }

    public static void snapshotsDropped(String store, int count) {
        log(Level.WARNING, () -> "Released " + count + " snapshots of " + store + " that were never closed");
    }

    public static void failed(String store, Throwable cause) {
        log(Level.ERROR, () -> store + " refuses writes until it is reopened", cause);
    }

    private static void log(Level level, Supplier<String> message) {
        log(level, message, null);
    }

    private static void log(Level level, Supplier<String> message, @Nullable Throwable cause) {
        try {
            LOG.log(level, message, cause);
        } catch (RuntimeException brokenHandler) {
            // A log handler's fault must not make a durable commit look failed, and there is nowhere to report it.
        }
    }
}
