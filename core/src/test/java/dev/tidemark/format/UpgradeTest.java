package dev.tidemark.format;

import static dev.tidemark.internal.store.StoreDirectory.DATA;
import static dev.tidemark.internal.store.StoreDirectory.LOG;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Column;
import dev.tidemark.FullDisk;
import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Store;
import dev.tidemark.internal.file.DiskFile;
import dev.tidemark.internal.page.Header;
import dev.tidemark.internal.page.HeaderSlots;
import dev.tidemark.sim.SimulatedDisk;
import dev.tidemark.sim.Step;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Opening a store of format 1 upgrades it, and a crash at any step of that loses nothing. */
class UpgradeTest {
    private static SimulatedDisk diskWith(String saved) throws IOException {
        SimulatedDisk disk = new SimulatedDisk(1);
        for (String name : List.of(DATA, LOG)) {
            try (InputStream in = UpgradeTest.class.getResourceAsStream("/stores/" + saved + "/" + name);
                    DiskFile file = disk.open(name)) {
                file.write(0, ByteBuffer.wrap(in.readAllBytes()));
                file.sync();
            }
        }
        disk.syncDirectory();
        return disk;
    }

    private static int formatOf(SimulatedDisk disk) {
        try (DiskFile data = disk.open(DATA)) {
            return new HeaderSlots(data).read().format();
        }
    }

    /** Every row with its id, every watermark, and who guards each. */
    private static List<Object> contentsOf(SimulatedDisk disk) {
        List<Object> contents = new ArrayList<>();
        try (Store store = disk.openStore()) {
            store.verify();
            for (String name : store.indexNames()) {
                contents.addAll(List.of(
                        name,
                        store.guardOf(name),
                        store.index(name).stream(Range.all()).toList()));
            }
            for (String name : store.watermarkNames()) {
                contents.addAll(
                        List.of(name, store.guardOf(name), store.watermark(name).doneThrough()));
            }
        }
        return contents;
    }

    @ParameterizedTest
    @ValueSource(strings = {"format-1", "format-1-workflows/killed", "format-1-workflows/closed"})
    void aCrashAtAnyStepLosesNothing(String saved) throws IOException {
        SimulatedDisk disk = diskWith(saved);
        assertThat(formatOf(disk)).isOne();
        List<Object> whole = contentsOf(disk.afterKill());
        List<SimulatedDisk> crashed = new ArrayList<>();
        disk.beforeEachStep(step -> {
            crashed.add(disk.afterKill());
            for (int draw = step.isSync() ? 12 : 1; draw > 0; draw--) {
                crashed.add(disk.afterPowerCut());
            }
        });
        disk.openStore();
        assertThat(formatOf(disk)).isEqualTo(2);
        assertThat(crashed).map(UpgradeTest::formatOf).contains(1, 2);
        crashed.forEach(survivor -> assertThat(contentsOf(survivor)).isEqualTo(whole));
    }

    /** The header that is there must be written again as it is, or a tear could take the only whole one. */
    @Test
    void aStoreWithOneDamagedHeaderSurvivesACrashDuringItsUpgrade() throws IOException {
        SimulatedDisk disk = diskWith("format-1");
        DiskFile data = disk.open(DATA);
        data.write(4096, ByteBuffer.allocate(512));
        data.sync();
        disk.beforeEachStep(step -> {
            for (int draw = 0; draw < 200 && step.equals(new Step(Step.Kind.SYNC, DATA)); draw++) {
                assertThat(formatOf(disk.afterPowerCut())).isBetween(1, 2);
            }
        });
        assertThat(disk.openStore().verify().rows()).isEqualTo(224);
    }

    /** In pieces some would take more than the page that format 1 gave each, which a full disk does not have. */
    @Test
    void theValuesInItsLogTakeThePagesThatTheyHad() {
        SimulatedDisk disk = new SimulatedDisk(1);
        Index rows = FullDisk.open(disk).index("rows", Column.int64("n"));
        for (int row = 0; row < 30; row++) {
            rows.put(Key.of(row), new byte[2100]);
        }
        SimulatedDisk killed = disk.afterKill();
        try (DiskFile data = killed.open(DATA)) {
            HeaderSlots slots = new HeaderSlots(data);
            Header last = slots.read();
            slots.write(new Header(
                    1,
                    last.storeId(),
                    last.sequence(),
                    last.manifest(),
                    last.pageCount(),
                    last.idReservation(),
                    last.logs(),
                    0,
                    last.earlier()));
        }
        try (Store upgraded = FullDisk.open(killed)) {
            assertThat(upgraded.verify().rows()).isEqualTo(30);
            assertThat(upgraded.stats().usedBytes() / 4096).isBetween(30L, 35L);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"format-1-workflows/killed", "format-1-workflows/closed"})
    void itNeedsNoRoomOnTheDisk(String saved) throws IOException {
        SimulatedDisk disk = diskWith(saved);
        List<Object> whole = contentsOf(disk.afterKill());
        disk.setFreeBytes(0);
        assertThat(contentsOf(disk)).isEqualTo(whole);
        assertThat(formatOf(disk)).isEqualTo(2);
    }
}
