package dev.tidemark;

import static dev.tidemark.TestStores.loadTimers;
import static dev.tidemark.TestStores.valueFor;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A cursor beside its own transaction's writes. The random histories also compare one with a model. */
class TransactionCursorTest extends WithStore {
    @Test
    void eachStepSeesTheWritesSoFar() {
        loadTimers(store, 0, 6);
        List<Long> seen = new ArrayList<>();
        store.write(tx -> {
            Index timers = tx.index("timers");
            Cursor cursor = tx.cursor("timers", Range.all());
            timers.delete(Key.of(0, 0));
            while (cursor.next()) {
                seen.add(cursor.valueLong(0));
                if (cursor.keyLong(0) == 2) {
                    timers.put(Key.of(1, 5), valueFor(15));
                    timers.put(Key.of(2, 2), valueFor(22));
                    timers.delete(Key.of(3, 3));
                    timers.put(Key.of(4, 4), valueFor(44));
                    timers.put(Key.of(9, 9), valueFor(99));
                }
            }
        });
        assertThat(seen).containsExactly(1L, 2L, 44L, 5L, 99L);
    }

    @Test
    void anIdBoundVisitsEachRowOnceThoughItMovesAhead() {
        Index after = loadTimers(store, 0, 5000);
        store.write(tx -> {
            Index timers = tx.index("timers");
            Cursor cursor = tx.cursor("timers", Range.all().idAtMost(timers.lastId()));
            while (cursor.next()) {
                timers.put(Key.of(cursor.keyLong(0) + 100, -1), cursor.row().value());
                timers.delete(cursor.key());
            }
        });
        assertThat(after.stream(Range.all()))
                .hasSize(5000)
                .allMatch(row -> Arrays.equals(row.value(), valueFor(row.key().getLong(0) - 100)));
    }

    /** In the leaf, in pieces and in overflow pages. */
    @ParameterizedTest
    @ValueSource(ints = {8, 2500, 100_000})
    void aValueOutlastsOtherWritesButNotItsOwnRow(int length) {
        store.write(tx -> {
            Index rows = tx.index("rows", Column.int64("n"));
            rows.put(Key.of(0), filled(length, 1));
            long id = rows.put(Key.of(1), filled(length, 2));
            Cursor cursor = tx.cursor("rows", Range.all().reversed());
            assertThat(cursor.next()).isTrue();
            assertThat(cursor.row().value()).isEqualTo(filled(length, 2));

            rows.delete(Key.of(0));
            for (int n = -50; n < 0; n++) {
                rows.put(Key.of(n), filled(length, 3));
            }
            ByteBuffer copy = ByteBuffer.allocate(cursor.valueLength());
            cursor.copyValue(copy);
            assertThat(copy.array()).isEqualTo(filled(length, 2));

            rows.put(Key.of(1), filled(length, 4));
            assertThat(List.of(cursor.keyLong(0), cursor.id())).containsExactly(1L, id);
            List<Runnable> reads = List.of(
                    cursor::row,
                    cursor::valueLength,
                    () -> cursor.valueLong(0),
                    () -> cursor.copyValue(0, new byte[1], 0, 1));
            reads.forEach(read ->
                    assertThatIllegalStateException().isThrownBy(read::run).withMessageContaining("rewritten"));

            assertThat(cursor.next()).isTrue();
            assertThat(cursor.row()).isEqualTo(rows.get(Key.of(-1)).orElseThrow());
        });
    }

    private static byte[] filled(int length, int value) {
        byte[] bytes = new byte[length];
        Arrays.fill(bytes, (byte) value);
        return bytes;
    }

    @Test
    void itEndsWithItsTransactionOrItsIndex() {
        loadTimers(store, 0, 10);
        Cursor escaped = store.compute(tx -> onFirstRow(tx));
        assertEnded(escaped, "has ended");

        Cursor rolledBack;
        try (OpenTransaction tx = store.begin()) {
            rolledBack = onFirstRow(tx);
            Cursor closed = onFirstRow(tx);
            closed.close();
            assertThatIllegalStateException().isThrownBy(closed::next).withMessageContaining("closed");
        }
        assertEnded(rolledBack, "has ended");

        store.write(tx -> {
            Cursor cursor = onFirstRow(tx);
            tx.dropIndex("timers");
            tx.index("timers", Column.int64("time"), Column.int64("taskId")).put(Key.of(1, 1), EMPTY);
            assertEnded(cursor, "timers");
        });
    }

    private static Cursor onFirstRow(Transaction tx) {
        Cursor cursor = tx.cursor("timers", Range.all());
        assertThat(cursor.next()).isTrue();
        return cursor;
    }

    private static void assertEnded(Cursor cursor, String why) {
        assertThatIllegalStateException().isThrownBy(cursor::row).withMessageContaining(why);
        assertThatIllegalStateException().isThrownBy(cursor::next).withMessageContaining(why);
    }

    @Test
    void anOpenTransactionsCursorSeesWhatAnotherThreadWritesInIt() {
        loadTimers(store, 0, 10);
        try (OpenTransaction tx = store.begin()) {
            Cursor cursor = onFirstRow(tx);
            CompletableFuture.runAsync(() -> tx.index("timers").delete(Key.of(1, 1)))
                    .join();
            assertThat(CompletableFuture.supplyAsync(cursor::next).join()).isTrue();
            assertThat(cursor.valueLong(0)).isEqualTo(2);
        }
    }
}
