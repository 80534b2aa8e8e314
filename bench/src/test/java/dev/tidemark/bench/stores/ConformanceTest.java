package dev.tidemark.bench.stores;

import static dev.tidemark.bench.stores.Direction.FORWARD;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.tidemark.bench.harness.DataSet;
import dev.tidemark.fixtures.Parents;
import dev.tidemark.fixtures.Session;
import dev.tidemark.fixtures.Timers;
import dev.tidemark.fixtures.Values;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.stream.LongStream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Every adapter must give the rows that a sorted set gives, or its times would measure different work. */
class ConformanceTest {
    private static final int ROWS = 3_000;
    private static final long SEED = 5;

    private record Timer(long time, long taskId, long valueSeed) {
        long valueWord() {
            return Values.firstWord(Values.fill(new byte[Values.BYTES], valueSeed));
        }
    }

    private final NavigableSet<Timer> model =
            new TreeSet<>(Comparator.comparingLong(Timer::time).thenComparingLong(Timer::taskId));
    private final SplittableRandom random = new SplittableRandom(SEED);

    @TempDir
    Path folder;

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "BASELINE")
    void readsReturnTheLoadedRows(StoreKind kind) throws Exception {
        try (Adapter store = loadAndReopen(kind, Use.BUFFERED);
                Reader reader = store.reader()) {
            reader.warm();
            assertReadsMatch(reader);
        }
    }

    @ParameterizedTest
    @EnumSource(
            mode = EnumSource.Mode.EXCLUDE,
            names = {"FLOOR", "BASELINE"})
    void aBoundedDeleteSparesExactlyTheLaterRows(StoreKind kind) throws Exception {
        try (Adapter store = loadAndReopen(kind, Use.BUFFERED)) {
            long lastTaskId = Timers.taskId(ROWS - 1);
            long idBound = store.idBound(lastTaskId);
            // Neighbours, long gaps, a tie with a doomed row, and both edges of the range.
            long[] laterTimes = {
                Timers.timeAfter(99), Timers.slotStart(100), Timers.timeAfter(101), Timers.timeAfter(102),
                Timers.time(700), Timers.timeAfter(1_500), Timers.timeAfter(1_999), Timers.slotStart(2_000)
            };
            List<Timer> later = new ArrayList<>();
            for (long time : laterTimes) {
                later.add(new Timer(time, lastTaskId + later.size() + 1, time));
            }
            put(store, later);
            long from = Timers.slotStart(100);
            long before = Timers.slotStart(2_000);
            model.removeIf(row -> row.time >= from && row.time < before && row.taskId <= lastTaskId);

            assertThat(store.delete(from, before, idBound)).isEqualTo(1_900);
            assertThat(store.delete(from, before, idBound)).isZero();
            try (Reader reader = store.reader()) {
                assertReadsMatch(reader);
            }
            store.reclaim();
        }
        try (Adapter store = kind.open(new Site(folder, ROWS, Use.BUFFERED));
                Reader reader = store.reader()) {
            assertReadsMatch(reader);
        }
    }

    @ParameterizedTest
    @EnumSource(
            mode = EnumSource.Mode.EXCLUDE,
            names = {"FLOOR", "BASELINE"})
    void aReleasedReaderSeesOverwrites(StoreKind kind) throws Exception {
        try (Adapter store = loadAndReopen(kind, Use.SHARED);
                Reader reader = store.reader()) {
            reader.cursor(0, FORWARD, 1);
            reader.release();
            put(
                    store,
                    model.stream()
                            .filter(row -> row.taskId % 23 == 0)
                            .map(row -> new Timer(row.time, row.taskId, random.nextLong()))
                            .toList());
            assertReadsMatch(reader);
        }
    }

    @ParameterizedTest
    @EnumSource(
            mode = EnumSource.Mode.EXCLUDE,
            names = {"FLOOR", "BASELINE"})
    void clearingARangeLeavesTheRest(StoreKind kind) throws Exception {
        try (Adapter store = loadAndReopen(kind, Use.BUFFERED)) {
            store.clear(Timers.time(100), Timers.time(2_000));
            model.removeIf(row -> row.time >= Timers.time(100) && row.time < Timers.time(2_000));
            try (Reader reader = store.reader()) {
                assertReadsMatch(reader);
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"TIDEMARK", "LMDB", "ROCKSDB"})
    void aBoundedPageHasWhatAPageHadWhenTheBoundWasTaken(StoreKind kind) throws Exception {
        try (Adapter store = loadAndReopen(kind, Use.SHARED);
                Reader reader = store.reader()) {
            long idBound = store.idBound(Timers.taskId(ROWS - 1));
            Map<Long, PageRead> pages = new HashMap<>();
            for (long row : new long[] {0, 1_000, ROWS - 51, ROWS - 50, ROWS - 1, ROWS}) {
                pages.put(row, reader.page(Timers.slotStart(row), FORWARD, 50));
            }
            reader.release();
            put(store, laterTimers(ROWS));
            for (long row : pages.keySet()) {
                assertThat(reader.boundedPage(Timers.slotStart(row), 50, idBound))
                        .isEqualTo(pages.get(row));
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"TIDEMARK", "LMDB", "ROCKSDB"})
    void writersOnSeveralThreadsEachCommitTheirRows(StoreKind kind) throws Exception {
        List<Timer> later = laterTimers(100);
        model.addAll(later);
        try (Adapter store = loadAndReopen(kind, Use.SYNCED)) {
            ThreadLocal<Writer> writers = ThreadLocal.withInitial(store::writer);
            later.parallelStream().forEach(timer -> {
                Batch row = new Batch(1);
                row.add(timer.time, timer.taskId, timer.valueSeed);
                assertThatCode(() -> writers.get().put(row)).doesNotThrowAnyException();
            });
            try (Reader reader = store.reader()) {
                assertReadsMatch(reader);
            }
        }
    }

    /** One after each of the last rows that were loaded. */
    private static List<Timer> laterTimers(int count) {
        return LongStream.range(ROWS - count, ROWS)
                .mapToObj(row -> new Timer(Timers.timeAfter(row), Timers.taskId(ROWS + row), row))
                .toList();
    }

    @ParameterizedTest
    @EnumSource(names = {"TIDEMARK", "LMDB", "ROCKSDB"})
    void ageingLeavesAsManyRowsAndTheSameInEveryStore(StoreKind kind, @TempDir Path other) throws Exception {
        new DataSet(kind, DataSet.Shape.AGED, ROWS).loadInto(folder);
        new DataSet(StoreKind.LMDB, DataSet.Shape.AGED, ROWS).loadInto(other);
        try (Adapter store = kind.open(new Site(folder, ROWS, Use.BUFFERED));
                Adapter twin = StoreKind.LMDB.open(new Site(other, ROWS, Use.BUFFERED));
                Reader reader = store.reader();
                Reader twinReader = twin.reader()) {
            assertThat(reader.countByScan(0, Long.MAX_VALUE)).isEqualTo(ROWS);
            assertThat(reader.cursor(0, FORWARD, ROWS)).isEqualTo(twinReader.cursor(0, FORWARD, ROWS));
            reader.release();
            twinReader.release();
            assertThat(twin.delete(0, Long.MAX_VALUE, Timers.taskId(ROWS - 1))).isEqualTo(ROWS / 2);
        }
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "BASELINE")
    void aLoadInSmallCommitsHoldsEveryRow(StoreKind kind) throws Exception {
        try (Adapter store = loadAndReopen(kind, Use.LOADING, Use.BUFFERED);
                Reader reader = store.reader()) {
            assertReadsMatch(reader);
        }
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "BASELINE")
    void theLastCheckpointWins(StoreKind kind) throws Exception {
        try (Adapter store = kind.open(new Site(folder, 1, Use.SYNCED))) {
            store.checkpoint(Parents.id(1));
            store.checkpoint(Parents.id(2));
            assertThat(store.lastCheckpoint()).isEqualTo(Parents.id(2)).hasSize(31);
        }
    }

    @ParameterizedTest
    @EnumSource(
            mode = EnumSource.Mode.EXCLUDE,
            names = {"BASELINE", "FLOOR", "CHRONICLE"})
    void textKeysPageInTheSameOrder(StoreKind kind) throws Exception {
        try (Adapter store = kind.open(new Site(folder, ROWS, Use.BUFFERED))) {
            store.loadSessions(ROWS);
            store.settle();
        }
        try (Adapter store = kind.open(new Site(folder, ROWS, Use.BUFFERED))) {
            for (int first = 0; first < ROWS; first += 31 * Session.TIED_ROWS) {
                long expected = Digest.EMPTY;
                for (int row = first; row < Math.min(ROWS, first + 50); row++) {
                    Session key = Session.at(row);
                    expected = Digest.add(expected, key.expiresAt(), key.user(), key.tenant(), SessionPage.value(row));
                }
                assertThat(store.sessionPage(Session.expiry(first), 50))
                        .as("from row %d", first)
                        .isEqualTo(expected);
            }
        }
    }

    private Adapter loadAndReopen(StoreKind kind, Use use) throws Exception {
        return loadAndReopen(kind, Use.BUFFERED, use);
    }

    private Adapter loadAndReopen(StoreKind kind, Use loading, Use use) throws Exception {
        for (int row = 0; row < ROWS; row++) {
            model.add(new Timer(Timers.time(row), Timers.taskId(row), Timers.taskId(row)));
        }
        try (Adapter store = kind.open(new Site(folder, ROWS, loading))) {
            store.load(Batch.inOrder(ROWS, 700));
            store.settle();
        }
        return kind.open(new Site(folder, ROWS, use));
    }

    private void put(Adapter store, List<Timer> rows) throws Exception {
        Batch batch = new Batch(rows.size());
        for (Timer row : rows) {
            batch.add(row.time, row.taskId, row.valueSeed);
            model.remove(row);
            model.add(row);
        }
        store.put(batch);
    }

    private void assertReadsMatch(Reader reader) throws Exception {
        List<Timer> all = List.copyOf(model);
        assertPagesMatch(reader, 0, all.size());
        assertPagesMatch(reader, Timers.slotStart(2 * ROWS), all.size() - 1);
        for (int probe = 0; probe < 20; probe++) {
            int offset = random.nextInt(all.size());
            Timer row = all.get(offset);
            long before = row.time + random.nextInt(20_000);
            assertPagesMatch(reader, row.time + random.nextInt(-1, 2), 50);
            assertThat(reader.get(row.time, row.taskId))
                    .as("%s, seed %d", row, SEED)
                    .isEqualTo(row.valueWord());
            assertThat(reader.pageAtOffset(offset, 50)).isEqualTo(page(all.subList(offset, all.size()), 50));
            assertThat(reader.count(row.time, before))
                    .isEqualTo(all.stream()
                            .filter(other -> other.time >= row.time && other.time < before)
                            .count());
        }
    }

    private void assertPagesMatch(Reader reader, long time, int limit) throws Exception {
        for (Direction direction : Direction.values()) {
            NavigableSet<Timer> rest = direction == FORWARD
                    ? model.tailSet(new Timer(time, 0, 0), true)
                    : model.headSet(new Timer(time, Long.MAX_VALUE, 0), true).descendingSet();
            PageRead expected = page(List.copyOf(rest), limit);
            String read = direction + " from " + time + ", seed " + SEED;
            assertThat(reader.page(time, direction, limit)).as(read).isEqualTo(expected);
            assertThat(reader.cursor(time, direction, limit)).as(read).isEqualTo(expected.digest());
        }
    }

    private static PageRead page(List<Timer> rest, int limit) {
        long digest = Digest.EMPTY;
        long lastTime = 0;
        for (Timer row : rest.subList(0, Math.min(limit, rest.size()))) {
            digest = Digest.add(digest, row.time, row.taskId, row.valueWord());
            lastTime = row.time;
        }
        return new PageRead(digest, lastTime, rest.size() > limit);
    }
}
