package dev.tidemark.table;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.Key;
import dev.tidemark.Options;
import dev.tidemark.Range;
import dev.tidemark.Snapshot;
import dev.tidemark.Store;
import dev.tidemark.TestStores;
import dev.tidemark.TidemarkException;
import dev.tidemark.map.KeyCodec;
import dev.tidemark.map.ValueCodec;
import dev.tidemark.sim.SimulatedDisk;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * One seeded history of a table: writers on three threads, openings that change its indexes, their builds, and crashes.
 * In every snapshot, each index either refuses to answer or equals a sort of the table. The seed fixes the calls, and the
 * scheduler their interleaving.
 */
public final class TableRun {
    static final LongAdder CRASHES = new LongAdder();
    static final LongAdder CRASHES_IN_A_BUILD = new LongAdder();
    static final LongAdder INDEXES_CHECKED = new LongAdder();
    static final LongAdder CLASHES = new LongAdder();
    static final LongAdder DUPLICATES_MENDED = new LongAdder();

    private static final int WRITERS = 3;
    private static final int KEYS_EACH = 60;
    private static final int LIVES = 6;
    private static final int WRITES_EACH = 40;

    private record Opening(Table<Long, Long> table, List<Shape> shapes) {}

    private final SplittableRandom random;
    private final boolean isSynced;
    private final IndexBuild.Sizes sizes;
    private final List<Writer> writers;
    private SimulatedDisk disk;
    private Store store;
    private volatile Opening opening;

    private TableRun(long seed) {
        random = new SplittableRandom(seed);
        isSynced = random.nextBoolean();
        sizes = new IndexBuild.Sizes(
                random.nextInt(60, 900), random.nextInt(200, 3000), random.nextInt(20, 200), random.nextInt(1, 8));
        disk = new SimulatedDisk(seed);
        writers = IntStream.range(0, WRITERS)
                .mapToObj(number -> new Writer(number, random.split()))
                .toList();
    }

    /** Returns 1, for the soak's count. */
    public static long run(long seed) {
        try {
            new TableRun(seed).run();
            return 1;
        } catch (RuntimeException | AssertionError failure) {
            throw new AssertionError("The table's history failed with -Dseed=" + seed, failure);
        }
    }

    private void run() {
        openStore();
        open(changed(List.of()));
        for (int life = 0; life < LIVES; life++) {
            List<CompletableFuture<Void>> running = writers.stream()
                    .map(writer -> CompletableFuture.runAsync(writer::writeSome, task -> new Thread(task).start()))
                    .toList();
            boolean crashes = random.nextInt(3) > 0;
            for (int changes = random.nextInt(3); changes > 0; changes--) {
                check();
                open(changed(opening.shapes));
            }
            if (crashes) {
                disk.stopAfter(random.nextInt(1 << random.nextInt(9)));
            }
            while (!running.stream().allMatch(CompletableFuture::isDone)) {
                check();
            }
            running.forEach(CompletableFuture::join);
            if (crashes) {
                crashAndReopen();
            }
            if (life == LIVES - 1 || random.nextBoolean()) {
                finishBuilds();
            }
            check();
            Map<Long, Long> all = new HashMap<>();
            writers.forEach(writer -> all.putAll(writer.rows));
            assertThat(opening.table.stream(Range.all())).containsExactlyInAnyOrderElementsOf(all.entrySet());
        }
        store.verify();
        store.close();
    }

    private void openStore() {
        store = disk.openStore(isSynced ? Options.defaults() : TestStores.BUFFERED);
    }

    private void open(List<Shape> shapes) {
        List<SecondaryIndex<? super Long>> definitions = new ArrayList<>();
        shapes.forEach(shape -> definitions.add(shape.definition()));
        TableRows<Long, Long> rows = new TableRows<>("t", KeyCodec.int64(), ValueCodec.int64());
        opening = new Opening(Table.open(store, null, new StoredTable<>(rows, definitions), sizes), shapes);
    }

    /** Keeps each index, leaves it out, or changes its version or its columns. */
    private List<Shape> changed(List<Shape> shapes) {
        List<Shape> next = new ArrayList<>();
        for (String name : List.of("a", "b", "c")) {
            Shape old = shapes.stream()
                    .filter(shape -> shape.name().equals(name))
                    .findAny()
                    .orElseGet(() -> Shape.random(name, random));
            switch (random.nextInt(6)) {
                case 0 -> {}
                case 1 -> next.add(old.withVersion(random.nextInt(3)));
                case 2 -> next.add(Shape.random(name, random));
                default -> next.add(old);
            }
        }
        return next;
    }

    private void crashAndReopen() {
        disk.stopAfter(0);
        disk = isSynced && random.nextBoolean() ? disk.afterPowerCut() : disk.afterKill();
        openStore();
        CRASHES.increment();
        if (store.watermarkNames().stream().anyMatch(name -> name.contains("tidemark.table.build/"))) {
            CRASHES_IN_A_BUILD.increment();
        }
        open(random.nextInt(4) == 0 ? changed(opening.shapes) : opening.shapes);
        writers.forEach(Writer::settleDoubt);
    }

    private void finishBuilds() {
        while (true) {
            try {
                opening.table.awaitIndexes();
                break;
            } catch (DuplicateKeyException found) {
                Shape shape = opening.shapes.stream()
                        .filter(each -> each.name().equals(found.index()))
                        .findAny()
                        .orElseThrow();
                assertThat(found.holder()).isNotEqualTo(found.duplicate());
                assertThat(Stream.of(found.holder(), found.duplicate())
                                .map(key -> shape.keyOf(
                                        opening.table.get(key.getLong(0)).orElseThrow())))
                        .containsOnly(found.key());
                long doomed = (random.nextBoolean() ? found.holder() : found.duplicate()).getLong(0);
                opening.table.remove(doomed);
                writers.get((int) (doomed % WRITERS)).rows.remove(doomed);
                DUPLICATES_MENDED.increment();
            }
        }
        opening.shapes.forEach(
                shape -> assertThat(opening.table.by(shape.name()).isReady()).isTrue());
    }

    private void check() {
        // Its own source, since how often this runs depends on the scheduler.
        SplittableRandom choices = new SplittableRandom(store.stats().commits());
        try (Snapshot snapshot = store.snapshot()) {
            Table<Long, Long> table = opening.table.in(snapshot);
            List<Map.Entry<Long, Long>> rows = table.stream(Range.all()).toList();
            for (Shape shape : opening.shapes) {
                TableIndex<Long, Long> index = table.by(shape.name());
                if (index.isReady()) {
                    check(shape, index, shape.sort(rows), choices);
                } else {
                    assertThatThrownBy(() -> index.count(Range.all())).isInstanceOf(IndexNotReadyException.class);
                }
            }
        }
    }

    static void check(
            Shape shape, TableIndex<Long, Long> index, List<Map.Entry<Long, Long>> sorted, SplittableRandom random) {
        assertThat(index.stream(Range.all()).toList()).as("%s", shape).isEqualTo(sorted);
        if (shape.isUnique()) {
            sorted.forEach(row ->
                    assertThat(index.getEntry(shape.keyOf(row.getValue()))).contains(row));
        }
        Range range = Range.all();
        List<Map.Entry<Long, Long>> wanted = new ArrayList<>(sorted);
        for (int bounds = random.nextInt(4); bounds > 0 && !sorted.isEmpty(); bounds--) {
            Key whole = shape.keyOf(sorted.get(random.nextInt(sorted.size())).getValue());
            Key bound = whole.slice(0, 1 + random.nextInt(whole.size()));
            int kind = random.nextInt(5);
            range = List.of(
                            range.from(bound),
                            range.after(bound),
                            range.through(bound),
                            range.before(bound),
                            range.prefix(bound))
                    .get(kind);
            IntPredicate keeps = List.<IntPredicate>of(c -> c >= 0, c -> c > 0, c -> c <= 0, c -> c < 0, c -> c == 0)
                    .get(kind);
            wanted.removeIf(row -> !keeps.test(shape.compare(shape.keyOf(row.getValue()), bound)));
        }
        if (random.nextBoolean()) {
            range = range.reversed();
            Collections.reverse(wanted);
        }
        int offset = random.nextInt(wanted.size() + 1);
        assertThat(index.count(range)).as("%s in %s", range, shape).isEqualTo(wanted.size());
        assertThat(index.pageAt(range, offset, 7).entries())
                .isEqualTo(wanted.subList(offset, Math.min(offset + 7, wanted.size())));
        INDEXES_CHECKED.increment();
    }

    /** Has keys of its own, so it knows what each must hold. */
    private final class Writer {
        private final int number;
        private final SplittableRandom choices;
        private Map<Long, Long> rows = new HashMap<>();
        /** What they hold if the commit that the disk stopped under has lasted. */
        private Map<Long, Long> inDoubt;

        Writer(int number, SplittableRandom choices) {
            this.number = number;
            this.choices = choices;
        }

        void writeSome() {
            inDoubt = null;
            for (int i = 0; i < WRITES_EACH && inDoubt == null; i++) {
                Map<Long, Long> after = new HashMap<>(rows);
                Table<Long, Long> table = opening.table;
                try {
                    if (choices.nextInt(4) == 0) {
                        store.write(tx -> IntStream.range(0, 4).forEach(step -> writeOne(table.in(tx), after)));
                    } else {
                        writeOne(table, after);
                    }
                    rows = after;
                } catch (TidemarkException stopped) {
                    inDoubt = after;
                } catch (IllegalStateException outdated) {
                    assertThat(outdated).hasMessageContaining("opened with other indexes");
                }
            }
        }

        /** Changes {@code after} first, since a call that throws may have committed. */
        private void writeOne(Table<Long, Long> table, Map<Long, Long> after) {
            long key = WRITERS * choices.nextLong(KEYS_EACH) + number;
            long value = choices.nextLong(1 << 20);
            Long old = after.get(key);
            try {
                switch (choices.nextInt(6)) {
                    case 0 -> {
                        after.remove(key);
                        assertThat(table.remove(key)).isEqualTo(old != null);
                    }
                    case 1 -> {
                        after.putIfAbsent(key, value);
                        assertThat(table.putIfAbsent(key, value)).isEqualTo(old == null);
                    }
                    case 2 -> {
                        // Half of these keep the row's keys, which is a path of its own.
                        Long changed = after.computeIfPresent(key, (k, was) -> was + value % 2);
                        assertThat(table.update(key, was -> was + value % 2).orElse(null))
                                .isEqualTo(changed);
                    }
                    default -> {
                        after.put(key, value);
                        table.put(key, value);
                    }
                }
            } catch (DuplicateKeyException clash) {
                assertThat(clash.duplicate()).isEqualTo(Key.of(key)).isNotEqualTo(clash.holder());
                after.compute(key, (k, unused) -> old);
                CLASHES.increment();
            }
        }

        void settleDoubt() {
            Map<Long, Long> found = new HashMap<>();
            opening.table.stream(Range.all())
                    .filter(row -> row.getKey() % WRITERS == number)
                    .forEach(row -> found.put(row.getKey(), row.getValue()));
            assertThat(found).isIn(rows, inDoubt);
            rows = found;
        }
    }
}
