package dev.tidemark.format;

import static dev.tidemark.format.SavedStores.diskWith;
import static dev.tidemark.internal.store.StoreDirectory.DATA;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.Column;
import dev.tidemark.FullDisk;
import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.Store;
import dev.tidemark.StoreFullException;
import dev.tidemark.damage.StoredImage;
import dev.tidemark.internal.catalog.Manifest;
import dev.tidemark.internal.file.DiskFile;
import dev.tidemark.internal.migration.OldFormats;
import dev.tidemark.internal.page.Header;
import dev.tidemark.internal.page.HeaderSlots;
import dev.tidemark.internal.page.PageCopies;
import dev.tidemark.internal.tree.Bounds;
import dev.tidemark.internal.tree.Branch;
import dev.tidemark.internal.tree.TreePage;
import dev.tidemark.sim.SimulatedDisk;
import dev.tidemark.sim.Step;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Opening a store of an earlier format upgrades it, and a crash at any step of that loses nothing. */
class UpgradeTest {
    private static int formatOf(SimulatedDisk disk) {
        try (DiskFile data = disk.open(DATA)) {
            return new HeaderSlots(data).read().format();
        }
    }

    private static String contentsOf(SimulatedDisk disk) {
        return SavedStores.summaryOf(FullDisk.open(disk));
    }

    /** With the tiny sizes, so that it spills and fills deltas on the way. */
    @ParameterizedTest
    @CsvSource({
        "format-1, 1",
        "format-1-deep, 1",
        "format-1-workflows/killed, 1",
        "format-1-workflows/closed, 1",
        "format-2, 2",
        "format-2-flush, 2"
    })
    void aCrashAtAnyStepLosesNothing(String saved, int format) throws IOException {
        SimulatedDisk disk = diskWith(saved);
        assertThat(formatOf(disk)).isEqualTo(format);
        String whole = contentsOf(disk.afterKill());

        List<SimulatedDisk> crashed = new ArrayList<>();
        disk.beforeEachStep(step -> {
            crashed.add(disk.afterKill());
            for (int draw = step.isSync() ? 12 : 1; draw > 0; draw--) {
                crashed.add(disk.afterPowerCut());
            }
        });
        disk.openStore();

        assertThat(formatOf(disk)).isEqualTo(3);
        assertThat(crashed).map(UpgradeTest::formatOf).contains(format, 3);
        crashed.forEach(survivor ->
                assertThat(SavedStores.summaryOf(survivor.openStore())).isEqualTo(whole));
    }

    /** It is too large to crash at every step. A cut before a sync can leave whatever an earlier one could. */
    @Test
    void aCrashWhileAFullBufferBecomesDeltasLosesNothing() throws IOException {
        SimulatedDisk disk = diskWith("format-2-service/killed.zip");
        List<SimulatedDisk> crashed = new ArrayList<>();
        disk.beforeEachStep(step -> {
            if (step.equals(new Step(Step.Kind.SYNC, DATA))) {
                crashed.add(disk.afterPowerCut());
            }
        });
        String whole = SavedStores.summaryOf(FullDisk.open(disk));

        assertThat(StoredImage.on(disk).pages()).hasSizeGreaterThan(10);
        assertThat(crashed).map(UpgradeTest::formatOf).contains(2);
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
                assertThat(formatOf(disk.afterPowerCut())).isIn(1, 3);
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
    @ValueSource(
            strings = {
                "format-1-workflows/killed",
                "format-1-workflows/closed",
                "format-2",
                "format-2-flush",
                "format-2-kafka/window-by-time.zip/killed",
                "format-2-service/killed.zip",
                "format-2-service/closed.zip"
            })
    void itNeedsNoRoomOnTheDisk(String saved) throws IOException {
        SimulatedDisk disk = diskWith(saved);
        String whole = contentsOf(disk.afterKill());
        disk.setFreeBytes(0);

        assertThat(contentsOf(disk)).isEqualTo(whole);
        assertThat(formatOf(disk)).isEqualTo(3);
    }

    /** A buffer's image can need more than the free pages. Here those are holes, so that a small one does. */
    @Test
    void oneThatDoesNotFitIsRefusedAndChangesNothingUntilThereIsRoom() throws IOException {
        SimulatedDisk saved = diskWith("format-2-service/killed.zip");
        SimulatedDisk disk = withoutFreePages(saved);
        String whole = contentsOf(saved);
        disk.setFreeBytes(8 * 4096);

        assertThatThrownBy(() -> FullDisk.open(disk)).isInstanceOf(StoreFullException.class);

        assertThat(formatOf(disk)).isEqualTo(2);
        assertThat(disk.openFiles()).isZero();
        disk.liftSpaceLimit();
        assertThat(contentsOf(disk)).isEqualTo(whole);
    }

    @Test
    void aDamagedLeafOfABufferIsReportedAndNotCopied() throws IOException {
        SimulatedDisk disk = diskWith("format-2-service/killed.zip");
        int leaf;
        try (DiskFile data = disk.open(DATA)) {
            Header header = new HeaderSlots(data).read();
            PageCopies pages = new PageCopies(data);
            Manifest manifest = Manifest.decode(header.manifest().read(pages, page -> {}), header.pageCount());
            Branch first = Branch.of(OldFormats.buffersOf(manifest).get(0).young());
            while (!first.isLeaf()) {
                first = new TreePage(pages, first.top()).children(Bounds.ALL).get(0);
            }
            leaf = first.top().page();
            data.write((leaf + 1) * 4096L - Integer.BYTES, ByteBuffer.allocate(Integer.BYTES));
        }

        assertThatThrownBy(() -> FullDisk.open(disk)).hasMessageContainingAll("page " + leaf + " ", "checksum");
        assertThat(formatOf(disk)).isEqualTo(2);
    }

    private static SimulatedDisk withoutFreePages(SimulatedDisk original) {
        SimulatedDisk sparse = original.afterKill();
        sparse.delete(DATA);
        try (DiskFile from = original.open(DATA);
                DiskFile to = sparse.open(DATA)) {
            Header header = new HeaderSlots(from).read();
            BitSet manifest = new BitSet();
            BitSet free = Manifest.decode(
                            header.manifest().read(new PageCopies(from), manifest::set), header.pageCount())
                    .free();
            free.andNot(manifest);
            to.setLength(from.length());
            free.set(header.pageCount());
            for (int page = 0, end; page < header.pageCount(); page = free.nextClearBit(end)) {
                end = free.nextSetBit(page);
                byte[] bytes = new byte[(end - page) * 4096];
                from.read(page * 4096L, bytes);
                to.write(page * 4096L, ByteBuffer.wrap(bytes));
            }
        }
        return sparse;
    }
}
