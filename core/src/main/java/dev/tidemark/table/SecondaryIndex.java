package dev.tidemark.table;

import static java.util.Objects.requireNonNull;

import dev.tidemark.Column;
import dev.tidemark.Key;
import java.util.ArrayList;
import java.util.List;
import java.util.StringJoiner;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Another order for a {@link Table}'s rows, by a key that is computed from each value. It is immutable.
 *
 * <pre>{@code
 * SecondaryIndex<Order> newestFirst = SecondaryIndex.<Order>of("customer",
 *         order -> Key.of(order.customer(), order.placedAt()),
 *         Column.text("customer"), Column.instant("placedAt"))
 *     .descending("placedAt");
 * }</pre>
 *
 * @param <V> the type of the table's values
 */
@SuppressWarnings("exports") // Callers do not need JSpecify.
public final class SecondaryIndex<V> {
    private final String name;
    private final Function<? super V, @Nullable Key> function;
    private final List<Column> columns;
    private final boolean isUnique;
    /** A bit for each column, the first lowest. */
    private final int descendingColumns;

    private final int version;

    private SecondaryIndex(
            String name,
            Function<? super V, @Nullable Key> function,
            List<Column> columns,
            boolean isUnique,
            int descendingColumns,
            int version) {
        this.name = name;
        this.function = function;
        this.columns = columns;
        this.isUnique = isUnique;
        this.descendingColumns = descendingColumns;
        this.version = version;
    }

    /**
     * An ascending index that is not unique, at version 0.
     *
     * @param name 1 to 60 bytes of UTF-8, with no slash
     * @param function gives a part for each column, or null to leave the row out. It must depend on the value alone, and
     *     any thread may call it.
     */
    public static <V> SecondaryIndex<V> of(
            String name, Function<? super V, @Nullable Key> function, Column... columns) {
        StoredName.checked(requireNonNull(name, "name"), "An index's name", StoredName.MAX_INDEX_BYTES);
        requireNonNull(function, "function");
        List<Column> list = new ArrayList<>();
        for (Column column : requireNonNull(columns, "columns")) {
            list.add(requireNonNull(column, "columns has a null"));
        }
        if (name.contains("/")) {
            throw new IllegalArgumentException("An index's name cannot have a slash: '" + name + "'");
        }
        if (list.isEmpty() || list.size() >= Key.MAX_PARTS) {
            throw new IllegalArgumentException(
                    "The index '" + name + "' takes 1 to " + (Key.MAX_PARTS - 1) + " columns, not " + list.size());
        }
        return new SecondaryIndex<>(name, function, List.copyOf(list), false, 0, 0);
    }

    /** No two rows may have the same key. Any number may be left out. */
    public SecondaryIndex<V> unique() {
        return new SecondaryIndex<>(name, function, columns, true, descendingColumns, version);
    }

    /** These columns go from high to low. */
    public SecondaryIndex<V> descending(String... columnNames) {
        List<String> known = columns.stream().map(Column::name).toList();
        int bits = descendingColumns;
        for (String column : requireNonNull(columnNames, "columnNames")) {
            if (!known.contains(requireNonNull(column, "columnNames has a null"))) {
                throw new IllegalArgumentException(
                        "The index '" + name + "' has no column '" + column + "'. It has " + known);
            }
            bits |= 1 << known.indexOf(column);
        }
        return new SecondaryIndex<>(name, function, columns, isUnique, bits, version);
    }

    /** Change this whenever the function would give a stored row another key, and the index is built again. */
    public SecondaryIndex<V> version(int number) {
        return new SecondaryIndex<>(name, function, columns, isUnique, descendingColumns, number);
    }

    /** The name that {@link Table#by} takes. */
    public String name() {
        return name;
    }

    /** The parts of its key. */
    public List<Column> columns() {
        return columns;
    }

    boolean isUnique() {
        return isUnique;
    }

    boolean descends(int column) {
        return (descendingColumns >> column & 1) != 0;
    }

    boolean hasDescendingColumn() {
        return descendingColumns != 0;
    }

    @Nullable
    Key keyOf(V value) {
        return function.apply(value);
    }

    /** All of the definition but the function, as text that no other definition has. Its digest is stored. */
    String signature() {
        StringJoiner text = new StringJoiner(",");
        text.add(name + "/" + version).add(isUnique ? "1" : "0").add(Integer.toString(descendingColumns));
        columns.forEach(
                column -> text.add(column.type().name() + ":" + column.name().length() + ":" + column.name()));
        return text + ";";
    }

    @Override
    public String toString() {
        return "SecondaryIndex[" + name + " " + columns + "]";
    }
}
