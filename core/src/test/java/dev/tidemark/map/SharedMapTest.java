package dev.tidemark.map;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.Options;
import dev.tidemark.Store;
import dev.tidemark.concurrency.HookedDisk;
import dev.tidemark.concurrency.Race;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.Phaser;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Synced commits show only after their sync, which is the widest gap for a lost update to fall into. */
class SharedMapTest {
    private static final int THREADS = 4;
    private static final List<Integer> KEYS = IntStream.range(0, 200).boxed().toList();

    private Store store;
    private IndexMap<Integer, Integer> map;

    @BeforeEach
    void open(@TempDir Path directory) {
        store = Store.open(directory);
        map = IndexMap.open(store, "map", KeyCodec.int32(), ValueCodec.int32());
    }

    @AfterEach
    void close() {
        store.close();
    }

    @Test
    void eachEntryIsPolledOnce() {
        map.putAll(KEYS.stream().collect(Collectors.toMap(key -> key, key -> key)));
        Queue<Integer> polled = new ConcurrentLinkedQueue<>();
        onEachThread(thread -> {
            for (int i = 0; i < KEYS.size() / THREADS; i++) {
                polled.add((thread % 2 == 0 ? map.pollFirstEntry() : map.pollLastEntry()).getValue());
            }
        });
        assertThat(polled).containsExactlyInAnyOrderElementsOf(KEYS);
        assertThat(map).isEmpty();
    }

    @Test
    void oneThreadWinsEachAbsentKey() {
        Queue<Map.Entry<Integer, Integer>> wins = new ConcurrentLinkedQueue<>();
        onEachThread(thread -> KEYS.forEach(key -> {
            if (thread % 2 == 0) {
                map.computeIfAbsent(key, unused -> {
                    wins.add(Map.entry(key, thread));
                    return thread;
                });
            } else if (map.putIfAbsent(key, thread) == null) {
                wins.add(Map.entry(key, thread));
            }
        }));
        assertThat(wins).hasSameSizeAs(KEYS).containsExactlyInAnyOrderElementsOf(map.entrySet());
    }

    @Test
    void noIncrementIsLostAndEachFunctionRunsOnce() {
        map.put(0, 0);
        AtomicInteger increments = new AtomicInteger();
        onEachThread(thread -> KEYS.forEach(unused -> {
            int seen = map.get(0);
            if (thread % 2 == 0) {
                map.merge(0, 1, (old, one) -> {
                    increments.incrementAndGet();
                    return old + one;
                });
            } else if (map.replace(0, seen, seen + 1)) {
                increments.incrementAndGet();
            }
        }));
        assertThat(map.get(0)).isEqualTo(increments.get()).isGreaterThanOrEqualTo(2 * KEYS.size());
    }

    @Test
    void aFunctionThatReadsTheMapSeesEveryEarlierCommit() {
        map.put(0, 0);
        onEachThread(thread -> KEYS.forEach(unused -> map.compute(0, (key, old) -> map.get(0) + 1)));
        assertThat(map.get(0)).isEqualTo(THREADS * KEYS.size());
    }

    @Test
    void anOldMapCannotWriteToANewIndexOfItsNameThatIsWaitingForItsSync(@TempDir Path directory) {
        HookedDisk disk = new HookedDisk(directory);
        try (Store hooked = disk.open(Options.defaults())) {
            IndexMap<Integer, Integer> old = IndexMap.open(hooked, "map", KeyCodec.int32(), ValueCodec.int32());
            AtomicBoolean isSyncing = new AtomicBoolean();
            Semaphore mayFinish = new Semaphore(0);
            disk.before("sync", () -> {
                if (!isSyncing.getAndSet(true)) {
                    mayFinish.acquireUninterruptibly();
                }
            });
            try (Race race = new Race()) {
                race.start(() -> hooked.write(tx -> {
                    tx.dropIndex("map");
                    IndexMap.open(tx, "map", KeyCodec.int32(), ValueCodec.int32());
                }));
                race.await(isSyncing::get);
                Thread stale = race.start(
                        () -> assertThatThrownBy(() -> old.put(1, 1)).isInstanceOf(IllegalStateException.class));
                race.await(() -> stale.getState() != Thread.State.RUNNABLE);
                mayFinish.release();
            }
            assertThat(hooked.stats().rows()).isZero();
        }
    }

    @Test
    void streamsBesideAWriterStaySortedAndMissNoKeyThatStayed() {
        KEYS.forEach(key -> map.put(2 * key, key));
        AtomicInteger step = new AtomicInteger();
        try (Race race = new Race()) {
            race.repeat(() -> map.merge(2 * (step.addAndGet(37) % 200) + 1, 0, (old, unused) -> null));
            race.repeat(() -> {
                List<Integer> keys = map.keySet().stream().toList();
                assertThat(keys).isSorted().doesNotHaveDuplicates();
                assertThat(keys.stream().filter(key -> key % 2 == 0).count()).isEqualTo(KEYS.size());
            });
            race.awaitRounds(100);
        }
    }

    private static void onEachThread(IntConsumer work) {
        Phaser start = new Phaser(THREADS);
        try (Race race = new Race()) {
            IntStream.range(0, THREADS)
                    .forEach(thread -> race.start(() -> {
                        start.arriveAndAwaitAdvance();
                        work.accept(thread);
                    }));
        }
    }
}
