package dev.tidemark.model;

import dev.tidemark.Options;
import dev.tidemark.Store;
import dev.tidemark.TestStores;
import dev.tidemark.internal.file.local.LocalDisk;
import dev.tidemark.internal.store.Tuning;
import dev.tidemark.sim.SeededBackground;
import dev.tidemark.sim.SimulatedDisk;
import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;

/** Where a history's store lives, and how it is restarted. */
interface Home {
    Store open();

    default Store reopen(Store store) {
        store.close();
        return open();
    }

    /** What the file may hold besides rows: the reserve, pages that wait for a flush, and a step of growth. */
    default long spareBytes() {
        return 6 << 20;
    }

    /** Lets a little background work run, if it is the test that decides when. */
    default void workBeside() {}

    /** Runs the half of a fold that is done beside the writer, under the same condition. Also in a transaction. */
    default void prepareFold() {}

    /** Leaves the store alone until it has folded its deltas, which {@code isFolded} tells, or for a while. */
    default void idle(BooleanSupplier isFolded) {
        for (int tries = 0; tries < 300 && !isFolded.getAsBoolean(); tries++) {
            LockSupport.parkNanos(100_000_000);
        }
    }

    record Standard(Path directory) implements Home {
        @Override
        public Store open() {
            return Store.open(directory, TestStores.BUFFERED);
        }
    }

    final class Tiny implements Home {
        private final Path directory;
        private final SplittableRandom random;
        private SeededBackground background;

        Tiny(Path directory, SplittableRandom random) {
            this.directory = directory;
            this.random = random;
        }

        @Override
        public Store open() {
            background = new SeededBackground(random.nextLong());
            return TestStores.open(
                    new LocalDisk(directory), TestStores.BUFFERED, TestStores.tiny(random.nextLong(), background));
        }

        @Override
        public void workBeside() {
            for (int steps = random.nextInt(8); steps > 0; steps--) {
                background.step();
            }
        }

        @Override
        public void prepareFold() {
            boolean goesOn = true;
            while (goesOn) {
                goesOn = background.stepFold() && random.nextInt(8) > 0;
            }
        }

        @Override
        public void idle(BooleanSupplier isFolded) {
            if (!isFolded.getAsBoolean()) {
                background.idle();
            }
        }

        @Override
        public long spareBytes() {
            return (128 + 3 * 60) * Room.PAGE_BYTES;
        }
    }

    /** Default options, and a power cut for each restart, so that the largest records are replayed. */
    final class CutOff implements Home {
        private SimulatedDisk disk;

        CutOff(long seed) {
            disk = new SimulatedDisk(seed);
        }

        @Override
        public Store open() {
            return TestStores.open(disk, Options.defaults(), Tuning.standard());
        }

        @Override
        public Store reopen(Store store) {
            disk = disk.afterPowerCut();
            // The survivor is a copy, so this only ends the old store's threads.
            store.close();
            return open();
        }
    }
}
