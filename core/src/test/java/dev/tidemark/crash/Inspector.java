package dev.tidemark.crash;

import static org.junit.jupiter.api.Assertions.assertEquals;

import dev.tidemark.Key;
import dev.tidemark.Options;
import dev.tidemark.Stats;
import dev.tidemark.Store;
import dev.tidemark.TestStores;
import dev.tidemark.Verification;
import dev.tidemark.internal.store.DataFileNames;
import dev.tidemark.internal.store.StoreDirectory;
import dev.tidemark.model.Room;
import dev.tidemark.sim.SimulatedDisk;
import java.util.SplittableRandom;

/** Crashes copies of a disk, and holds what they recover to a ledger. */
final class Inspector {
    /** The headers, the catalog, and pages at the edges of two small trees. */
    private static final long FIXED_BYTES = 16 * 4096;
    /** The reserve, a step of growth, the largest transaction that was rolled back or lost, and two images with claims. */
    private static final long SPARE_BYTES = (160 + 3 * 60) * 4096;

    private final SplittableRandom random;
    private long crashes;
    /** The most that the rows of any survivor needed. Crashes must not make the file grow beyond that. */
    private long peakBytes;

    private AssertionError firstFailure;

    Inspector(SplittableRandom random) {
        this.random = random;
    }

    /** Each was opened, compared with the model and verified. */
    long crashes() {
        return crashes;
    }

    /** Always cuts power. At times it also kills the process, and cuts power while the next one recovers. */
    void crash(SimulatedDisk disk, Ledger ledger, String when) {
        requireNoFailure();
        try {
            inspect(disk.afterPowerCut(), ledger.withoutCache());
            switch (random.nextInt(8)) {
                case 0 -> inspect(disk.afterKill(), ledger.copy());
                case 1, 2 -> cutPowerDuringRecovery(disk.afterKill(), ledger);
                default -> {}
            }
        } catch (RuntimeException | AssertionError failure) {
            firstFailure = new AssertionError("Crash " + crashes + ", " + when + ": " + failure, failure);
            throw firstFailure;
        }
    }

    /** Inspections run inside the store's own calls to the disk, so the store may have caught or wrapped a failure. */
    void requireNoFailure() {
        if (firstFailure != null) {
            throw firstFailure;
        }
    }

    private void cutPowerDuringRecovery(SimulatedDisk killed, Ledger ledger) {
        RandomMoment<SimulatedDisk> cut = new RandomMoment<>(random);
        // A cut just before a sync can leave whatever an earlier one could.
        killed.beforeEachStep(step -> {
            if (step.isSync()) {
                cut.offer(killed::afterPowerCut);
            }
        });
        open(killed);
        inspect(cut.chosen(), ledger.withoutCache());
    }

    private void inspect(SimulatedDisk disk, Ledger ledger) {
        crashes++;
        Store store = open(disk);
        Contents found = Contents.of(store);
        ledger.settleOn(found);
        verify(disk, store, found);
        assertEquals(
                1,
                disk.list().stream()
                        .filter(file -> file.startsWith(StoreDirectory.DATA))
                        .count(),
                "Data files");
        if (random.nextInt(16) == 0) {
            inspect(disk.afterPowerCut(), ledger.copy());
        }
        disk.liftSpaceLimit();
        ledger.noteId(TestStores.timers(store).put(Key.of(0, 0), new byte[0]));
        ledger.noteEpoch(store.acquire(Workload.OWNER).epoch());
    }

    private void verify(SimulatedDisk disk, Store store, Contents contents) {
        Verification found = store.verify();
        assertEquals(contents.rows(), found.rows());

        long roomBytes = contents.roomBytes();
        peakBytes = Math.max(peakBytes, roomBytes);
        // A deleted row may keep its room, and its tree's levels, until its delta is folded.
        if (store.stats().usedBytes() > FIXED_BYTES + roomBytes || found.depth() > Room.levels(found.rows())) {
            disk.liftSpaceLimit();
            store.write(tx -> {});
            disk.background().idle();
            found = store.verify();
        }
        Room.assertDepth(found.depth(), contents.rows());
        Stats stats = store.stats();
        Room.assertBytes("The recovered commit", stats.usedBytes(), FIXED_BYTES + roomBytes);
        // During a flush there are the newest rows and those of two headers.
        Room.assertBytes("The recovered file", stats.dataFileBytes(), SPARE_BYTES + 3 * peakBytes);
    }

    /** A full disk may refuse a new store, but must never refuse to open one that exists. */
    static Store open(SimulatedDisk disk, Options options) {
        if (!disk.list().contains(DataFileNames.current(disk.list()))) {
            disk.liftSpaceLimit();
        }
        return disk.openStore(options);
    }

    private static Store open(SimulatedDisk disk) {
        return open(disk, Options.defaults());
    }

    /** Until a backup has returned, a crash may also leave no store at all. */
    void crashBackup(SimulatedDisk target, Ledger ledger, boolean hasReturned) {
        SimulatedDisk survivor = target.afterPowerCut();
        if (hasReturned || survivor.list().contains(StoreDirectory.DATA)) {
            crashes++;
            Store copy = survivor.openStore(Options.defaults().withCreateIfMissing(false));
            assertEquals(ledger.current(), Contents.of(copy), "A backup");
            verify(survivor, copy, ledger.current());
        }
    }
}
