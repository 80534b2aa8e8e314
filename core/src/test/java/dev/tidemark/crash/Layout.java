package dev.tidemark.crash;

import dev.tidemark.Column;
import dev.tidemark.Key;
import dev.tidemark.model.Edges;
import java.util.Arrays;
import java.util.List;
import java.util.random.RandomGenerator;
import java.util.stream.IntStream;

/**
 * The keys of an index in a crash run: a shared prefix and then a number, so that a few long ones make a deep tree.
 * Longer keys are fewer, because every crash reads the whole store.
 */
enum Layout {
    SHORT("k", 2, 150),
    LONG("k".repeat(400), 2, 100),
    NEARLY_LONGEST("\0".repeat((Edges.KEY_BYTES - 10) / 2), 2, 40),
    LONGEST("k".repeat(Edges.KEY_BYTES - 9), 2, 40),
    /** Its definition alone is longer than a page. */
    WIDEST("k", Edges.COLUMNS, 100);

    final int keys;

    private final String prefix;
    private final int columnCount;

    Layout(String prefix, int columnCount, int keys) {
        this.prefix = prefix;
        this.columnCount = columnCount;
        this.keys = keys;
    }

    static Layout any(RandomGenerator random) {
        return List.of(values()).get(random.nextInt(values().length));
    }

    /** No two layouts have the same columns, and recovery must bring back those of one. */
    static Layout of(List<Column> columns) {
        return Arrays.stream(values())
                .filter(layout -> columns.equals(List.of(layout.columns())))
                .findFirst()
                .orElseThrow(() -> new AssertionError("No index was created with the columns " + columns));
    }

    Column[] columns() {
        String stem = this == WIDEST ? "c".repeat(Edges.NAME_BYTES - 1) : name();
        return IntStream.range(0, columnCount)
                .mapToObj(i -> new Column(stem + Integer.toHexString(i), i == 0 ? Column.Type.TEXT : Column.Type.INT64))
                .toArray(Column[]::new);
    }

    Key key(long number) {
        Object[] parts = new Object[columnCount];
        Arrays.fill(parts, number);
        parts[0] = prefix;
        return Key.of(parts);
    }
}
