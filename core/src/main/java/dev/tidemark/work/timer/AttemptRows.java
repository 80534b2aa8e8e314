package dev.tidemark.work.timer;

import dev.tidemark.Column;
import dev.tidemark.Index;
import dev.tidemark.IndexReader;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.Transaction;
import dev.tidemark.work.ScheduledTimer;
import dev.tidemark.work.shared.StoredName;
import dev.tidemark.work.shared.StoredValue;
import java.util.List;

/**
 * The index that a queue's worker keeps. An attempt has a row from before its handler starts until its outcome is
 * committed, so one that is there when a worker starts was cut off by a crash.
 *
 * <pre>
 * (0)                  ->  see FairOrder
 * (the due row's id)   ->  key: the due row's; flag: whether the timer is on trial; see Trials
 * </pre>
 */
public record AttemptRows(String name) {
    private static final Key HEADER = Key.of(0);

    public record Begun(long rowId, Key dueKey, boolean isOnTrial) {
        /** Whether this attempt is the timer's. A new payload from {@code repeat} can have given it a later row. */
        public boolean isOf(ScheduledTimer timer) {
            return timer.rowId() == rowId
                    || (timer.dueKey().equals(dueKey) && Math.max(timer.id(), timer.schedulingId()) <= rowId);
        }
    }

    public static AttemptRows of(String queueName) {
        return new AttemptRows(StoredName.TIMERS_RUNNING.of(queueName));
    }

    public Row header(Transaction tx) {
        index(tx).putIfAbsent(HEADER, StoredValue.writer().toBytes());
        return index(tx).get(HEADER).orElseThrow();
    }

    public void setHeader(Transaction tx, StoredValue.Writer value) {
        index(tx).put(HEADER, value.toBytes());
    }

    public void add(Transaction tx, ScheduledTimer timer, boolean isOnTrial) {
        index(tx)
                .put(
                        Key.of(timer.rowId()),
                        StoredValue.writer().key(timer.dueKey()).flag(isOnTrial).toBytes());
    }

    public void remove(Transaction tx, long rowId) {
        index(tx).delete(Key.of(rowId));
    }

    public static List<Begun> all(IndexReader index) {
        return index.stream(Range.all().after(HEADER))
                .map(row -> {
                    StoredValue.Reader in = StoredValue.reader(row);
                    return new Begun(row.key().getLong(0), in.key(), in.flag());
                })
                .toList();
    }

    private Index index(Transaction tx) {
        return tx.index(name, Column.int64("rowId"));
    }
}
