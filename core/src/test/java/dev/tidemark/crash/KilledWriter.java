package dev.tidemark.crash;

import dev.tidemark.Column;
import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.Options;
import dev.tidemark.Range;
import dev.tidemark.Store;
import dev.tidemark.TestStores;
import dev.tidemark.Transaction;
import dev.tidemark.internal.file.local.LocalDisk;
import dev.tidemark.internal.store.SharedThreads;
import dev.tidemark.internal.store.Tuning;
import java.nio.file.Path;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * A process that commits from two threads until it is killed. After each commit it prints its number and its last id.
 * Commit {@code n} writes the rows {@code (n, i)}, deletes those of an earlier commit, and moves a watermark to n. It also
 * makes scattered writes to a second index, which stay in deltas.
 */
public final class KilledWriter {
    static final String PROGRESS = "progress";
    static final int COMMITS_KEPT = 20;
    static final String SCATTERED = "scattered";

    private KilledWriter() {}

    /** Takes the directory and a seed, which chooses the durability and the sizes. */
    public static void main(String[] arguments) {
        long seed = Long.parseLong(arguments[1]);
        Options options = (seed & 1) == 0 ? Options.defaults() : TestStores.BUFFERED;
        Tuning tuning = (seed & 2) == 0 ? Tuning.standard() : TestStores.tiny(seed, SharedThreads.INSTANCE);
        System.out.println("0 0");
        Store store = TestStores.open(new LocalDisk(Path.of(arguments[0])), options, tuning);
        TestStores.timers(store);
        store.index(SCATTERED, Column.int64("slot"));
        Thread.setDefaultUncaughtExceptionHandler((thread, failure) -> {
            failure.printStackTrace();
            Runtime.getRuntime().halt(2);
        });
        new Thread(() -> writeWhileHeard(store)).start();
        writeWhileHeard(store);
    }

    private static void writeWhileHeard(Store store) {
        while (!System.out.checkError()) {
            long[] numberAndId = store.compute(KilledWriter::nextCommit);
            System.out.println(numberAndId[0] + " " + numberAndId[1]);
            if (numberAndId[0] % 50 == 0) {
                store.compact();
            }
        }
    }

    private static long[] nextCommit(Transaction tx) {
        long number = numberOf(tx.watermark(PROGRESS).doneThrough()) + 1;
        Index timers = tx.index("timers");
        for (int row = 0; row < rowsOf(number); row++) {
            timers.put(Key.of(number, row), valueOf(number, row));
        }
        timers.deleteRange(Range.all().through(Key.of(number - COMMITS_KEPT)));
        Index scattered = tx.index(SCATTERED);
        scatter(number, scattered::put, scattered::delete);
        tx.watermark(PROGRESS).advance(Key.of(number));
        return new long[] {number, scattered.lastId()};
    }

    static void scatter(long commit, BiConsumer<Key, byte[]> put, Consumer<Key> delete) {
        SplittableRandom random = new SplittableRandom(commit);
        for (int row = 0; row < 4; row++) {
            byte[] value = new byte[100];
            random.nextBytes(value);
            put.accept(Key.of(random.nextInt(400)), value);
        }
        delete.accept(Key.of(random.nextInt(400)));
    }

    static long numberOf(Optional<Key> progress) {
        return progress.map(key -> key.getLong(0)).orElse(0L);
    }

    static int rowsOf(long commit) {
        return commit % 16 == 0 ? 200 : 3;
    }

    static byte[] valueOf(long commit, int row) {
        SplittableRandom random = new SplittableRandom(commit * 1000 + row);
        byte[] value = new byte[random.nextInt(random.nextInt(20) == 0 ? 20_000 : 200)];
        random.nextBytes(value);
        return value;
    }
}
