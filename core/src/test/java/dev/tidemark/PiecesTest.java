package dev.tidemark;

import static dev.tidemark.TestStores.timers;
import static org.assertj.core.api.Assertions.assertThat;

import java.lang.management.ManagementFactory;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Values that are cut into pieces. Each test ends with a verification, which finds a piece too many or too few. */
class PiecesTest extends WithStore {
    private static byte[] value(int length, long seed) {
        byte[] value = new byte[length];
        new SplittableRandom(seed).nextBytes(value);
        return value;
    }

    private Index load(int rows) {
        Index timers = timers(store);
        store.write(tx -> {
            for (int i = 0; i < rows; i++) {
                tx.index("timers").put(Key.of(i * 7 % rows, 0), value(2100 + 13 * (i * 7 % rows), i * 7 % rows));
            }
        });
        return timers;
    }

    private static void assertWhole(Index timers, long rows) {
        assertThat(timers.stream(Range.all()).toList()).hasSize((int) rows).allMatch(row -> {
            int number = (int) row.key().getLong(0);
            return Arrays.equals(row.value(), value(2100 + 13 * number, number));
        });
    }

    @Test
    void aValueCanGoFromAnyFormToAnyOther() {
        Index timers = load(20);
        int[] lengths = {0, 4, 2000, 2001, 3399, 3400, 4081, 16_999, 17_000, 70_000};
        for (int before : lengths) {
            for (int after : lengths) {
                timers.put(Key.of(10, 1), value(before, 1));
                timers.put(Key.of(10, 1), value(after, 2));
                assertThat(timers.get(Key.of(10, 1)).orElseThrow().value()).isEqualTo(value(after, 2));
            }
            store.verify();
        }
        timers.delete(Key.of(10, 1));
        assertWhole(timers, 20);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 127, 128, 129, Key.MAX_BYTES})
    void keysOfAnyLengthThatDifferOnlyAtTheirEndKeepTheirOwnValues(int keyBytes) {
        Index blobs = store.index("blobs", Column.text("name"));
        List<Key> keys = Stream.of("", "\1", "\2", "k", "kk")
                .map(end -> Key.of("k".repeat(keyBytes - 1 - Math.min(2, keyBytes - 1)) + end))
                .toList();
        keys.forEach(key -> blobs.put(key, value(4500, key.hashCode())));
        blobs.delete(keys.get(0));
        blobs.deleteRange(Range.all().after(keys.get(3)));
        assertThat(blobs.stream(Range.all()))
                .hasSize(3)
                .allMatch(
                        row -> Arrays.equals(row.value(), value(4500, row.key().hashCode())));
    }

    @Test
    void aCursorReadsAnyPartWithoutAllocating() {
        load(300);
        com.sun.management.ThreadMXBean threads = (com.sun.management.ThreadMXBean) ManagementFactory.getThreadMXBean();
        try (Snapshot snapshot = store.snapshot();
                Cursor cursor = snapshot.cursor("timers", Range.all())) {
            byte[] part = new byte[700];
            for (int row = 0; row < 100 && cursor.next(); row++) {
                ByteBuffer value = ByteBuffer.wrap(value(2100 + 13 * row, row));
                for (int offset = value.capacity() - part.length; offset >= 0; offset -= 233) {
                    cursor.copyValue(offset, part, 0, part.length);
                    assertThat(ByteBuffer.wrap(part)).isEqualTo(value.slice(offset, part.length));
                    assertThat(cursor.valueLong(offset)).isEqualTo(value.getLong(offset));
                }
            }
            long before = threads.getCurrentThreadAllocatedBytes();
            while (cursor.next()) {
                cursor.copyValue(cursor.valueLength() - part.length, part, 0, part.length);
            }
            assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(1000);
        }
    }

    @Test
    void deletesByKeyIdAndLimitTakeExactlyTheirRowsPieces() {
        Index timers = load(400);
        try (Snapshot before = store.snapshot()) {
            long deleted = timers.deleteRange(Range.all().from(Key.of(50)).idAtMost(200))
                            .deleted()
                    + timers.deleteRange(Range.all().reversed(), 33).deleted()
                    + timers.deleteRange(timers.page(Range.all(), 10).covered()).deleted();
            assertWhole(timers, 400 - deleted);
            assertThat(before.index("timers").stream(Range.all())).hasSize(400);
        }
        store.verify();
        timers.deleteRange(Range.all());
        assertThat(store.stats().usedBytes()).isLessThan(50_000);
    }

    @Test
    void piecesFollowARenameABackupACompactionAndADrop(@TempDir Path backup) {
        load(200);
        store.write(tx -> tx.renameIndex("timers", "renamed"));
        reopen();
        store.backup(backup);
        store.compact();
        assertWhole(store.index("renamed"), 200);
        try (Store copy = Store.open(backup)) {
            assertWhole(copy.index("renamed"), 200);
        }
        store.dropIndex("renamed");
        assertThat(store.stats().usedBytes()).isLessThan(50_000);
    }
}
