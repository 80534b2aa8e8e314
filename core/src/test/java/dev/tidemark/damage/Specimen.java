package dev.tidemark.damage;

import dev.tidemark.Store;
import dev.tidemark.crash.Contents;
import dev.tidemark.crash.Ledger;
import dev.tidemark.crash.Workload;
import dev.tidemark.sim.SimulatedDisk;
import java.util.Collections;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Collectors;

/** The files of a random store, closed or killed, and what they should be read as. */
final class Specimen {
    static final int BLOCK_BYTES = 4096;

    private final Ledger ledger = new Ledger();
    private final Map<String, byte[]> earlierFiles;
    private final Map<String, byte[]> files;
    private final int logBytes;
    private final int[] imagePages;

    Specimen(SplittableRandom random) {
        SimulatedDisk disk = new SimulatedDisk(random.nextLong());
        Store store = disk.openStore();
        Workload workload = new Workload(random, store, true, ledger);
        Runnable call = () -> {
            workload.step();
            // Seldom enough that some are killed in the middle of a flush, with records in both logs.
            for (int steps = random.nextInt(3); steps > 0; steps--) {
                disk.background().step();
            }
        };
        Collections.nCopies(20, call).forEach(Runnable::run);
        earlierFiles = filesOf(disk);
        Collections.nCopies(1 + random.nextInt(20), call).forEach(Runnable::run);
        logBytes = (int) store.stats().logBytes();
        if (random.nextInt(3) == 0) {
            store.close();
        }
        files = filesOf(disk);
        imagePages = StoredImage.on(disk).pages();
    }

    private static Map<String, byte[]> filesOf(SimulatedDisk disk) {
        return disk.list().stream().collect(Collectors.toMap(name -> name, disk::contentsOf));
    }

    byte[] file(String name) {
        return files.get(name).clone();
    }

    /** The file as it was some commits ago. */
    byte[] earlierFile(String name) {
        return earlierFiles.get(name);
    }

    /** Those of the image of the deltas, if its header has one. */
    int[] imagePages() {
        return imagePages.clone();
    }

    /** No record of either log lies past this. */
    int logEnd() {
        return BLOCK_BYTES + logBytes;
    }

    /** All that the store may show, if it shows anything. */
    Contents lastCommit() {
        return ledger.current();
    }
}
