package dev.tidemark.damage;

import dev.tidemark.Stats;
import dev.tidemark.Store;
import dev.tidemark.crash.Contents;
import dev.tidemark.crash.Ledger;
import dev.tidemark.crash.Workload;
import dev.tidemark.internal.store.StoreDirectory;
import dev.tidemark.sim.SimulatedDisk;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Collectors;

/** The files of a random store, closed or killed, and what they should be read as. */
final class Specimen {
    static final int BLOCK_BYTES = 4096;

    /** Where a commit lies in the log, and what the store held before it. */
    private record Logged(int start, int end, Contents before) {}

    private final List<Logged> log = new ArrayList<>();
    private final Ledger ledger = new Ledger();
    private final Map<String, byte[]> earlierFiles;
    private final Map<String, byte[]> files;

    Specimen(SplittableRandom random) {
        SimulatedDisk disk = new SimulatedDisk(random.nextLong());
        Store store = disk.openStore();
        Workload workload = new Workload(random, store, true, ledger);
        work(store, workload, 20);
        earlierFiles = filesOf(disk);
        work(store, workload, 1 + random.nextInt(20));
        if (random.nextInt(3) == 0) {
            store.close();
            log.clear();
        }
        files = filesOf(disk);
    }

    private void work(Store store, Workload workload, int calls) {
        for (int call = 0; call < calls; call++) {
            Stats before = store.stats();
            Contents contents = ledger.current();
            workload.step();
            Stats after = store.stats();
            if (after.flushes() != before.flushes()) {
                log.clear();
            }
            int start = logEnd();
            if (BLOCK_BYTES + after.logBytes() > start) {
                log.add(new Logged(start, BLOCK_BYTES + (int) after.logBytes(), contents));
            }
        }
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

    int logEnd() {
        return log.isEmpty() ? BLOCK_BYTES : log.get(log.size() - 1).end;
    }

    /**
     * What the store may show, if it shows anything. That is the last commit alone, unless the damage reaches the last
     * record of the log: nothing vouches for that one, so it reads as a crash just before the damage.
     */
    List<Contents> allowedWith(byte[] damagedLog) {
        List<Contents> allowed = new ArrayList<>(List.of(ledger.current()));
        if (damagedLog != null && damagedLog.length == files.get(StoreDirectory.LOG).length) {
            List<Logged> hit =
                    log.stream().filter(each -> isChanged(each, damagedLog)).toList();
            if (!hit.isEmpty() && hit.get(hit.size() - 1).end == logEnd()) {
                hit.forEach(each -> allowed.add(each.before));
            }
        }
        return allowed;
    }

    private boolean isChanged(Logged commit, byte[] damagedLog) {
        byte[] intact = files.get(StoreDirectory.LOG);
        return !Arrays.equals(intact, commit.start, commit.end, damagedLog, commit.start, commit.end);
    }
}
