package dev.tidemark.bench.records;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.PrintStream;
import java.util.Properties;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import org.apache.htrace.core.HTraceConfiguration;
import org.apache.htrace.core.Tracer;
import org.jspecify.annotations.Nullable;
import site.ycsb.ClientThread;
import site.ycsb.DB;
import site.ycsb.DBFactory;
import site.ycsb.Status;
import site.ycsb.UnknownDBException;
import site.ycsb.WorkloadException;
import site.ycsb.measurements.Measurements;
import site.ycsb.workloads.CoreWorkload;

/**
 * Runs YCSB's {@link ClientThread} on the calling thread, set up as {@link site.ycsb.Client} sets it up. That class
 * itself ends the JVM, so no fork can call it.
 */
public final class YcsbClient {
    /** YCSB gets this many times fewer records than the other data sets of its run have rows. */
    private static final int ROWS_PER_RECORD = 10;

    private static final double UNTHROTTLED = -1;
    private static final Tracer TRACER =
            new Tracer.Builder("YCSB").conf(HTraceConfiguration.EMPTY).build();

    /** The settings of YCSB's files {@code workloada} to {@code workloadf}. */
    public enum Mix {
        A("zipfian", "read", 0.5, "update"),
        B("zipfian", "read", 0.95, "update"),
        C("zipfian", "read", 1, "update"),
        D("latest", "read", 0.95, "insert"),
        E("zipfian", "scan", 0.95, "insert"),
        F("zipfian", "read", 0.5, "readmodifywrite");

        private final String distribution;
        private final String reading;
        private final double readShare;
        private final String writing;

        Mix(String distribution, String reading, double readShare, String writing) {
            this.distribution = distribution;
            this.reading = reading;
            this.readShare = readShare;
            this.writing = writing;
        }

        private Properties properties(long records) {
            Properties properties = new Properties();
            properties.setProperty("recordcount", Long.toString(records));
            // It only sizes the range of keys that inserts are expected to reach.
            properties.setProperty("operationcount", Long.toString(records));
            properties.setProperty("requestdistribution", distribution);
            properties.setProperty("maxscanlength", "100");
            properties.setProperty("readproportion", "0");
            properties.setProperty("updateproportion", "0");
            properties.setProperty(reading + "proportion", Double.toString(readShare));
            properties.setProperty(writing + "proportion", Double.toString(1 - readShare));
            return properties;
        }
    }

    /**
     * The binding on a store that outlives each client thread. YCSB's workload ignores most statuses, and its thread
     * answers an exception with {@code System.exit(0)}, so only an {@link Error} can fail the benchmark.
     */
    public static final class BorrowingBinding extends YcsbBinding {
        @Override
        RecordStore open(int recordBytes) {
            return (RecordStore) requireNonNull(getProperties().get(RecordStore.class.getName()));
        }

        @Override
        public void cleanup() {}

        @Override
        Status attempt(Callable<Status> operation) {
            Status status;
            try {
                status = operation.call();
            } catch (Exception e) {
                throw new AssertionError("A YCSB operation failed", e);
            }
            if (!status.isOk()) {
                throw new AssertionError("A YCSB operation returned " + status.getName());
            }
            return status;
        }
    }

    private final Properties properties;
    private final CoreWorkload workload;
    private final DB db;
    private final PrintStream errors = System.err;
    /** YCSB's wrapper prints its settings whenever a client thread starts. */
    private final PrintStream errorsWithoutBanner = new PrintStream(errors, true, UTF_8) {
        @Override
        public void println(@Nullable String line) {
            if (line == null || !line.startsWith("DBWrapper: report latency")) {
                super.println(line);
            }
        }
    };

    public YcsbClient(RecordStore store, Mix mix, long rows) throws WorkloadException, UnknownDBException {
        properties = mix.properties(records(rows));
        // The factory hands a binding nothing but its properties.
        properties.put(RecordStore.class.getName(), store);
        Measurements.setProperties(properties);
        workload = new CoreWorkload();
        workload.init(properties);
        db = DBFactory.newDB(BorrowingBinding.class.getName(), properties, TRACER);
    }

    /** At least one, since YCSB takes a count of zero for no limit. */
    public static int records(long rows) {
        return Math.toIntExact(Math.max(1, rows / ROWS_PER_RECORD));
    }

    /** YCSB's load phase: each record in a commit of its own, in the order of its hashed keys' numbers. */
    public static void load(RecordStore store, long rows) throws WorkloadException, UnknownDBException {
        new YcsbClient(store, Mix.A, rows).runThread(false, records(rows));
    }

    /** This many operations of the mix. They go on from the last call's, with the records that it inserted. */
    public void operate(int operations) {
        runThread(true, operations);
    }

    private void runThread(boolean transactions, int operations) {
        ClientThread thread = new ClientThread(
                db, transactions, workload, properties, operations, UNTHROTTLED, new CountDownLatch(1));
        thread.setThreadCount(1);
        System.setErr(errorsWithoutBanner);
        try {
            thread.run();
        } finally {
            System.setErr(errors);
        }
        if (thread.getOpsDone() != operations) {
            throw new IllegalStateException("YCSB stopped after " + thread.getOpsDone() + " of " + operations);
        }
    }
}
