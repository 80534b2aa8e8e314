package dev.tidemark.damage;

import static dev.tidemark.damage.Specimen.BLOCK_BYTES;
import static dev.tidemark.internal.store.StoreDirectory.DATA;
import static dev.tidemark.internal.store.StoreDirectory.LOG;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.Column;
import dev.tidemark.CorruptStoreException;
import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.SalvageReport;
import dev.tidemark.SalvageReport.Kind;
import dev.tidemark.SalvageReport.Loss;
import dev.tidemark.Snapshot;
import dev.tidemark.Store;
import dev.tidemark.TestStores;
import dev.tidemark.TidemarkException;
import dev.tidemark.crash.Contents;
import dev.tidemark.damage.DamageRun.Outcome;
import dev.tidemark.internal.file.Disk;
import dev.tidemark.sim.SimulatedDisk;
import dev.tidemark.space.StoreFiles;
import java.io.IOException;
import java.io.InputStream;
import java.io.RandomAccessFile;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collections;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class SalvageTest {
    private static final int KIND = 4083;
    private static final int GENERATION = 4084;
    private static final int COUNT = 4068;
    private static final int STRIDE = 4071;
    private static final int HEAD_BASE = 4075;
    private static final int LEAF = 1;
    private static final int VALUE = 0xF0;
    private static final int MANIFEST = 0xF2;

    @TempDir
    Path original;

    @TempDir
    Path copy;

    @Test
    void oneZeroedLeafCostsOnlyItsRows() throws IOException {
        load(100_000);
        int page = pagesOfKind(LEAF).get(500);
        ByteBuffer leaf = ByteBuffer.wrap(zero(DATA, page));
        long first = leaf.getLong(HEAD_BASE) ^ Long.MIN_VALUE;
        int count = leaf.get(COUNT) & 0xFF;
        Map<Path, ByteBuffer> before = Salvaged.filesIn(original);

        SalvageReport report = Store.salvage(original, copy);

        assertThat(Salvaged.filesIn(original)).isEqualTo(before);
        assertThat(report.rows()).isEqualTo(100_000 - count);
        assertThat(report.losses()).singleElement().satisfies(loss -> {
            assertThat(loss.kind()).isEqualTo(Kind.MISSING_ROWS);
            assertThat(loss.index()).contains("timers");
            assertThat(loss.rows()).hasValue(count);
            assertThat(loss.after()).contains(Key.of(first - 1, first - 1));
            assertThat(loss.before()).contains(Key.of(first + count, first + count));
            assertThat(loss.cause()).contains(DATA, "page " + page);
        });
        try (Store store = Store.open(copy)) {
            long[] next = {0};
            store.index("timers").stream(Range.all()).forEach(row -> {
                long number = next[0] == first ? first + count : next[0];
                next[0] = number + 1;
                assertThat(row.key().equals(Key.of(number, number))
                                && row.id() == number + 1
                                && ByteBuffer.wrap(row.value()).equals(ByteBuffer.wrap(TestStores.valueFor(number))))
                        .isTrue();
            });
            assertThat(next[0]).isEqualTo(100_000);
            assertThat(store.index("timers").put(Key.of(-1, -1), new byte[0])).isGreaterThan(1L << 40);
        }
    }

    @Test
    void theLeavesBelowALostInnerPageAreFound() throws IOException {
        load(20_000);
        byte[] whole = Files.readAllBytes(StoreFiles.dataIn(original));
        ByteBuffer file = ByteBuffer.wrap(whole);
        int root = Collections.max(
                pagesOfKind(LEAF + 2), Comparator.comparing(page -> file.getLong(page * BLOCK_BYTES + GENERATION)));
        int firstChild = file.getInt(root * BLOCK_BYTES);
        zero(DATA, firstChild);
        assertThat(Store.salvage(original, copy.resolve("inner"))).isEqualTo(new SalvageReport(20_000, List.of()));

        Files.write(StoreFiles.dataIn(original), whole);
        zero(DATA, root);
        SalvageReport withoutRoot = Store.salvage(original, copy.resolve("root"));
        assertThat(withoutRoot.rows()).isEqualTo(20_000);
        assertThat(withoutRoot.losses()).extracting(Loss::kind).containsExactly(Kind.MISSING_ROWS, Kind.DOUBTFUL_ROWS);
    }

    @Test
    void aLostLargeValueCostsOneRow() throws IOException {
        try (Store store = Store.open(original)) {
            Index timers = TestStores.loadTimers(store, 0, 10);
            timers.put(Key.of(5, 5), new byte[100_000]);
        }
        zero(DATA, pagesOfKind(VALUE).get(3));
        SalvageReport report = Store.salvage(original, copy);
        assertThat(report.rows()).isEqualTo(9);
        assertThat(report.losses()).singleElement().satisfies(loss -> {
            assertThat(loss.rows()).hasValue(1);
            assertThat(loss.range().contains(Key.of(5, 5), 11)).isTrue();
        });
    }

    @Test
    void aLostLeafOfPiecesCostsTheRowsThatItHadPartsOf() throws IOException {
        try (Store store = Store.open(original)) {
            Index timers = TestStores.timers(store);
            store.write(tx ->
                    IntStream.range(0, 60).forEach(row -> tx.index("timers").put(Key.of(row, row), new byte[2500])));
            assertThat(timers.count(Range.all())).isEqualTo(60);
        }
        zero(DATA, pagesOfKind(LEAF).get(20));
        SalvageReport report = Store.salvage(original, copy);
        assertThat(report.rows()).isBetween(57L, 58L);
        assertThat(report.losses())
                .allMatch(
                        loss -> loss.kind() == Kind.MISSING_ROWS && loss.cause().contains(" page "));
        assertThat(report.losses().stream()
                        .mapToLong(loss -> loss.rows().orElseThrow())
                        .sum())
                .isEqualTo(60 - report.rows());
    }

    /** The last has a buffer, and commits in both logs. */
    @ParameterizedTest
    @ValueSource(strings = {"format-1", "format-1-workflows/closed", "format-2", "format-2-flush"})
    void aSavedStoreIsSalvagedWhole(String saved) throws IOException {
        Contents truth = restore(saved);
        Salvaged salvaged = Salvaged.from(original);
        assertThat(salvaged.report().losses()).isEmpty();
        // A backfill of an earlier release gains this index, as it does when it next runs.
        Map<String, Map<Key, Contents.Cell>> indexes =
                new TreeMap<>(salvaged.copy().indexes());
        indexes.entrySet()
                .removeIf(index -> index.getKey().startsWith("tidemark.backfill.started/")
                        && index.getValue().isEmpty());
        assertThat(new Contents(
                        indexes, salvaged.copy().watermarks(), salvaged.copy().isGuarded()))
                .isEqualTo(truth);
    }

    /** Loses each leaf of the hidden tree, whose rows have no values, and some of the others. */
    @Test
    void noLostLeafBringsARowBackUnannounced() throws IOException {
        Contents truth = restore("format-2-flush");
        byte[] whole = Files.readAllBytes(StoreFiles.dataIn(original));
        Set<Outcome> outcomes = EnumSet.noneOf(Outcome.class);
        for (int page : pagesOfKind(LEAF)) {
            boolean hasNoValues = ByteBuffer.wrap(whole).getShort(page * BLOCK_BYTES + STRIDE) <= 3 * Long.BYTES;
            if (hasNoValues || page % 8 == 0) {
                zero(DATA, page);
                outcomes.add(Salvaged.from(original).checkAgainst(truth));
                Files.write(StoreFiles.dataIn(original), whole);
            }
        }
        assertThat(outcomes).contains(Outcome.SALVAGED_IN_PART, Outcome.SALVAGED_WITH_OLD_ROWS);
    }

    @Test
    void theCommitsAfterAGapAreKept(@TempDir Path live) throws IOException {
        try (Store store = Store.open(live)) {
            Index timers = TestStores.loadTimers(store, 0, 2);
            store.write(tx -> {
                tx.index("timers").delete(Key.of(0, 0));
                tx.index("timers").put(Key.of(2, 2), new byte[1900]);
                tx.index("lost", Column.text("name"))
                        .put(Key.of("a"), "x".repeat(9000).getBytes(UTF_8));
            });
            timers.put(Key.of(3, 3), new byte[0]);
            store.index("lost").put(Key.of("b"), new byte[0]);
            StoreFiles.copyAsIfKilled(live, original);
        }
        zero(LOG, 2);

        SalvageReport report = Store.salvage(original, copy);

        assertThat(report.losses())
                .extracting(Loss::kind)
                .containsExactly(Kind.MISSING_COMMITS, Kind.DOUBTFUL_ROWS, Kind.MISSING_INDEX);
        assertThat(report.losses().get(0).range()).isEqualTo(Range.all().idAtMost(4));
        assertThat(report.losses().get(0).cause()).contains(LOG, "ids above 2");
        assertThat(report.losses().get(2).index()).contains("lost");
        try (Store store = Store.open(copy)) {
            Index timers = store.index("timers");
            assertThat(TestStores.times(timers.page(Range.all(), 10))).containsExactly(0L, 1L, 3L);
            timers.deleteRange(report.losses().get(1).range());
            assertThat(TestStores.times(timers.page(Range.all(), 10))).containsExactly(3L);
        }
    }

    /** The delete's bound is longer than the keys that the copy has, and lies between a row and its pieces. */
    @Test
    void aDeleteForOtherColumnsLeavesEachValueWholeOrGone(@TempDir Path live) throws IOException {
        byte[] value = "v".repeat(2500).getBytes(UTF_8);
        try (Store store = Store.open(live)) {
            store.index("rows", Column.int64("n")).put(Key.of(5), value);
            store.write(tx -> {
                tx.dropIndex("rows");
                tx.index("rows", Column.int64("n"), Column.int64("m"))
                        .put(Key.of(6, 0), "x".repeat(12_000).getBytes(UTF_8));
            });
            store.index("rows").deleteRange(Range.all().from(Key.of(5, Long.MIN_VALUE)));
            StoreFiles.copyAsIfKilled(live, original);
        }
        zero(LOG, 2);

        Store.salvage(original, copy);

        try (Store store = Store.open(copy)) {
            assertThat(store.index("rows").get(Key.of(5)).orElseThrow().value()).isEqualTo(value);
        }
    }

    @Test
    void withoutHeadersOrItsManifestItStartsFromTheNewestManifestLeft() throws IOException {
        load(1000);
        try (Store store = Store.open(original)) {
            TestStores.timers(store).delete(Key.of(7, 7));
        }
        byte[] whole = Files.readAllBytes(StoreFiles.dataIn(original));
        zero(DATA, 0);
        zero(DATA, 1);
        SalvageReport withoutHeaders = Store.salvage(original, copy.resolve("headers"));
        Files.write(StoreFiles.dataIn(original), whole);
        zero(DATA, ByteBuffer.wrap(whole).getInt(48));
        assertThat(pagesOfKind(MANIFEST)).isNotEmpty();
        SalvageReport withoutManifest = Store.salvage(original, copy.resolve("manifest"));

        assertThat(List.of(withoutHeaders.rows(), withoutManifest.rows())).containsExactly(999L, 1000L);
        assertThat(List.of(withoutHeaders, withoutManifest))
                .allSatisfy(report -> assertThat(report.losses())
                        .extracting(Loss::kind)
                        .containsExactly(Kind.MISSING_COMMITS, Kind.DOUBTFUL_ROWS));
    }

    @Test
    void aBackupWhoseManifestIsLostLosesNoRow() throws IOException {
        try (Store store = Store.inMemory()) {
            TestStores.loadTimers(store, 0, 1000);
            store.backup(original);
        }
        zero(
                DATA,
                ByteBuffer.wrap(Files.readAllBytes(StoreFiles.dataIn(original))).getInt(48));

        assertThat(Store.salvage(original, copy).rows()).isEqualTo(1000);
    }

    @Test
    void aSalvagedCopyWithManyFreePagesWhoseManifestIsLostLosesNoRow() throws IOException {
        try (Store store = Store.open(copy.resolve("open"))) {
            TestStores.loadTimers(store, 0, 60_000).deleteRange(Range.all().from(Key.of(10_000)));
            StoreFiles.copyAsIfKilled(copy.resolve("open"), copy.resolve("killed"));
        }
        Store.salvage(copy.resolve("killed"), original);
        zero(
                DATA,
                ByteBuffer.wrap(Files.readAllBytes(StoreFiles.dataIn(original))).getInt(48));

        assertThat(Store.salvage(original, copy.resolve("again")).rows()).isEqualTo(10_000);
    }

    @Test
    void aBlockThatTheDiskCannotReadCostsOnlyItsRows() throws IOException {
        load(1000);
        long bad = (long) pagesOfKind(LEAF).get(3) * BLOCK_BYTES;
        Disk failing = WatchedReads.of(original, position -> {
            if (position == bad || position == 0) {
                throw new TidemarkException("Input/output error");
            }
        });
        SalvageReport report = TestStores.salvage(failing, new SimulatedDisk(0));
        assertThat(report.losses())
                .singleElement()
                .satisfies(loss -> assertThat(loss.rows()).hasValue(1000 - report.rows()));
    }

    @Test
    void damageNamesItsIndexAndPointsToSalvage() throws IOException {
        load(1000);
        zero(DATA, pagesOfKind(LEAF).get(0));
        try (Store store = Store.open(original);
                Snapshot snapshot = store.snapshot()) {
            Index timers = store.index("timers");
            List<ThrowingCallable> calls = List.of(
                    () -> timers.get(Key.of(0, 0)),
                    () -> snapshot.index("timers").get(Key.of(0, 0)),
                    () -> snapshot.cursor("timers", Range.all()).next(),
                    () -> store.write(tx -> tx.index("timers").get(Key.of(0, 0))),
                    () -> timers.put(Key.of(0, 0), new byte[0]),
                    () -> timers.deleteRange(Range.all().before(Key.of(3))),
                    () -> store.backup(copy),
                    store::verify);
            for (ThrowingCallable call : calls) {
                assertThatThrownBy(call)
                        .hasMessageContainingAll("index 'timers'", "tidemark salvage")
                        .isInstanceOfSatisfying(
                                CorruptStoreException.class,
                                damage -> assertThat(damage.index()).contains("timers"));
            }
        }
    }

    private void load(int rows) {
        try (Store store = Store.open(original)) {
            TestStores.loadTimers(store, 0, rows);
            store.compact();
        }
    }

    /** Makes a saved store the original, and returns what opening it shows. */
    private Contents restore(String saved) throws IOException {
        for (String name : StoreFiles.NAMES) {
            try (InputStream in = getClass().getResourceAsStream("/stores/" + saved + "/" + name)) {
                if (in != null) {
                    Files.copy(in, original.resolve(name));
                    Files.copy(original.resolve(name), copy.resolve(name));
                }
            }
        }
        try (Store store = Store.open(copy)) {
            return Contents.of(store);
        }
    }

    private List<Integer> pagesOfKind(int kind) throws IOException {
        byte[] data = Files.readAllBytes(StoreFiles.dataIn(original));
        return IntStream.range(2, data.length / BLOCK_BYTES)
                .filter(page -> data[page * BLOCK_BYTES + KIND] == (byte) kind)
                .boxed()
                .toList();
    }

    /** Returns what the page held. */
    private byte[] zero(String name, int page) throws IOException {
        try (RandomAccessFile file = new RandomAccessFile(
                (name.equals(DATA) ? StoreFiles.dataIn(original) : original.resolve(name)).toFile(), "rw")) {
            byte[] held = new byte[BLOCK_BYTES];
            file.seek((long) page * BLOCK_BYTES);
            file.readFully(held);
            file.seek((long) page * BLOCK_BYTES);
            file.write(new byte[BLOCK_BYTES]);
            return held;
        }
    }
}
