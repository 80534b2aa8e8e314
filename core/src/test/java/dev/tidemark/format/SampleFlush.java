package dev.tidemark.format;

import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.Options;
import dev.tidemark.ScratchDirectory;
import dev.tidemark.Store;
import dev.tidemark.TestStores;
import dev.tidemark.internal.file.local.LocalDisk;
import dev.tidemark.internal.store.Tuning;
import dev.tidemark.sim.SeededBackground;
import dev.tidemark.space.StoreFiles;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;
import java.util.stream.IntStream;

/**
 * Writes a store that was killed in the middle of a flush: its header names a buffer, and both logs have buffered writes
 * and merges. Run it as {@link SampleStore} is run, into {@code stores/format-2-flush}.
 */
public final class SampleFlush {
    static final int ROWS = 2000;

    private final TreeMap<Key, String> rows = new TreeMap<>();
    private final Random random = new Random(1);

    private SampleFlush() {}

    public static void main(String[] args) throws IOException {
        new SampleFlush().writeTo(Path.of(args[0]));
    }

    private void writeTo(Path target) throws IOException {
        SeededBackground background = new SeededBackground(1);
        Tuning tiny = TestStores.tiny(1, background);
        Tuning tuning = new Tuning(
                tiny.chunkShift(),
                tiny.reservePages(),
                1000,
                1 << 20,
                new PageLimits(100, 100, 2),
                new Tuning.LogSizes(16_384, 16_384, 8192),
                new Tuning.Buffering(new BufferRule(2, Integer.MAX_VALUE), 20, 16),
                tiny.writeBufferBytes(),
                tiny.memory(),
                background,
                tiny.random());
        try (ScratchDirectory scratch = ScratchDirectory.create();
                Store store = TestStores.open(new LocalDisk(scratch.path()), Options.defaults(), tuning)) {
            Index timers = TestStores.timers(store);
            store.write(tx -> IntStream.range(0, ROWS).forEach(row -> put(tx.index("timers"), Key.of(row, row))));
            for (int flush = 0; flush < 2; flush++) {
                background.finishWork();
                while (!background.hasWork()) {
                    moveARow(timers);
                }
            }
            for (int move = 0; move < 20; move++) {
                moveARow(timers);
            }
            StoreFiles.copyAsIfKilled(scratch.path(), target);
        }
        SampleStore.writeLines(target.resolve("rows.txt"), List.copyOf(rows.values()));
    }

    private void moveARow(Index timers) {
        Key old = rows.ceilingKey(Key.of(random.nextInt(ROWS - 100)));
        timers.delete(old);
        rows.remove(old);
        put(timers, Key.of(random.nextInt(ROWS), old.getLong(1)));
    }

    private void put(Index timers, Key key) {
        byte[] value = new byte[24];
        random.nextBytes(value);
        rows.put(key, SampleStore.describe("timers", key, timers.put(key, value), value));
    }
}
