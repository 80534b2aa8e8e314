package dev.tidemark.damage;

import static dev.tidemark.internal.store.StoreDirectory.DATA;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.Column;
import dev.tidemark.CorruptStoreException;
import dev.tidemark.FullDisk;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.Store;
import dev.tidemark.crash.Contents;
import dev.tidemark.internal.file.DiskFile;
import dev.tidemark.sim.SimulatedDisk;
import dev.tidemark.space.StoreFiles;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A page of the image of the deltas is damaged, lost or out of date. That is always reported, and salvage names the rows. */
class DamagedImageTest {
    private static final int PAGE_BYTES = 4096;
    private static final List<String> INDEXES = List.of("first", "second", "third");
    private static final int ROWS = 600;

    enum Fault {
        FLIPPED_BIT,
        ZEROED,
        /** A sound page with the same number, from an earlier flush. */
        STALE
    }

    private final SplittableRandom random = new SplittableRandom(1);
    private final Map<Integer, byte[]> earlierPages = new TreeMap<>();
    private final Store store;
    private final int[] pages;
    private SimulatedDisk disk = new SimulatedDisk(1);

    @TempDir
    Path directory;

    /** Each opening after a kill writes an image, and the last takes the pages of an earlier one. */
    DamagedImageTest() {
        try (Store loading = FullDisk.open(disk)) {
            loading.write(tx -> INDEXES.forEach(name -> IntStream.range(0, ROWS)
                    .forEach(row -> tx.index(name, Column.int64("n")).put(Key.of(2 * row), new byte[60]))));
        }
        Store opened = FullDisk.open(disk);
        for (int changes : new int[] {100, 2, 2}) {
            for (int page : StoredImage.on(disk).pages()) {
                earlierPages.put(page, pageOf(disk, page));
            }
            change(opened, changes);
            disk = disk.afterKill();
            opened = FullDisk.open(disk);
        }
        store = opened;
        pages = StoredImage.on(disk).pages();
        assertThat(pages).hasSizeGreaterThan(4);
    }

    /** Inserts, overwrites and deletes. */
    private void change(Store target, int count) {
        target.write(tx -> INDEXES.forEach(name -> {
            for (int i = 0; i < count; i++) {
                tx.index(name).put(Key.of(random.nextInt(2 * ROWS)), new byte[61]);
                tx.index(name).delete(Key.of(random.nextInt(2 * ROWS)));
            }
        }));
    }

    private IntStream victims(Fault fault) {
        int[] victims = Arrays.stream(pages)
                .filter(page -> fault != Fault.STALE || earlierPages.containsKey(page))
                .toArray();
        assertThat(victims).hasSizeGreaterThan(3);
        return Arrays.stream(victims);
    }

    private static byte[] pageOf(SimulatedDisk from, int page) {
        return Arrays.copyOfRange(from.contentsOf(DATA), page * PAGE_BYTES, (page + 1) * PAGE_BYTES);
    }

    private SimulatedDisk damage(SimulatedDisk target, Fault fault, int page) {
        byte[] flipped = pageOf(target, page);
        flipped[random.nextInt(PAGE_BYTES)] ^= 1;
        return write(
                target,
                page,
                switch (fault) {
                    case FLIPPED_BIT -> flipped;
                    case ZEROED -> new byte[PAGE_BYTES];
                    case STALE -> earlierPages.get(page);
                });
    }

    private static SimulatedDisk write(SimulatedDisk target, int page, byte[] bytes) {
        try (DiskFile file = target.open(DATA)) {
            file.write((long) page * PAGE_BYTES, ByteBuffer.wrap(bytes));
        }
        return target;
    }

    private Path save(SimulatedDisk from) {
        try {
            for (String name : StoreFiles.NAMES) {
                Files.write(directory.resolve(name), from.contentsOf(name));
            }
            return directory;
        } catch (IOException failure) {
            throw new UncheckedIOException(failure);
        }
    }

    private static List<Row> rowsOf(Store from) {
        return INDEXES.stream()
                .flatMap(name -> from.index(name).stream(Range.all()))
                .toList();
    }

    private static void assertReports(int page, Runnable call) {
        assertThatThrownBy(call::run)
                .isInstanceOf(CorruptStoreException.class)
                .hasMessageContaining("page " + page + " ");
    }

    @ParameterizedTest
    @EnumSource
    void anOpeningNamesThePage(Fault fault) {
        victims(fault).forEach(page -> {
            SimulatedDisk damaged = damage(disk.afterKill(), fault, page);
            assertReports(page, () -> Store.openReadOnly(save(damaged)));
            assertReports(page, () -> FullDisk.open(damaged));
            assertThat(damaged.openFiles()).isZero();
        });
    }

    @ParameterizedTest
    @EnumSource
    void verifyNamesAPageThatWentBadAfterTheOpening(Fault fault) {
        victims(fault).forEach(page -> {
            byte[] sound = pageOf(disk, page);
            damage(disk, fault, page);
            assertReports(page, store::verify);
            write(disk, page, sound);
            store.verify();
        });
    }

    /** It reads the entries from the image each time that it needs them. */
    @Test
    void aReadOnlyStoreNamesAPageThatWentBadAfterTheOpening() throws IOException {
        try (Store readOnly = Store.openReadOnly(save(disk));
                RandomAccessFile file =
                        new RandomAccessFile(directory.resolve(DATA).toFile(), "rw")) {
            assertThat(rowsOf(readOnly)).isEqualTo(rowsOf(store));
            file.seek((pages[1] + 1L) * PAGE_BYTES - Integer.BYTES);
            file.writeInt(0);

            assertReports(pages[1], () -> rowsOf(readOnly));
        }
    }

    /** The deltas are in memory, so the next flush replaces the page. */
    @Test
    void aStoreThatIsOpenLosesNothingByIt() {
        Contents whole = Contents.of(store);
        damage(disk, Fault.ZEROED, pages[1]);
        store.close();

        assertThat(Contents.of(FullDisk.open(disk))).isEqualTo(whole);
    }

    @ParameterizedTest
    @EnumSource
    void salvageReportsEveryRowThatIsMissingOrOutOfDate(Fault fault) throws IOException {
        change(store, 5);
        Contents truth = Contents.of(store);
        List<DamageRun.Outcome> outcomes = new ArrayList<>();
        for (int page : victims(fault).toArray()) {
            Salvaged salvaged = Salvaged.from(save(damage(disk.afterKill(), fault, page)));
            outcomes.add(salvaged.checkAgainst(truth));
            assertThat(salvaged.report().losses().stream()
                            .map(loss -> loss.index().orElseThrow())
                            .distinct())
                    .as("The other pages are still used")
                    .hasSizeBetween(1, 2);
        }
        assertThat(outcomes).contains(DamageRun.Outcome.SALVAGED_WITH_OLD_ROWS);
    }

    @Test
    void salvageDoesSoWhenManyPagesAreLost() throws IOException {
        Contents truth = Contents.of(store);
        for (int oneIn : new int[] {1, 2, 2, 2, 3, 3}) {
            SimulatedDisk damaged = disk.afterKill();
            Arrays.stream(pages)
                    .filter(page -> random.nextInt(oneIn) == 0)
                    .forEach(page -> damage(damaged, Fault.ZEROED, page));
            Salvaged.from(save(damaged)).checkAgainst(truth);
        }
    }
}
