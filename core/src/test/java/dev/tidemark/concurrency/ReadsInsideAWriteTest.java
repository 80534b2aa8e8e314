package dev.tidemark.concurrency;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.Column;
import dev.tidemark.Durability;
import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.Options;
import dev.tidemark.Range;
import dev.tidemark.Snapshot;
import dev.tidemark.Store;
import dev.tidemark.TestStores;
import dev.tidemark.Watermark;
import dev.tidemark.map.IndexMap;
import dev.tidemark.map.KeyCodec;
import dev.tidemark.map.ValueCodec;
import dev.tidemark.work.TimerQueue;
import java.nio.file.Path;
import java.time.Instant;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A transaction's thread sees every earlier commit through every handle, also those that await their sync. */
class ReadsInsideAWriteTest {
    @TempDir
    Path directory;

    private static void onEightThreads(Runnable work) {
        try (Race race = new Race()) {
            for (int thread = 0; thread < 8; thread++) {
                race.start(work);
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void aCheckThenWriteHasOneWinner(Durability durability) {
        try (Store store = Store.open(directory, Options.defaults().withDurability(durability))) {
            TimerQueue queue = TimerQueue.open(store, "queue", Column.int64("id"));
            AtomicInteger winners = new AtomicInteger();
            onEightThreads(() -> IntStream.range(0, 200)
                    .mapToObj(Key::of)
                    .forEach(key -> queue.owner().write(tx -> {
                        if (queue.get(key).isEmpty()) {
                            queue.schedule(tx, key, Instant.EPOCH, new byte[0]);
                            winners.incrementAndGet();
                        }
                    })));
            assertThat(winners).hasValue(200);
        }
    }

    @ParameterizedTest
    @EnumSource
    void noUpdateIsLostWhicheverHandleReads(Durability durability) {
        try (Store store = Store.open(directory, Options.defaults().withDurability(durability))) {
            IndexMap<String, Long> map = IndexMap.open(store, "map", KeyCodec.text(), ValueCodec.int64());
            map.put("n", 0L);
            Watermark mark = store.watermark("mark");
            mark.advance(Key.of(0));
            onEightThreads(() -> {
                for (int i = 0; i < 100; i++) {
                    map.compute("n", (key, unused) -> map.get("n") + 1);
                    store.write(tx -> {
                        try (Snapshot snapshot = store.snapshot()) {
                            assertThat(snapshot.doneThrough("mark"))
                                    .isEqualTo(tx.watermark("mark").doneThrough());
                        }
                        tx.watermark("mark")
                                .advance(Key.of(mark.doneThrough().orElseThrow().getLong(0) + 1));
                    });
                }
            });
            assertThat(map.get("n")).isEqualTo(800);
            assertThat(mark.doneThrough()).contains(Key.of(800));
        }
    }

    @Test
    void anErrorDoesNotCarryOutACommitThatCouldStillBeLost() {
        Semaphore syncs = new Semaphore(0);
        HookedDisk disk = new HookedDisk(directory);
        try (Store store = disk.open(Options.defaults());
                Race race = new Race()) {
            Index timers = TestStores.timers(store);
            disk.before("sync", syncs::acquireUninterruptibly);
            race.start(() -> timers.put(Key.of(0, 0), new byte[1]));
            race.await(syncs::hasQueuedThreads);
            Thread thrower = race.start(() -> {
                assertThatThrownBy(() -> store.write(tx -> {
                            throw new LinkageError("saw " + timers.count(Range.all()));
                        }))
                        .hasMessage("saw 1");
                assertThat(timers.count(Range.all())).isOne();
            });
            race.await(() -> thrower.getState() == Thread.State.WAITING || !thrower.isAlive());
            disk.unhook();
            syncs.release();
        }
    }
}
