package dev.tidemark.crash;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.Store;
import dev.tidemark.TestStores;
import dev.tidemark.sim.SimulatedDisk;
import dev.tidemark.sim.Step;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class TornRecordTest {
    private static final int COMMITS = 20;

    @Test
    void aKillInTheMiddleOfABufferedRecordLosesAtMostThatCommit() {
        SimulatedDisk disk = new SimulatedDisk(1);
        Index timers = TestStores.timers(disk.openStore(TestStores.BUFFERED));
        List<SimulatedDisk> killed = new ArrayList<>();
        disk.beforeEachStep(step -> {
            if (step.kind() == Step.Kind.FINISH_WRITE) {
                killed.add(disk.afterKill());
            }
        });
        List<Long> lostCommits = new ArrayList<>();
        for (long rows = 1; rows <= COMMITS; rows++) {
            timers.put(Key.of(rows, rows), TestStores.valueFor(rows));
            for (SimulatedDisk survivor : killed) {
                try (Store store = survivor.openStore()) {
                    lostCommits.add(rows - store.verify().rows());
                }
            }
            killed.clear();
        }
        assertThat(lostCommits).isSubsetOf(0L, 1L).contains(1L);
    }
}
