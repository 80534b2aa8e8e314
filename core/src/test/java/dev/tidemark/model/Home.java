package dev.tidemark.model;

import dev.tidemark.Options;
import dev.tidemark.Store;
import dev.tidemark.TestStores;
import dev.tidemark.internal.store.Tuning;
import dev.tidemark.sim.SimulatedDisk;
import java.nio.file.Path;
import java.util.SplittableRandom;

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

    record Standard(Path directory) implements Home {
        @Override
        public Store open() {
            return Store.open(directory, TestStores.BUFFERED);
        }
    }

    record Tiny(Path directory, SplittableRandom salts) implements Home {
        @Override
        public Store open() {
            return TestStores.openTiny(directory, salts.nextLong());
        }

        @Override
        public long spareBytes() {
            return 128 * Room.PAGE_BYTES;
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
