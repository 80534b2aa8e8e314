package dev.tidemark.work;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.Column;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Stats;
import dev.tidemark.Store;
import dev.tidemark.TestStores;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a store, and verifies it afterwards. */
@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
abstract class StoreTestBase {
    static final byte[] EMPTY = new byte[0];

    @TempDir
    Path dir;

    Store store;

    @BeforeEach
    void openStore() {
        store = TestStores.openPaused(dir, TestStores.BUFFERED);
    }

    @AfterEach
    void verifyAndCloseStore() {
        store.verify();
        store.close();
    }

    void restart() {
        store.close();
        openStore();
    }

    /** Puts the numbers in an index of one column, which it creates if need be. */
    void put(String index, List<Long> numbers) {
        store.write(tx -> {
            tx.index(index, Column.int64("n"));
            numbers.forEach(n -> tx.index(index).put(Key.of(n), EMPTY));
        });
    }

    void put(String index, long number) {
        put(index, List.of(number));
    }

    List<Long> contents(String index) {
        return store.index(index).stream(Range.all())
                .map(row -> row.key().getLong(0))
                .toList();
    }

    static List<Long> numbers(long from, long to) {
        return LongStream.range(from, to).boxed().toList();
    }

    static List<Key> keys(long... numbers) {
        return LongStream.of(numbers).mapToObj(Key::of).toList();
    }

    static long bytesWritten(Store store) {
        Stats stats = store.stats();
        return stats.logBytesWritten() + stats.pagesWritten() * 4096;
    }

    void assertWritesNothing(Runnable action) {
        long before = bytesWritten(store);
        action.run();
        assertThat(bytesWritten(store) - before).as("bytes written").isZero();
    }

    void assertRefused(Class<? extends Throwable> type, String cause, ThrowingCallable misuse) {
        assertWritesNothing(() -> assertThatThrownBy(misuse).isInstanceOf(type).hasMessageContaining(cause));
    }

    static void await(CountDownLatch latch) throws InterruptedException {
        assertThat(latch.await(60, TimeUnit.SECONDS))
                .as("the other thread got there")
                .isTrue();
    }
}
