package dev.tidemark.kafka.cluster;

import java.io.IOException;
import java.io.OutputStream;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InvalidTxnStateException;
import org.apache.kafka.streams.KafkaStreams;
import org.apache.kafka.streams.ThreadMetadata;
import org.apache.kafka.streams.errors.StreamsUncaughtExceptionHandler.StreamThreadExceptionResponse;
import org.apache.kafka.streams.processor.StandbyUpdateListener;
import org.apache.kafka.streams.processor.StateRestoreListener;
import org.apache.kafka.streams.processor.TaskId;

/** Runs an {@link Application} with {@code key=value} settings, prints its counts, and ends when its parent does. */
final class InstanceMain implements StateRestoreListener, StandbyUpdateListener {
    /** Tasks, reported only while the instance is running. */
    static final String ACTIVE = "active";

    static final String STANDBY = "standby";

    /** Changelog records given to active tasks, and to standbys. Each has a count for every store too. */
    static final String RESTORED = "restored";

    static final String COPIED = "copied";

    private static final Map<String, Long> COUNTS = new ConcurrentHashMap<>();

    public static void main(String[] args) {
        Thread watchdog = new Thread(InstanceMain::haltWithParent);
        watchdog.setDaemon(true);
        watchdog.start();
        try {
            run(args);
        } catch (Exception | Error e) {
            Thread.currentThread().getThreadGroup().uncaughtException(Thread.currentThread(), e);
        }
        Runtime.getRuntime().halt(1);
    }

    static void add(String what, long count) {
        COUNTS.merge(what, count, Long::sum);
    }

    /** The parent holds the other end of standard input, which the kernel closes however the parent ends. */
    private static void haltWithParent() {
        try {
            System.in.transferTo(OutputStream.nullOutputStream());
        } catch (IOException e) {
            System.err.println(e);
        }
        Runtime.getRuntime().halt(2);
    }

    private static void run(String[] args) throws ReflectiveOperationException, InterruptedException {
        Properties config = new Properties();
        for (int i = 1; i < args.length; i++) {
            String[] setting = args[i].split("=", 2);
            config.put(setting[0], setting[1]);
        }
        Application application = Class.forName(args[0])
                .asSubclass(Application.class)
                .getConstructor()
                .newInstance();
        KafkaStreams streams = new KafkaStreams(application.topology(config), config);
        streams.setGlobalStateRestoreListener(new InstanceMain());
        streams.setStandbyUpdateListener(new InstanceMain());
        streams.setUncaughtExceptionHandler(InstanceMain::answer);
        streams.start();
        while (streams.state().isRunningOrRebalancing()) {
            boolean running = streams.state() == KafkaStreams.State.RUNNING;
            Map<String, Long> report = new TreeMap<>(COUNTS);
            if (running) {
                for (ThreadMetadata thread : streams.metadataForLocalThreads()) {
                    report.merge(ACTIVE, (long) thread.activeTasks().size(), Long::sum);
                    report.merge(STANDBY, (long) thread.standbyTasks().size(), Long::sum);
                }
            }
            System.out.println(report);
            Thread.sleep(50);
        }
        streams.close(); // Lets the failed thread log its exception.
    }

    /**
     * A pause can outlast the short transaction timeout of these runs. If the broker has aborted the transaction when it is
     * committed, Kafka can stop the thread, which is then replaced. Any other failure ends the instance.
     */
    private static StreamThreadExceptionResponse answer(Throwable failure) {
        return failure.getCause() instanceof InvalidTxnStateException
                ? StreamThreadExceptionResponse.REPLACE_THREAD
                : StreamThreadExceptionResponse.SHUTDOWN_CLIENT;
    }

    @Override
    public void onBatchRestored(TopicPartition changelog, String store, long endOffset, long records) {
        add(RESTORED + store, records);
        add(RESTORED, records);
    }

    @Override
    public void onBatchLoaded(TopicPartition changelog, String store, TaskId task, long last, long records, long end) {
        add(COPIED + store, records);
        add(COPIED, records);
    }

    @Override
    public void onRestoreStart(TopicPartition changelog, String store, long startOffset, long endOffset) {}

    @Override
    public void onRestoreEnd(TopicPartition changelog, String store, long records) {}

    @Override
    public void onUpdateStart(TopicPartition changelog, String store, long startOffset) {}

    @Override
    public void onUpdateSuspended(TopicPartition changelog, String store, long offset, long end, SuspendReason why) {}
}
