package dev.tidemark.work.worker;

import dev.tidemark.Column;
import dev.tidemark.Cursor;
import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Snapshot;
import dev.tidemark.Transaction;
import dev.tidemark.work.TimerQueue;
import dev.tidemark.work.shared.Rows;
import dev.tidemark.work.shared.StoredName;
import dev.tidemark.work.shared.StoredValue;
import dev.tidemark.work.timer.TimerRows;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Takes turns between tenants. As timers come due it lists them by tenant, so a turn is one seek, whatever the backlogs
 * are and however many tenants have nothing due. Scheduling pays nothing for it. The list is only a guide: an entry is
 * checked against its timer, and a worker that has none left falls back on the due order.
 *
 * <pre>
 * ready    (tenant..., dueAt, the rest of the identity...)  ->  no fields
 * the header of AttemptRows   ->  number: the tenant's columns; key: the frontier; number: the id seen
 * </pre>
 *
 * Every timer up to the frontier whose row's id is at most the id seen has been listed.
 */
final class FairOrder {
    /** Bounds the time for which a round holds the writer's lock. */
    private static final int ROWS_PER_ROUND = 10_000;

    private static final byte[] ENTRY = StoredValue.writer().toBytes();

    private final TimerQueue queue;
    private final int tenantColumns;
    private final Column[] columns;
    private @Nullable Key lastServed;
    /** Later entries wait for the next pass over the tenants, so that each pass ends. */
    private long passCeiling;

    FairOrder(TimerQueue queue, int tenantColumns) {
        this.queue = queue;
        this.tenantColumns = tenantColumns;
        List<Column> all = new ArrayList<>(queue.identityColumns());
        all.add(tenantColumns, TimerRows.DUE_AT);
        this.columns = all.toArray(Column[]::new);
    }

    /** Drops a list that was made for other columns. A worker without fairness passes 0. */
    static void dropUnlessFor(Transaction tx, TimerQueue queue, int tenantColumns) {
        StoredValue.Reader header = StoredValue.reader(queue.attempts.header(tx));
        if (!header.hasMore() || header.number() != tenantColumns) {
            tx.dropIndex(StoredName.TIMERS_READY.of(queue.name()));
            queue.attempts.setHeader(tx, header(tenantColumns, Optional.empty(), 0));
        }
    }

    private static StoredValue.Writer header(int tenantColumns, Optional<Key> frontier, long idSeen) {
        return StoredValue.writer().number(tenantColumns).optionalKey(frontier).number(idSeen);
    }

    /** Returns false if there is more listing or tidying to do before the list can be trusted to be empty. */
    boolean fill(Transaction tx, Snapshot snapshot, Selection selection, Instant now, long idAtMost) {
        dropUnlessFor(tx, queue, tenantColumns);
        Index ready = tx.index(StoredName.TIMERS_READY.of(queue.name()), columns);
        boolean isListed = list(tx, snapshot, ready, selection.due, now, Math.min(idAtMost, ready.lastId()));
        if (!isListed) {
            // A tenant that is not listed yet should lose few turns, and the others should not stand still.
            selection.takeAtMost(1);
        }
        return takeTurns(snapshot, ready, selection) && isListed;
    }

    private boolean list(Transaction tx, Snapshot snapshot, Index ready, Range due, Instant now, long lastId) {
        StoredValue.Reader header = StoredValue.reader(queue.attempts.header(tx));
        header.number();
        Optional<Key> stored = header.optionalKey();
        long idSeen = header.number();
        // The clock can go back.
        Optional<Key> frontier = stored.map(key -> key.getInstant(0).isAfter(now) ? Key.of(now) : key);

        List<Key> keys = frontier.map(key -> read(snapshot, due.through(key).idAbove(idSeen)))
                .orElse(List.of());
        keys.forEach(key -> ready.put(entryOf(key), ENTRY));
        boolean hasListed = !keys.isEmpty();
        if (keys.size() < ROWS_PER_ROUND) {
            keys = read(snapshot, frontier.map(due::after).orElse(due));
            keys.forEach(key -> ready.put(entryOf(key), ENTRY));
        }
        if (!keys.isEmpty()) {
            frontier = Optional.of(keys.get(keys.size() - 1));
        }
        if (hasListed || !frontier.equals(stored)) {
            queue.attempts.setHeader(tx, header(tenantColumns, frontier, lastId));
        }
        return keys.size() < ROWS_PER_ROUND;
    }

    private List<Key> read(Snapshot snapshot, Range range) {
        List<Key> keys = new ArrayList<>();
        try (Cursor cursor = snapshot.cursor(queue.rows.due(), range)) {
            while (keys.size() < ROWS_PER_ROUND && cursor.next()) {
                keys.add(cursor.key());
            }
        }
        return keys;
    }

    private boolean takeTurns(Snapshot snapshot, Index ready, Selection selection) {
        Set<Key> busy = new HashSet<>();
        for (int step = 0; step < ROWS_PER_ROUND; step++) {
            Key entry = selection.isFull() ? null : nextEntry(ready, busy).orElse(null);
            if (entry == null) {
                return true;
            }
            Key dueKey = dueKeyOf(entry);
            if (snapshot.index(queue.rows.due()).count(selection.due.prefix(dueKey)) == 0) {
                ready.delete(entry);
            } else if (selection.offer(dueKey)) {
                ready.delete(entry);
                lastServed = entry.slice(0, tenantColumns);
            } else {
                busy.add(entry);
            }
        }
        return false;
    }

    private Optional<Key> nextEntry(Index ready, Set<Key> busy) {
        return Optional.ofNullable(lastServed)
                .flatMap(tenant -> Rows.firstKey(
                        ready, Range.all().after(tenant).idAtMost(passCeiling), key -> !busy.contains(key)))
                .or(() -> {
                    passCeiling = ready.lastId();
                    return Rows.firstKey(ready, Range.all(), key -> !busy.contains(key));
                });
    }

    private Key entryOf(Key dueKey) {
        return withRest(dueKey.slice(1, tenantColumns + 1).concat(dueKey.slice(0, 1)), dueKey);
    }

    private Key dueKeyOf(Key entry) {
        return withRest(entry.slice(tenantColumns, tenantColumns + 1).concat(entry.slice(0, tenantColumns)), entry);
    }

    private static Key withRest(Key head, Key whole) {
        return head.size() == whole.size() ? head : head.concat(whole.slice(head.size(), whole.size()));
    }
}
