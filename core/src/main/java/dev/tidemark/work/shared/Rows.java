package dev.tidemark.work.shared;

import dev.tidemark.Column;
import dev.tidemark.IndexReader;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.Snapshot;
import dev.tidemark.Store;
import dev.tidemark.StoreReader;
import dev.tidemark.Transaction;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.IntStream;

/** Small reads and writes that the workflows share. */
public final class Rows {
    private Rows() {}

    /** Reads from one whole commit. */
    public static <T> T read(Store store, Function<StoreReader, T> reading) {
        try (Snapshot snapshot = store.snapshot()) {
            return reading.apply(snapshot);
        }
    }

    public static Optional<IndexReader> index(StoreReader from, String name) {
        return from.hasIndex(name) ? Optional.of(from.index(name)) : Optional.empty();
    }

    /** Uses a watermark as a variable. */
    public static void set(Transaction tx, String watermark, Optional<Key> key) {
        if (!tx.doneThrough(watermark).equals(key)) {
            tx.watermark(watermark).reset();
            key.ifPresent(tx.watermark(watermark)::advance);
        }
    }

    public static Optional<Row> first(IndexReader index, Range range) {
        List<Row> rows = index.page(range, 1).rows();
        return rows.isEmpty() ? Optional.empty() : Optional.of(rows.get(0));
    }

    /** Reads a row at a time, for searches that nearly always end at the first. */
    public static Optional<Key> firstKey(IndexReader index, Range range, Predicate<Key> wanted) {
        Optional<Key> key = first(index, range).map(Row::key);
        while (key.isPresent() && !wanted.test(key.get())) {
            key = first(index, past(range, key.get())).map(Row::key);
        }
        return key;
    }

    public static boolean any(IndexReader index, Range range) {
        return first(index, range).isPresent();
    }

    /** Whether there is a row with this key, which may be of other types. It does not read the value. */
    public static boolean has(IndexReader index, Key key) {
        return fits(key, index) && index.count(Range.all().prefix(key)) > 0;
    }

    /** Whether the row is still there with this id. It does not read the value. */
    public static boolean isUnchanged(IndexReader index, Key key, long id) {
        return index.count(Range.all().prefix(key).idAbove(id - 1).idAtMost(id)) > 0;
    }

    /** The part of a range that comes after the key, in the range's direction. */
    public static Range past(Range range, Key key) {
        return range.isReversed() ? range.before(key) : range.after(key);
    }

    /** The part of a range that comes before the key, in the range's direction. */
    public static Range shortOf(Range range, Key key) {
        return range.isReversed() ? range.after(key) : range.before(key);
    }

    /** The part of a range that ends with the key, in the range's direction. */
    public static Range upTo(Range range, Key key) {
        return range.isReversed() ? range.from(key) : range.through(key);
    }

    /** Whether the key has the types of the index's columns. */
    public static boolean fits(Key key, IndexReader index) {
        List<Column> columns = index.columns();
        boolean fits = key.size() == columns.size();
        for (int part = 0; fits && part < columns.size(); part++) {
            fits = key.type(part) == columns.get(part).type();
        }
        return fits;
    }

    public static List<Column.Type> types(Key key) {
        return IntStream.range(0, key.size()).mapToObj(key::type).toList();
    }

    public static List<Column.Type> types(IndexReader index) {
        return index.columns().stream().map(Column::type).toList();
    }

    public static Column[] columns(List<Column.Type> types) {
        return IntStream.range(0, types.size())
                .mapToObj(i -> new Column("part" + i, types.get(i)))
                .toArray(Column[]::new);
    }
}
