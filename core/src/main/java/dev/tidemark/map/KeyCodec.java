package dev.tidemark.map;

import static java.util.Objects.requireNonNull;

import dev.tidemark.Column;
import dev.tidemark.Key;
import java.time.Instant;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;

/**
 * Turns a map's keys into an index's keys and back. The map has the order of the encoded keys.
 *
 * <pre>{@code
 * KeyCodec<LocalDate> days = KeyCodec.int64().as(LocalDate::toEpochDay, LocalDate::ofEpochDay);
 * KeyCodec<Job> jobs = KeyCodec.of(
 *     job -> Key.of(job.dueAt(), job.user()),
 *     key -> new Job(key.getInstant(0), key.getText(1)),
 *     Column.instant("dueAt"), Column.text("user"));
 * }</pre>
 *
 * @param <K> the type of the map's keys
 */
public final class KeyCodec<K> {
    private static final String COLUMN = "key";

    private final Function<? super K, Key> encoder;
    private final Function<Key, ? extends K> decoder;
    private final List<Column> columns;
    private final Comparator<K> order;

    private KeyCodec(
            Function<? super K, Key> encoder,
            Function<Key, ? extends K> decoder,
            List<Column> columns,
            Comparator<K> order) {
        this.encoder = requireNonNull(encoder, "encoder");
        this.decoder = requireNonNull(decoder, "decoder");
        this.columns = columns;
        this.order = order;
    }

    /** Keys of any type, as one part for each column. The two functions must undo each other. */
    public static <K> KeyCodec<K> of(
            Function<? super K, Key> encoder, Function<Key, ? extends K> decoder, Column... columns) {
        requireNonNull(encoder, "encoder");
        requireNonNull(columns, "columns");
        return new KeyCodec<>(encoder, decoder, List.of(columns), Comparator.<K, Key>comparing(encoder));
    }

    /** The index's own keys. A key with fewer parts can bound a view, and sorts before every key that it starts. */
    public static KeyCodec<Key> keys(Column... columns) {
        return of(key -> key, key -> key, columns);
    }

    /** {@code Long} keys, by value. */
    public static KeyCodec<Long> int64() {
        return single(Long.class, Column.int64(COLUMN), Comparator.naturalOrder());
    }

    /** {@code Integer} keys, by value, in an {@code int64} column. */
    public static KeyCodec<Integer> int32() {
        return int64().as(Integer::longValue, Math::toIntExact);
    }

    /** {@code Double} keys, as {@link Double#compare} orders them, in an {@code int64} column. */
    public static KeyCodec<Double> float64() {
        return int64().as(
                        number -> flipNegative(Double.doubleToLongBits(number)),
                        bits -> Double.longBitsToDouble(flipNegative(bits)));
    }

    /** The bits of negative doubles fall as the values rise. */
    private static long flipNegative(long bits) {
        return bits < 0 ? bits ^ Long.MAX_VALUE : bits;
    }

    /** {@code Instant} keys, by value. */
    public static KeyCodec<Instant> instant() {
        return single(Instant.class, Column.instant(COLUMN), Comparator.naturalOrder());
    }

    /** {@code String} keys, by code point. {@link String#compareTo} differs only in putting U+E000 to U+FFFF last. */
    public static KeyCodec<String> text() {
        return single(String.class, Column.text(COLUMN), KeyCodec::compareCodePoints);
    }

    private static int compareCodePoints(String a, String b) {
        for (int i = 0; i < Math.min(a.length(), b.length()); i++) {
            if (a.charAt(i) != b.charAt(i)) {
                return rank(a.charAt(i)) - rank(b.charAt(i));
            }
        }
        return a.length() - b.length();
    }

    private static int rank(char unit) {
        return Character.isSurrogate(unit) ? unit + Character.MIN_SUPPLEMENTARY_CODE_POINT : unit;
    }

    /** {@code byte[]} keys, unsigned, and equal when their contents are. */
    public static KeyCodec<byte[]> bytes() {
        return single(byte[].class, Column.bytes(COLUMN), Arrays::compareUnsigned);
    }

    /** {@code UUID} keys, in the order of their text. {@link UUID#compareTo} is signed, and differs. */
    public static KeyCodec<UUID> uuid() {
        return of(uuid -> Key.of(uuid), key -> key.getUuid(0), Column.uuid(COLUMN));
    }

    /** The order is given apart from the encoding, so that the comparator also takes keys too long to store. */
    private static <K> KeyCodec<K> single(Class<K> type, Column column, Comparator<K> order) {
        return new KeyCodec<>(key -> Key.of(type.cast(key)), key -> type.cast(key.get(0)), List.of(column), order);
    }

    /** Keys of another type, stored and ordered as this one's. The two functions must undo each other. */
    public <T> KeyCodec<T> as(Function<? super T, ? extends K> toStored, Function<? super K, ? extends T> fromStored) {
        requireNonNull(toStored, "toStored");
        requireNonNull(fromStored, "fromStored");
        Comparator<T> storedOrder = Comparator.comparing(toStored, order);
        return new KeyCodec<>(encoder.compose(toStored), decoder.andThen(fromStored), columns, storedOrder);
    }

    /** The columns that a missing index is created with. An existing one needs only their types. */
    public List<Column> columns() {
        return columns;
    }

    /** The key as the index has it. */
    public Key encode(K key) {
        return encoder.apply(requireNonNull(key, "key"));
    }

    /** The key as the map has it. */
    public K decode(Key key) {
        requireNonNull(key, "key");
        return decoder.apply(key);
    }

    Comparator<K> order() {
        return order;
    }
}
