package dev.tidemark.space;

import static dev.tidemark.TestStores.BUFFERED;
import static dev.tidemark.TestStores.loadTimers;
import static dev.tidemark.TestStores.pagesReadBy;
import static dev.tidemark.TestStores.pagesWrittenBy;
import static dev.tidemark.TestStores.valueFor;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Column;
import dev.tidemark.Deletion;
import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.Store;
import dev.tidemark.TestStores;
import dev.tidemark.internal.file.local.LocalDisk;
import dev.tidemark.internal.page.MemoryPool;
import dev.tidemark.sim.SeededBackground;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Scattered writes to a large index share their pages, at the standard sizes, and nothing else changes. */
class ScatteredWritesTest {
    private static final int LOADED = 200_000;
    /** The manifest of a flush, and the one leaf of a small index. */
    private static final long FEW_PAGES = 8;

    private final SeededBackground background = new SeededBackground(1);
    private final SplittableRandom random = new SplittableRandom(1);

    /** Each key's id. */
    private final TreeMap<Key, Long> model = new TreeMap<>();

    private Store store;
    private Index timers;
    private long inserted;

    @TempDir
    Path directory;

    @TempDir
    Path elsewhere;

    @BeforeEach
    void load() {
        store = TestStores.open(new LocalDisk(directory), BUFFERED, TestStores.standard(background));
        timers = loadTimers(store, 0, LOADED);
        LongStream.range(0, LOADED).forEach(row -> model.put(Key.of(row, row), row + 1));
    }

    @AfterEach
    void verify() {
        try (Store closing = store) {
            assertThat(closing.verify().rows()).isEqualTo(model.size());
        }
    }

    private void insert(Index index) {
        Key key = Key.of(random.nextInt(LOADED), - ++inserted);
        model.put(key, index.put(key, valueFor(inserted)));
    }

    /** Inserts, overwrites and deletes, a hundred to a commit. */
    private void churn(int commits) {
        for (int commit = 0; commit < commits; commit++) {
            store.write(tx -> {
                Index index = tx.index("timers");
                for (int i = 0; i < 100; i++) {
                    int row = random.nextInt(LOADED);
                    switch (i % 3) {
                        case 0 -> insert(index);
                        case 1 -> model.put(Key.of(row, row), index.put(Key.of(row, row), valueFor(-row)));
                        default ->
                            assertThat(index.delete(Key.of(row, row)))
                                    .isEqualTo(model.remove(Key.of(row, row)) != null);
                    }
                }
            });
            background.finishWork();
        }
    }

    /** Folding writes a page for each leaf that has a delta. */
    private long pagesWrittenByIdling() {
        return pagesWrittenBy(store, background::idle);
    }

    @Test
    void shortAndLongTextKeysInDeltasTakeTheirPlacesInBothDirections() {
        Index names = store.index("names", Column.text("name"));
        TreeSet<Key> keys = new TreeSet<>();
        LongFunction<Key> name = number -> Key.of(Long.toString(number, 3) + "z".repeat((int) (number % 5 * 4)));
        LongStream.range(0, LOADED).forEach(row -> keys.add(name.apply(2 * row)));
        store.write(tx -> keys.forEach(key -> tx.index("names").put(key, valueFor(0))));
        for (int i = 0; i < 5000; i++) {
            Key key = name.apply(random.nextInt(2 * LOADED));
            if (keys.add(key)) {
                names.put(key, valueFor(0));
            } else {
                assertThat(names.delete(key)).isEqualTo(keys.remove(key));
            }
        }
        assertThat(names.stream(Range.all()).map(Row::key).toList()).isEqualTo(List.copyOf(keys));
        assertThat(names.stream(Range.all().reversed()).map(Row::key).toList())
                .isEqualTo(List.copyOf(keys.descendingSet()));
        assertThat(pagesWrittenByIdling()).as("the rows were in deltas").isGreaterThan(1000);
        assertThat(names.stream(Range.all()).map(Row::key).toList()).isEqualTo(List.copyOf(keys));
        store.dropIndex("names");
    }

    @Test
    void aLookupReadsNoMorePagesForTheDeltas() {
        Runnable lookups = () -> LongStream.range(0, 100).forEach(row -> timers.get(Key.of(row * 2000, row * 2000)));
        long quiet = pagesReadBy(store, lookups);
        churn(20);
        assertThat(pagesReadBy(store, lookups)).isEqualTo(quiet);
    }

    @ParameterizedTest
    @ValueSource(ints = {1, 1000, 60_000})
    void scatteredInsertsShareTheirPagesAndKeepTheLeavesFull(int perCommit) {
        long before = store.stats().pagesWritten();
        while (inserted < 60_000) {
            store.write(tx -> {
                for (int i = 0; i < perCommit; i++) {
                    insert(tx.index("timers"));
                }
            });
            background.finishWork();
        }
        assertThat(store.stats().pagesWritten() - before).isLessThan(inserted * 2 / 5);
        background.idle();
        assertThat(store.stats().usedBytes()).isLessThan(model.size() * 64L);
    }

    /** The rows take 8 MB, and the index as much again. */
    @Test
    void aTransactionFarLargerThanMemoryFoldsAsItGoes() {
        store.close();
        MemoryPool pool = new MemoryPool(2 << 20, ByteBuffer::allocate);
        store = TestStores.open(new LocalDisk(directory), BUFFERED, TestStores.standard(background, pool));
        long pages = pagesWrittenBy(
                store,
                () -> store.write(tx -> {
                    while (inserted < 150_000) {
                        insert(tx.index("timers"));
                        assertThat(pool.takenBytes()).isLessThanOrEqualTo(3 << 20);
                    }
                }));
        assertThat(pages).isLessThan(inserted / 5);
    }

    @Test
    void countsPagesAndLimitedDeletesAreExactForAnyBounds() {
        churn(150);
        for (int trial = 0; trial < 60; trial++) {
            int from = random.nextInt(LOADED);
            Key low = Key.of(from);
            Key high = Key.of(from + random.nextInt(8000));
            Range keys = Range.all().from(low).before(high);
            long id = LOADED + random.nextLong(10_000);
            Range narrowed = List.of(keys, keys.idAtMost(id), keys.idAbove(id)).get(trial % 3);
            Range range = trial % 2 == 0 ? narrowed : narrowed.reversed();
            NavigableMap<Key, Long> within = model.subMap(low, true, high, false);
            List<Key> expected = (range.isReversed() ? within.descendingMap() : within)
                    .entrySet().stream()
                            .filter(row -> range.contains(row.getKey(), row.getValue()))
                            .map(Map.Entry::getKey)
                            .toList();
            assertThat(timers.count(range)).isEqualTo(expected.size());
            assertThat(timers.stream(range).map(Row::key).toList()).isEqualTo(expected);
            int limit = 1 + random.nextInt(1 + expected.size() / 2);
            Deletion deletion = timers.deleteRange(range, limit);
            assertThat(deletion.deleted()).isEqualTo(Math.min(limit, expected.size()));
            assertThat(timers.stream(range).map(Row::key).toList())
                    .isEqualTo(expected.subList((int) deletion.deleted(), expected.size()));
            expected.stream().limit(limit).forEach(model::remove);
        }
    }

    /** Of the index's 2,200 leaves, each that has a newer row is read, and then merged with the one before it. */
    @ParameterizedTest
    @CsvSource({"29, 200", "5000, 6600"})
    void aDeleteBoundedByIdOpensOnlyTheLeavesWithNewerRows(int newerRows, long allowedPages) {
        long bound = timers.lastId();
        while (inserted < newerRows) {
            insert(timers);
        }
        long pages = pagesReadBy(
                store,
                () -> assertThat(timers.deleteRange(Range.all().idAtMost(bound)).deleted())
                        .isEqualTo(LOADED));
        model.values().removeIf(id -> id <= bound);
        assertThat(pages).isLessThan(allowedPages);
    }

    @Test
    void anIdleStoreFoldsEveryDeltaAndStopsItsTimer() {
        churn(50);
        assertThat(pagesWrittenByIdling()).isGreaterThan(1000);
        assertThat(background.tick()).isFalse();
        assertThat(pagesWrittenByOneMoreRound()).isLessThan(FEW_PAGES);
    }

    private long pagesWrittenByOneMoreRound() {
        store.watermark("busy").advance(Key.of(++inserted));
        return pagesWrittenByIdling();
    }

    @Test
    void aQuietIndexIsFoldedWhileAnotherIsBusy() {
        churn(50);
        for (int tick = 0; tick < 12; tick++) {
            background.tick();
            do {
                store.watermark("busy").advance(Key.of(++inserted));
            } while (background.step());
        }
        assertThat(pagesWrittenByIdling()).isLessThan(FEW_PAGES);
    }

    /** Two queues take turns, and nothing is idle. Were emptied leaves left in the tree, a poll would step over them all. */
    @Test
    void deletedRowsDoNotPileUpBeforeTheHeadsOfQueues() {
        int half = LOADED / 2;
        for (int taken = 0; taken < 3000; taken++) {
            for (Key key : List.of(Key.of(taken, taken), Key.of(half + taken, half + taken))) {
                timers.delete(key);
                model.remove(key);
            }
            assertThat(pagesReadBy(store, () -> timers.page(Range.all(), 1))).isLessThan(8);
            assertThat(pagesReadBy(store, () -> timers.page(Range.all().from(Key.of(half)), 1)))
                    .isLessThan(12);
        }
    }

    @Test
    void deltasSurviveAKillAndNeitherAClosedStoreNorABackupHasAny() {
        churn(50);
        List<Row> rows = timers.stream(Range.all()).toList();
        assertThat(rows.stream().map(Row::id).toList()).isEqualTo(List.copyOf(model.values()));
        Path killed = StoreFiles.copyAsIfKilled(directory, elsewhere.resolve("killed"));
        store.backup(elsewhere.resolve("backup"));
        for (Path home : List.of(killed, elsewhere.resolve("backup"), directory)) {
            store.close();
            store = TestStores.open(new LocalDisk(home), BUFFERED, TestStores.standard(background));
            assertThat(store.index("timers").stream(Range.all()).toList()).isEqualTo(rows);
            assertThat(pagesWrittenByOneMoreRound() > FEW_PAGES)
                    .as("%s has deltas", home)
                    .isEqualTo(home.equals(killed));
        }
    }

    @Test
    void droppingAnIndexFreesTheDeletedRowsThatAreAllItHasLeft() {
        Key middle = Key.of(LOADED / 2, LOADED / 2);
        timers.delete(middle);
        timers.deleteRange(Range.all().before(middle));
        timers.deleteRange(Range.all().after(middle));
        store.dropIndex("timers");
        model.clear();
        assertThat(store.stats().usedBytes()).isLessThanOrEqualTo(4 * 4096);
    }
}
