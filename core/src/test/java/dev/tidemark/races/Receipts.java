package dev.tidemark.races;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.tidemark.Column;
import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Transaction;
import java.util.Set;
import java.util.TreeSet;

/** A row for each time that a handler's writes were committed, beside the turns whose writes should have been. */
final class Receipts {
    private static final String NAME = "receipts";

    private final Index index;
    private final Set<Long> expected = new TreeSet<>();

    Receipts(World world) {
        index = world.store.index(NAME, Column.int64("turn"), Column.int64("copy"));
    }

    static void write(Transaction tx, long turn) {
        long copies = tx.index(NAME).count(Range.all().prefix(Key.of(turn)));
        tx.index(NAME).put(Key.of(turn, copies), new byte[0]);
    }

    void expect(long turn) {
        expected.add(turn);
    }

    void compare() {
        assertEquals(
                expected.stream().toList(),
                index.stream(Range.all()).map(row -> row.key().getLong(0)).toList(),
                "The turns whose writes were committed");
    }
}
