package dev.tidemark.bench.records;

import java.util.Properties;
import site.ycsb.DB;
import site.ycsb.WorkloadException;
import site.ycsb.measurements.Measurements;
import site.ycsb.workloads.CoreWorkload;

/** Calls YCSB's {@link CoreWorkload} as one of YCSB's client threads does, and leaves the timing to JMH. */
public final class YcsbClient {
    /** YCSB gets this many times fewer records than the other data sets of its run have rows. */
    private static final int ROWS_PER_RECORD = 10;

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
            // The workload times each read-modify-write itself. This kind of histogram needs no further library.
            properties.setProperty("measurementtype", "histogram");
            return properties;
        }
    }

    private final DB db;
    private final CoreWorkload workload;

    public YcsbClient(RecordStore store, Mix mix, long rows) throws WorkloadException {
        Properties properties = mix.properties(records(rows));
        Measurements.setProperties(properties);
        db = new YcsbBinding(store);
        workload = new CoreWorkload();
        workload.init(properties);
    }

    public static long records(long rows) {
        return rows / ROWS_PER_RECORD;
    }

    /** YCSB's load phase: each record in a commit of its own, in the order of its hashed keys' numbers. */
    public static void load(RecordStore store, long rows) throws WorkloadException {
        YcsbClient client = new YcsbClient(store, Mix.A, rows);
        for (long left = records(rows); left > 0; left--) {
            client.workload.doInsert(client.db, null);
        }
    }

    /** One operation of the mix. */
    public boolean operate() {
        return workload.doTransaction(db, null);
    }
}
