package dev.tidemark.concurrency;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.tidemark.Cursor;
import dev.tidemark.Durability;
import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.Options;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.Snapshot;
import dev.tidemark.Store;
import dev.tidemark.TestStores;
import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Readers beside two writers that append, fold and flush, with the default options' sizes and threads. */
class ScatteredWritersRaceTest {
    private static final int ROWS = 100_000;

    /** Each commit moves rows to other places, so a torn read would find too many or too few. */
    @ParameterizedTest
    @EnumSource
    void everyReadSeesAWholeCommit(Durability durability, @TempDir Path directory) {
        try (Store store = Store.open(directory, Options.defaults().withDurability(durability))) {
            Index timers = TestStores.loadTimers(store, 0, ROWS);
            long flushes = store.stats().flushes();
            AtomicInteger writers = new AtomicInteger(2);
            try (Race race = new Race()) {
                for (int writer = 0; writer < 2; writer++) {
                    SplittableRandom random = new SplittableRandom(writer);
                    race.start(() -> {
                        try {
                            IntStream.range(0, 150)
                                    .forEach(commit -> store.write(tx -> move(tx.index("timers"), random)));
                        } finally {
                            writers.decrementAndGet();
                        }
                    });
                }
                race.start(() -> {
                    while (writers.get() > 0) {
                        assertThat(timers.count(Range.all())).isEqualTo(ROWS);
                        assertThat(sumOfTasks(store)).isEqualTo(ROWS * (ROWS - 1L) / 2);
                    }
                });
            }
            assertThat(store.verify().rows()).isEqualTo(ROWS);
            assertThat(store.stats().flushes()).isGreaterThan(flushes + 1);
        }
    }

    private static void move(Index timers, SplittableRandom random) {
        for (int i = 0; i < 100; i++) {
            for (Row row : timers.page(Range.all().from(Key.of(random.nextInt(ROWS))), 1)
                    .rows()) {
                timers.delete(row.key());
                timers.put(Key.of(random.nextInt(ROWS), row.key().getLong(1)), row.value());
            }
        }
    }

    private static long sumOfTasks(Store store) {
        try (Snapshot snapshot = store.snapshot();
                Cursor cursor = snapshot.cursor("timers", Range.all())) {
            long sum = 0;
            while (cursor.next()) {
                assertEquals(cursor.keyLong(1), cursor.valueLong(0));
                sum += cursor.keyLong(1);
            }
            return sum;
        }
    }
}
