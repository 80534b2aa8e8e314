package dev.tidemark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.internal.file.DiskFile;
import dev.tidemark.internal.store.Tuning;
import dev.tidemark.sim.SimulatedDisk;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.IntStream;
import java.util.zip.GZIPInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class TreeShapeTest {
    @TempDir
    Path directory;

    private static Index longKeys(Store store) {
        return store.index("long", Column.text("prefix"), Column.int64("number"));
    }

    private static Key key(int length, long number) {
        return Key.of("x".repeat(length), number);
    }

    private static void assertShallow(Store store, long rows) {
        assertThat(longKeys(store).count(Range.all())).isEqualTo(rows);
        assertThat(store.verify().rows()).isEqualTo(rows);
        long depth = TestStores.pagesReadBy(store, () -> longKeys(store).get(key(0, 0)));
        assertThat(depth).isLessThanOrEqualTo(3 + Long.SIZE - Long.numberOfLeadingZeros(rows));
    }

    @ParameterizedTest
    @ValueSource(ints = {950, 968, 991, 1015})
    void descendingLongKeysAllSurvive(int length) throws IOException {
        try (Store store = Store.open(directory, TestStores.BUFFERED)) {
            for (int i = 1; i <= 1000; i++) {
                longKeys(store).put(key(length, -i), new byte[8]);
            }
        }
        try (Store store = Store.open(directory)) {
            assertShallow(store, 1000);
        }
        assertThat(Files.size(directory.resolve("tidemark.data"))).isLessThan(12 << 20);
    }

    /** Survivors at doubling distances from one end each keep a branch of their own. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void deletesLeaveATreeNoDeeperThanItsRowsNeed(boolean descending) {
        long sign = descending ? -1 : 1;
        try (Store store = Store.open(directory, TestStores.BUFFERED)) {
            longKeys(store);
            store.write(tx ->
                    IntStream.range(0, 8192).forEach(i -> tx.index("long").put(key(1015, sign * i), new byte[900])));
            // A value in pieces must outlive the rebuilding of its tree.
            longKeys(store).put(key(1, 0), new byte[2500]);
            long rows = 8193;
            for (int kept = 1; kept < 8192; kept *= 2) {
                Key near = key(1015, sign * kept);
                Key far = key(1015, sign * 2L * kept);
                rows -= longKeys(store)
                        .deleteRange(
                                descending
                                        ? Range.all().after(far).before(near)
                                        : Range.all().after(near).before(far))
                        .deleted();
            }
            assertShallow(store, rows);
        }
    }

    /** Release 0.1.0 put 90 descending keys of 1,000 bytes in it, which made 30 levels. */
    @Test
    void aStoreThatWasLeftDeepOpensWholeAndIsMended() throws IOException {
        try (InputStream saved = new GZIPInputStream(
                TreeShapeTest.class.getResourceAsStream("/stores/format-1-deep/tidemark.data.gz"))) {
            Files.copy(saved, directory.resolve("tidemark.data"));
        }
        SimulatedDisk full = new SimulatedDisk(1);
        try (DiskFile file = full.open("tidemark.data")) {
            file.write(0, ByteBuffer.wrap(Files.readAllBytes(directory.resolve("tidemark.data"))));
        }
        full.setFreeBytes(0);
        try (Store store = TestStores.open(full, Options.defaults(), Tuning.standard())) {
            assertThat(longKeys(store).stream(Range.all())).hasSize(90);
            assertThatThrownBy(store::verify).hasMessageContainingAll("levels for 90 rows", "compact");
            full.liftSpaceLimit();
            store.compact();
            assertShallow(store, 90);
        }
        try (Store store = Store.open(directory)) {
            assertShallow(store, 90);
        }
    }
}
