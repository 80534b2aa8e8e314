package dev.tidemark.table;

import dev.tidemark.Column;
import dev.tidemark.Key;
import java.time.Instant;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.UUID;
import java.util.stream.IntStream;

/** A random index over values that are numbers, with its order worked out apart from any encoding. */
record Shape(String name, List<Column.Type> types, int descending, boolean isUnique, boolean isSparse, int version) {
    private static final Map<Column.Type, List<Object>> EDGES = Map.of(
            Column.Type.INT64,
            List.of(Long.MIN_VALUE, -1L, 0L, 1L, 256L, Long.MAX_VALUE),
            Column.Type.INSTANT,
            List.of(Instant.MIN, Instant.EPOCH.minusNanos(1), Instant.EPOCH, Instant.EPOCH.plusNanos(1), Instant.MAX),
            Column.Type.TEXT,
            List.of("", "\0", "\0\0", "\1", "\2", "a", "a\0", "a\1", "ab", "\uFFFF", "\uD83D\uDE00"),
            Column.Type.BYTES,
            List.of(
                    bytes(),
                    bytes(0),
                    bytes(0, 0),
                    bytes(1),
                    bytes(1, 2),
                    bytes(2),
                    bytes(254),
                    bytes(255),
                    bytes(255, 255)),
            Column.Type.UUID,
            List.of(new UUID(0, 0), new UUID(0, -1), new UUID(1, 0), new UUID(-1, 0), new UUID(-1, -1)));

    /** Few enough that rows clash, and enough that most do not. */
    private static final int UNIQUE_NUMBERS = 1000;

    private static byte[] bytes(int... values) {
        byte[] bytes = new byte[values.length];
        IntStream.range(0, values.length).forEach(i -> bytes[i] = (byte) values[i]);
        return bytes;
    }

    static Shape random(String name, SplittableRandom random) {
        boolean isUnique = random.nextInt(3) == 0;
        int width = 1 + random.nextInt(3);
        List<Column.Type> types = IntStream.range(0, width)
                .mapToObj(i -> isUnique && i == width - 1
                        ? Column.Type.INT64
                        : List.of(Column.Type.values()).get(random.nextInt(5)))
                .toList();
        return new Shape(name, types, random.nextInt(1 << width), isUnique, random.nextBoolean(), random.nextInt(3));
    }

    Shape withVersion(int other) {
        return new Shape(name, types, descending, isUnique, isSparse, other);
    }

    SecondaryIndex<Long> definition() {
        Column[] columns = IntStream.range(0, types.size())
                .mapToObj(i -> new Column("c" + i, types.get(i)))
                .toArray(Column[]::new);
        SecondaryIndex<Long> index = SecondaryIndex.<Long>of(name, this::keyOf, columns)
                .version(2 * version + (isSparse ? 1 : 0))
                .descending(IntStream.range(0, types.size())
                        .filter(this::descends)
                        .mapToObj(i -> "c" + i)
                        .toArray(String[]::new));
        return isUnique ? index.unique() : index;
    }

    private boolean descends(int column) {
        return (descending & (1 << column)) != 0;
    }

    Key keyOf(long value) {
        SplittableRandom random = new SplittableRandom(31 * value + version);
        if (random.nextInt(4) == 0 && isSparse) {
            return null;
        }
        Object[] parts = types.stream()
                .map(type -> EDGES.get(type).get(random.nextInt(EDGES.get(type).size())))
                .toArray();
        if (isUnique) {
            parts[parts.length - 1] = random.nextLong(UNIQUE_NUMBERS);
        }
        return Key.of(parts);
    }

    /** Compares as many parts as both have. */
    int compare(Key a, Key b) {
        for (int i = 0; i < Math.min(a.size(), b.size()); i++) {
            int order = compareParts(a.get(i), b.get(i));
            if (order != 0) {
                return descends(i) ? -order : order;
            }
        }
        return 0;
    }

    private static int compareParts(Object a, Object b) {
        if (a instanceof Long number) {
            return number.compareTo((Long) b);
        } else if (a instanceof Instant time) {
            return time.compareTo((Instant) b);
        } else if (a instanceof byte[] bytes) {
            return Arrays.compareUnsigned(bytes, (byte[]) b);
        }
        return Arrays.compare(
                a.toString().codePoints().toArray(), b.toString().codePoints().toArray());
    }

    /** What the index must list, given the table's rows. */
    List<Map.Entry<Long, Long>> sort(List<Map.Entry<Long, Long>> rows) {
        record Keyed(Key key, Map.Entry<Long, Long> row) {}
        return rows.stream()
                .map(row -> new Keyed(keyOf(row.getValue()), row))
                .filter(keyed -> keyed.key != null)
                .sorted(Comparator.comparing(Keyed::key, this::compare).thenComparing(keyed -> keyed.row.getKey()))
                .map(Keyed::row)
                .toList();
    }
}
