package dev.tidemark.map;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.Column;
import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.Page;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.Transaction;
import dev.tidemark.UnsupportedFormatException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;

/**
 * The two indexes of an {@link ExpiringMap}. Each entry has one row in each, and both change in one transaction.
 *
 * <pre>
 * entries   (key...)                       ->  version 1, expiry (8 bytes of seconds, 4 of nanoseconds), the value
 * due       (expiry, the entry's row id)   ->  Key.toBytes() of the entry's key
 * </pre>
 */
record ExpiringRows(String name, String entries, String due) {
    private static final byte VERSION = 1;
    private static final int HEADER_BYTES = 1 + Long.BYTES + Integer.BYTES;
    private static final int MAX_NAME_BYTES = 200;
    private static final String ENTRIES = "tidemark.expiring.entries/";
    private static final String DUE = "tidemark.expiring.due/";

    static final int MAX_VALUE_BYTES = Index.MAX_VALUE_BYTES - HEADER_BYTES;

    /** An entry's row, decoded once, since each look at a row copies its value. */
    @SuppressWarnings("ArrayRecordComponent") // It is never compared.
    record Stored(Key key, long id, Instant expiry, byte[] bytes) {
        static Stored of(Row row) {
            byte[] bytes = row.value();
            if (bytes.length < HEADER_BYTES || bytes[0] != VERSION) {
                throw new UnsupportedFormatException("The expiring entry " + row.key() + " is not of version " + VERSION
                        + ", which this release reads");
            }
            ByteBuffer header = ByteBuffer.wrap(bytes, 1, HEADER_BYTES - 1);
            return new Stored(row.key(), row.id(), Instant.ofEpochSecond(header.getLong(), header.getInt()), bytes);
        }

        Key dueKey() {
            return Key.of(expiry, id);
        }

        boolean isLiveAt(Instant now) {
            return expiry.isAfter(now);
        }

        byte[] value() {
            return Arrays.copyOfRange(bytes, HEADER_BYTES, bytes.length);
        }
    }

    static ExpiringRows of(String name) {
        int bytes = name.getBytes(UTF_8).length;
        if (bytes == 0 || bytes > MAX_NAME_BYTES) {
            throw new IllegalArgumentException(
                    "An expiring map's name takes 1 to " + MAX_NAME_BYTES + " UTF-8 bytes, not " + bytes);
        }
        return new ExpiringRows(name, ENTRIES + name, DUE + name);
    }

    /** The maps that have at least one of these indexes. */
    static List<ExpiringRows> among(List<String> indexNames) {
        return indexNames.stream()
                .filter(index -> index.startsWith(ENTRIES) || index.startsWith(DUE))
                .map(index -> index.substring(index.indexOf('/') + 1))
                .distinct()
                .map(name -> new ExpiringRows(name, ENTRIES + name, DUE + name))
                .toList();
    }

    static Range expiredAt(Instant now) {
        return Range.all().through(Key.of(now));
    }

    static Range liveAt(Instant now) {
        return Range.all().after(Key.of(now));
    }

    void createIfMissing(Transaction tx, List<Column> keyColumns) {
        if (!tx.hasIndex(entries)) {
            tx.index(entries, keyColumns.toArray(Column[]::new));
            createDue(tx);
        }
    }

    Index createDue(Transaction tx) {
        return tx.index(due, Column.instant("expiresAt"), Column.int64("entryId"));
    }

    /** Whatever is refused is refused before the first write, so a caller who catches that has both rows or none. */
    void put(Transaction tx, Key key, byte[] value, Instant expiry) {
        if (value.length > MAX_VALUE_BYTES) {
            throw new IllegalArgumentException(
                    "An expiring value takes at most " + MAX_VALUE_BYTES + " bytes, not " + value.length);
        }
        byte[] bytes = ByteBuffer.allocate(HEADER_BYTES + value.length)
                .put(VERSION)
                .putLong(expiry.getEpochSecond())
                .putInt(expiry.getNano())
                .put(value)
                .array();
        Index index = tx.index(entries);
        index.get(key).map(Stored::of).ifPresent(old -> removeDue(tx, old));
        tx.index(due).put(Key.of(expiry, index.put(key, bytes)), key.toBytes());
    }

    void remove(Transaction tx, Stored entry) {
        tx.index(entries).delete(entry.key());
        removeDue(tx, entry);
    }

    private void removeDue(Transaction tx, Stored entry) {
        tx.index(due).delete(entry.dueKey());
    }

    /** Removes the entries that expired first, without reading their values, and returns how many. */
    int removeExpired(Transaction tx, Instant now, int limit) {
        Page page = tx.index(due).page(expiredAt(now), limit);
        if (!page.rows().isEmpty()) {
            Index index = tx.index(entries);
            page.rows()
                    .forEach(row ->
                            index.delete(Key.fromBytes(row.value()), row.key().getLong(1)));
            tx.index(due).deleteRange(page.covered());
        }
        return page.rows().size();
    }

    void clear(Transaction tx) {
        tx.index(entries).deleteRange(Range.all());
        tx.index(due).deleteRange(Range.all());
    }

    void drop(Transaction tx) {
        tx.dropIndex(entries);
        tx.dropIndex(due);
    }
}
