package dev.tidemark.space;

import static dev.tidemark.TestStores.BUFFERED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.Store;
import dev.tidemark.TestStores;
import dev.tidemark.internal.file.local.LocalDisk;
import dev.tidemark.sim.SeededBackground;
import java.nio.file.Path;
import java.util.SplittableRandom;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Rows that arrive one to a commit leave their leaves about as full as release 0.2.0 did. */
class DensityTest {
    private static final int ROWS = 60_000;

    /** With no tenants, keys are random. The last figure is 0.2.0's bytes for a row. */
    @ParameterizedTest(name = "{0} tenants, values of {1} bytes")
    @CsvSource({
        "1, 32, 45.1",
        "10, 32, 47.4",
        "100, 32, 55.2",
        "1000, 32, 67.0",
        "0, 32, 75.2",
        "1, 300, 346.7",
        "100, 300, 385.4",
        "0, 300, 402.8"
    })
    void leavesAreFull(int tenants, int valueBytes, double bytesPerRow, @TempDir Path directory) {
        SeededBackground background = new SeededBackground(1);
        SplittableRandom random = new SplittableRandom(1);
        try (Store store = TestStores.open(new LocalDisk(directory), BUFFERED, TestStores.standard(background))) {
            Index timers = TestStores.timers(store);
            for (int row = 0; row < ROWS; row++) {
                timers.put(
                        Key.of(tenants == 0 ? random.nextLong() : random.nextInt(tenants), row), new byte[valueBytes]);
                background.step();
            }
            background.idle();
            assertThat((double) store.stats().usedBytes() / ROWS).isLessThan(bytesPerRow * 1.05);
        }
    }
}
