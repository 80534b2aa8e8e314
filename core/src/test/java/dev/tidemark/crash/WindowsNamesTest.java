package dev.tidemark.crash;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.OutcomeUnknownException;
import dev.tidemark.Snapshot;
import dev.tidemark.Store;
import dev.tidemark.TestStores;
import dev.tidemark.sim.SimulatedDisk;
import dev.tidemark.sim.Step;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Nothing may rest on a name that is not yet durable, where only a sync of its file makes it so. */
class WindowsNamesTest {
    private final SimulatedDisk disk = new SimulatedDisk(1).withWindowsRules(true);

    @Test
    void noLogOutlivesTheDataFileOfACreationThatWasKilledAfterItsRename() {
        List<SimulatedDisk> kills = new ArrayList<>();
        disk.beforeEachStep(step -> {
            if (kills.isEmpty() && disk.list().contains("tidemark.data")) {
                kills.add(disk.afterKill());
            }
        });
        disk.openStore();

        SimulatedDisk killed = kills.get(0);
        List<SimulatedDisk> cuts = new ArrayList<>();
        killed.beforeEachStep(step -> {
            if (step.isSync()) {
                powerCutsOf(killed).forEach(cuts::add);
            }
        });
        killed.openStore();

        assertThat(cuts)
                .filteredOn(cut -> cut.list().contains("tidemark.log"))
                .isNotEmpty()
                .allSatisfy(cut -> assertThat(cut.list()).contains("tidemark.data"));
    }

    @Test
    void noDataFileIsDeletedOnceTheNewestNameCouldNotBeSynced() {
        Store store = disk.openStore();
        TestStores.loadTimers(store, 0, 10);
        // It keeps the first file, so that closing has something to delete.
        Snapshot snapshot = store.snapshot();
        store.compact();
        disk.failWhen(new Step(Step.Kind.SYNC, "tidemark.data-2")::equals);
        assertThatThrownBy(store::compact).isInstanceOf(OutcomeUnknownException.class);
        snapshot.close();
        store.close();

        assertThat(disk.list()).contains("tidemark.data", "tidemark.data-1");
        assertThat(powerCutsOf(disk))
                .allSatisfy(cut -> assertThat(cut.openStore().verify().rows()).isEqualTo(10));
    }

    private static Stream<SimulatedDisk> powerCutsOf(SimulatedDisk disk) {
        return Stream.generate(disk::afterPowerCut).limit(10);
    }
}
