package dev.tidemark.kafka;

import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Consumer;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.processor.api.ProcessingContext;

/**
 * The rows of timers that have fired under {@code at_least_once}, kept until Kafka next commits. No input replays a
 * firing, so a delete that reached the changelog before the handler's output left the caches and the producer would
 * lose that output in a crash.
 */
final class FiredRows {
    static final int MAX_ROWS = 10_000;
    private static final long MAX_KEY_BYTES = 4 << 20;

    /** Bounds what fires twice when the task moves or stops. Kafka's own interval is 30 seconds. */
    private static final long COMMIT_AFTER_MS = 1_000;

    private final ProcessingContext context;
    private final CommitCounter counter;
    private final Set<Bytes> rows = new LinkedHashSet<>();
    private long keyBytes;
    private long commitsAtFirstRow;
    private long firstRowAtMs;

    FiredRows(ProcessingContext context, String timers) {
        this.context = context;
        counter = CommitCounter.of(context, timers);
    }

    void add(Bytes row) {
        if (rows.isEmpty()) {
            commitsAtFirstRow = counter.commits();
            firstRowAtMs = context.currentSystemTimeMs();
            keyBytes = 0;
        }
        rows.add(row);
        keyBytes += row.get().length;
        if (isFull()) {
            context.commit();
        }
    }

    void remove(Bytes row) {
        rows.remove(row);
    }

    boolean contains(Bytes row) {
        return rows.contains(row);
    }

    boolean isEmpty() {
        return rows.isEmpty();
    }

    boolean isFull() {
        return !rows.isEmpty() && (rows.size() >= MAX_ROWS || keyBytes >= MAX_KEY_BYTES);
    }

    /** Every step begins with this, and Kafka commits only between steps. So a commit covers all the rows or none. */
    void settle(Consumer<Bytes> delete) {
        if (rows.isEmpty()) {
            return;
        }
        if (counter.commits() != commitsAtFirstRow) {
            rows.forEach(delete);
            rows.clear();
        } else if (context.currentSystemTimeMs() - firstRowAtMs >= COMMIT_AFTER_MS) {
            context.commit();
        }
    }
}
