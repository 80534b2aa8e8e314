package dev.tidemark.spring;

import static java.util.concurrent.TimeUnit.SECONDS;

import dev.tidemark.Column;
import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.Store;
import dev.tidemark.StoreFullException;
import dev.tidemark.Transaction;
import dev.tidemark.work.ScheduledTimer;
import dev.tidemark.work.TimerQueue;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;

/**
 * The changes to jobs that wait for another resource's commit. Each is a row of one index:
 *
 * <pre>
 * (queue, tenant, id, sequence) → | due second 8 | nanosecond 4 | priority 4 | payload |, or nothing to cancel the job
 * </pre>
 *
 * Transactions that wait for each other's locks stage in the order of their commits, but may settle in any. So a
 * committed change removes the rows that were staged before it for its job, and a change whose row is gone does nothing.
 */
final class StagedJobs {
    static final String INDEX = "tidemark.spring/staged";

    private static final Log LOG = LogFactory.getLog(StagedJobs.class);
    private static final int HEADER_BYTES = 16;
    private static final Column[] COLUMNS = {
        Column.text("queue"), Column.text("tenant"), Column.text("id"), Column.int64("sequence")
    };

    /** What became of the transaction. */
    enum Fate {
        COMMITTED,
        ROLLED_BACK,
        IN_DOUBT
    }

    record Staged(Key key, JobChange change) {}

    private final Store store;
    /** Rows up to this id are from before this start. */
    private final long earlierIds;

    StagedJobs(Store store) {
        this.store = store;
        earlierIds = store.hasIndex(INDEX) ? store.index(INDEX).lastId() : 0;
    }

    List<Staged> stage(List<JobChange> changes) {
        return store.compute(tx -> {
            Index rows = tx.index(INDEX, COLUMNS);
            return changes.stream().map(change -> put(rows, change)).toList();
        });
    }

    private static Staged put(Index rows, JobChange change) {
        Key job = Key.of(change.queue().name()).concat(change.identity());
        Key key = job.concat(Key.of(rows.lastId()));
        rows.put(key, encode(change));
        return new Staged(key, change);
    }

    /** On a full disk this tries again each second, since the other transaction has ended and cannot report it. */
    void settle(List<Staged> changes, Fate fate) {
        try {
            store.write(tx -> changes.forEach(staged -> settle(tx, staged, fate)));
        } catch (StoreFullException full) {
            LOG.warn(changes.size() + " jobs stay staged until the disk has room: " + full.getMessage());
            // Their jobs may have been scheduled again by then, and must not be replaced.
            Fate later = fate == Fate.COMMITTED ? Fate.IN_DOUBT : fate;
            CompletableFuture.delayedExecutor(1, SECONDS).execute(() -> settle(changes, later));
        }
    }

    private static void settle(Transaction tx, Staged staged, Fate fate) {
        Index rows = tx.index(INDEX);
        if (!rows.delete(staged.key)) {
            return;
        }
        if (fate == Fate.COMMITTED) {
            rows.deleteRange(Range.all().from(staged.key.slice(0, 3)).before(staged.key));
            staged.change.applyIn(tx);
        } else if (fate == Fate.IN_DOUBT && staged.change.dueAt() != null) {
            scheduleBeside(tx, staged);
        }
    }

    /** Either the job that has this id or the staged one may be the one that counts, so both run. */
    private static void scheduleBeside(Transaction tx, Staged staged) {
        JobChange job = staged.change;
        ScheduledTimer other = job.queue().get(tx, job.identity()).orElse(null);
        Key identity = other == null
                ? job.identity()
                : Key.of(job.identity().getText(0), job.identity().getText(1) + "#" + staged.key.getLong(3));
        LOG.warn("The job " + identity + " in the queue '" + job.queue().name()
                + "' will run, though it is not known whether its transaction committed");
        new JobChange(job.queue(), identity, job.dueAt(), job.priority(), job.payload()).applyIn(tx);
    }

    /** Settles what an earlier run of the service left staged for this queue. */
    void recover(TimerQueue queue) {
        if (earlierIds > 0) {
            Range left = Range.all().prefix(Key.of(queue.name())).idAtMost(earlierIds);
            store.index(INDEX).stream(left).forEach(row -> settle(List.of(decode(queue, row)), Fate.IN_DOUBT));
        }
    }

    private static byte[] encode(JobChange change) {
        Instant dueAt = change.dueAt();
        if (dueAt == null) {
            return new byte[0];
        }
        return ByteBuffer.allocate(HEADER_BYTES + change.payload().length)
                .putLong(dueAt.getEpochSecond())
                .putInt(dueAt.getNano())
                .putInt(change.priority())
                .put(change.payload())
                .array();
    }

    private static Staged decode(TimerQueue queue, Row row) {
        Key identity = row.key().slice(1, 3);
        byte[] value = row.value();
        if (value.length == 0) {
            return new Staged(row.key(), new JobChange(queue, identity, null, 0, value));
        }
        ByteBuffer header = ByteBuffer.wrap(value);
        Instant dueAt = Instant.ofEpochSecond(header.getLong(), header.getInt());
        byte[] payload = Arrays.copyOfRange(value, HEADER_BYTES, value.length);
        return new Staged(row.key(), new JobChange(queue, identity, dueAt, header.getInt(), payload));
    }
}
