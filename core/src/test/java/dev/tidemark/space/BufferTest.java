package dev.tidemark.space;

import static dev.tidemark.TestStores.BUFFERED;
import static dev.tidemark.TestStores.loadTimers;
import static dev.tidemark.TestStores.pagesReadBy;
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
import dev.tidemark.internal.store.Tuning;
import dev.tidemark.sim.SeededBackground;
import dev.tidemark.sim.SimulatedDisk;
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
import org.junit.jupiter.params.provider.ValueSource;

/** Scattered writes to a large index share their pages, at the standard sizes, and nothing else changes. */
class BufferTest {
    private static final int LOADED = 200_000;

    private final SeededBackground background = new SeededBackground(1);
    private final SplittableRandom random = new SplittableRandom(1);

    /** Each key's id. */
    private final TreeMap<Key, Long> model = new TreeMap<>();

    private Store store;
    private Index timers;
    private long inserted;

    @TempDir
    Path directory;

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

    private long pagesForAPage() {
        return pagesReadBy(store, () -> timers.page(Range.all().from(Key.of(LOADED / 2)), 1));
    }

    @Test
    void shortAndLongTextKeysInTheBufferTakeTheirPlacesInBothDirections() {
        Index names = store.index("names", Column.text("name"));
        TreeSet<Key> keys = new TreeSet<>();
        LongFunction<Key> name = number -> Key.of(Long.toString(number, 3) + "z".repeat((int) (number % 5 * 4)));
        LongStream.range(0, LOADED).forEach(row -> keys.add(name.apply(2 * row)));
        store.write(tx -> keys.forEach(key -> tx.index("names").put(key, valueFor(0))));
        long pages = pagesReadBy(store, () -> names.page(Range.all(), 1));
        for (int i = 0; i < 5000; i++) {
            Key key = name.apply(random.nextInt(2 * LOADED));
            if (keys.add(key)) {
                names.put(key, valueFor(0));
            } else {
                assertThat(names.delete(key)).isEqualTo(keys.remove(key));
            }
        }
        assertThat(pagesReadBy(store, () -> names.page(Range.all(), 1))).isGreaterThan(pages);
        assertThat(names.stream(Range.all()).map(Row::key).toList()).isEqualTo(List.copyOf(keys));
        assertThat(names.stream(Range.all().reversed()).map(Row::key).toList())
                .isEqualTo(List.copyOf(keys.descendingSet()));
        store.dropIndex("names");
    }

    @Test
    void rowsOfWhichALeafHoldsFewGoStraightToIt() {
        Index records = store.index("records", Column.int64("key"));
        store.write(tx ->
                LongStream.range(0, 6000).forEach(row -> tx.index("records").put(Key.of(row), new byte[1000])));
        long pages = pagesReadBy(store, () -> records.get(Key.of(1)));
        LongStream.range(1, 20).forEach(row -> records.put(Key.of(row * 150), new byte[1000]));
        assertThat(pagesReadBy(store, () -> records.get(Key.of(1)))).isEqualTo(pages);
        store.dropIndex("records");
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

    @Test
    void aDeleteBoundedByIdStillDropsSubtreesUnread() {
        long bound = timers.lastId();
        while (inserted < 5000) {
            insert(timers);
        }
        long pages = pagesReadBy(
                store,
                () -> assertThat(timers.deleteRange(Range.all().idAtMost(bound)).deleted())
                        .isEqualTo(LOADED));
        model.values().removeIf(id -> id <= bound);
        // The index has 2,900 leaves. Those that were hot took their rows at once, and so are mixed.
        assertThat(pages).isLessThan(2900);
    }

    @Test
    void anIdleStoreReadsAsIfItHadNoBufferAndStopsItsTimer() {
        long quiet = pagesForAPage();
        churn(50);
        assertThat(pagesForAPage()).isGreaterThan(quiet);
        background.idle();
        assertThat(pagesForAPage()).isEqualTo(quiet);
        assertThat(background.tick()).isFalse();
    }

    @Test
    void aQuietIndexIsMergedWhileAnotherIsBusy() {
        long quiet = pagesForAPage();
        churn(50);
        for (int tick = 0; tick < 12; tick++) {
            background.tick();
            do {
                store.watermark("busy").advance(Key.of(++inserted));
            } while (background.step());
        }
        assertThat(pagesForAPage()).isEqualTo(quiet);
    }

    /** Two queues take turns, no leaf stays hot and nothing is merged. Were each delete left hidden, a poll would step over them all. */
    @Test
    void deletedRowsDoNotPileUpBeforeTheHeadsOfQueues() {
        store.close();
        SimulatedDisk disk = new SimulatedDisk(1);
        Tuning tiny = TestStores.tiny(1);
        store = TestStores.open(
                disk,
                BUFFERED,
                new Tuning(
                        tiny.chunkShift(),
                        tiny.reservePages(),
                        tiny.minHeldPages(),
                        1 << 20,
                        new PageLimits(1000, 0, 1),
                        tiny.log(),
                        new Tuning.Buffering(new BufferRule(2, Integer.MAX_VALUE), 0, Integer.MAX_VALUE),
                        tiny.writeBufferBytes(),
                        tiny.memory(),
                        tiny.background(),
                        tiny.random()));
        timers = loadTimers(store, 0, 4000);
        for (int taken = 0; taken < 1500; taken++) {
            timers.delete(Key.of(taken, taken));
            timers.delete(Key.of(2000 + taken, 2000 + taken));
        }
        assertThat(pagesReadBy(store, () -> timers.page(Range.all(), 1))).isLessThan(8);
        model.clear();
        timers.stream(Range.all()).forEach(row -> model.put(row.key(), row.id()));
        assertThat(model).hasSize(1000);
    }

    @Test
    void aBufferSurvivesAClosingAndABackupHasNone() {
        long quiet = pagesForAPage();
        churn(50);
        store.backup(directory.resolve(".copy"));
        store.close();
        store = TestStores.open(new LocalDisk(directory), BUFFERED, TestStores.standard(background));
        timers = store.index("timers");
        assertThat(pagesForAPage()).isGreaterThan(quiet);
        List<Row> rows = timers.stream(Range.all()).toList();
        assertThat(rows.stream().map(Row::id).toList()).isEqualTo(List.copyOf(model.values()));
        background.idle();
        assertThat(pagesForAPage()).isEqualTo(quiet);
        try (Store copy = Store.open(directory.resolve(".copy"))) {
            assertThat(copy.index("timers").stream(Range.all()).toList()).isEqualTo(rows);
        }
    }

    @Test
    void droppingAnIndexFreesTheHiddenRowsThatAreAllItHasLeft() {
        Key middle = Key.of(LOADED / 2, LOADED / 2);
        timers.delete(middle);
        timers.deleteRange(Range.all().before(middle));
        timers.deleteRange(Range.all().after(middle));
        store.dropIndex("timers");
        model.clear();
        assertThat(store.stats().usedBytes()).isLessThanOrEqualTo(4 * 4096);
    }
}
