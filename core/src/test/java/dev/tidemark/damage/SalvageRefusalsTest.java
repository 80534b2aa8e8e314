package dev.tidemark.damage;

import static dev.tidemark.damage.Specimen.BLOCK_BYTES;
import static dev.tidemark.internal.store.StoreDirectory.DATA;
import static dev.tidemark.internal.store.StoreDirectory.LOCK;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.Store;
import dev.tidemark.StoreLockedException;
import dev.tidemark.TestStores;
import dev.tidemark.concurrency.ChildJvm;
import dev.tidemark.internal.file.Disk;
import dev.tidemark.sim.SimulatedDisk;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The directories that salvage must not read or write. */
class SalvageRefusalsTest {
    @TempDir
    Path original;

    @TempDir
    Path copy;

    @Test
    void aStoreThatIsOpenIsRefusedEvenIfItsLockIsGone() throws IOException {
        try (Store store = Store.open(original)) {
            assertThatThrownBy(() -> Store.salvage(original, copy)).isInstanceOf(StoreLockedException.class);
            assertThat(ChildJvm.run(List.of(), Salvager.class, original, copy))
                    .isEqualTo("StoreLockedException StoreLockedException");
            assertThat(store.verify().rows()).isZero();
        }
        assertThat(copy).isEmptyDirectory();
    }

    /** Tries with the lock file, and without it. */
    static final class Salvager {
        public static void main(String[] args) throws IOException {
            for (int attempt = 0; attempt < 2; attempt++) {
                try {
                    Store.salvage(Path.of(args[0]), Path.of(args[1]));
                } catch (StoreLockedException refused) {
                    System.out.print("StoreLockedException ");
                }
                Path.of(args[0], LOCK).toFile().delete();
            }
        }
    }

    @Test
    void noWriterOpensTheStoreMeanwhile() {
        loadTenRows();
        List<Long> refusals = new ArrayList<>();
        Disk watched = WatchedReads.of(original, position -> {
            assertThatThrownBy(() -> Store.open(original)).isInstanceOf(StoreLockedException.class);
            refusals.add(position);
        });
        assertThat(TestStores.salvage(watched, new SimulatedDisk(0)).rows()).isEqualTo(10);
        assertThat(refusals).isNotEmpty();
        Store.open(original).close();
    }

    @Test
    void aWriterThatNoLockFileKeptOutIsNoticed() throws IOException {
        loadTenRows();
        Files.delete(original.resolve(LOCK));
        Disk watched = WatchedReads.of(original, position -> {
            if (position >= 2 * BLOCK_BYTES && !Files.exists(original.resolve(LOCK))) {
                Store.open(original).close();
            }
        });
        SimulatedDisk target = new SimulatedDisk(0);
        assertThatThrownBy(() -> TestStores.salvage(watched, target)).isInstanceOf(StoreLockedException.class);
        assertThat(target.list()).doesNotContain(DATA);
    }

    @Test
    void aWrongDirectoryIsRefused() {
        assertThatThrownBy(() -> Store.salvage(original, copy))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining(DATA);
        assertThat(original).isEmptyDirectory();
        loadTenRows();
        assertThatThrownBy(() -> Store.salvage(original, original))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("empty directory");
        assertThat(Store.salvage(original, copy).rows()).isEqualTo(10);
    }

    private void loadTenRows() {
        try (Store store = Store.open(original)) {
            TestStores.loadTimers(store, 0, 10);
        }
    }
}
