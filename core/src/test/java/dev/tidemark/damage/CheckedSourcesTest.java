package dev.tidemark.damage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.Column;
import dev.tidemark.CorruptStoreException;
import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.Store;
import dev.tidemark.TestStores;
import dev.tidemark.concurrency.HookedDisk;
import dev.tidemark.internal.catalog.Catalog;
import dev.tidemark.internal.file.DiskFile;
import dev.tidemark.internal.page.PageChain;
import dev.tidemark.internal.page.PageSource;
import dev.tidemark.internal.store.DataFile;
import dev.tidemark.internal.store.StoreDirectory;
import dev.tidemark.internal.telemetry.Counters;
import dev.tidemark.internal.tree.Bounds;
import dev.tidemark.internal.tree.IndexEditor;
import dev.tidemark.internal.tree.RowCursor;
import dev.tidemark.internal.tree.TreeReader;
import dev.tidemark.sim.SimulatedDisk;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.zip.GZIPInputStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;

/** Work that takes something from a page without making a private copy of it still checks that page. */
class CheckedSourcesTest {
    private final SimulatedDisk disk = new SimulatedDisk(1);

    @Test
    void aRebuildChecksEachLeaf() throws IOException {
        try (DataFile data = loadDeepTree()) {
            int leaf = pathTo(data, keys(data).get(45)).get(0);
            damage(leaf);

            assertReports(leaf, editor(data)::rebuildDeepTrees);
        }
    }

    /** The delete leaves only the last leaf, under a chain of pages that it has not changed. */
    @Test
    void shorteningChecksEachTopPageThatItDrops() throws IOException {
        try (DataFile data = loadDeepTree()) {
            List<byte[]> keys = keys(data);
            List<Integer> path = pathTo(data, keys.get(keys.size() - 1));
            byte[] firstKept = keys.stream()
                    .filter(key -> pathTo(data, key).equals(path))
                    .findFirst()
                    .orElseThrow();
            damage(path.get(1));

            assertReports(path.get(1), () -> editor(data).deleteRange(Bounds.ALL.before(firstKept)));
        }
    }

    /** The first leaf has no row to delete, but its first key says where the delete of pieces starts. */
    @Test
    void aDeleteOfPiecesChecksTheLeavesThatBoundIt() {
        long lastKept = 0;
        try (Store store = disk.openStore()) {
            Index rows = store.index("rows", Column.int64("n"));
            for (int row = 0; row < 40; row++) {
                lastKept = rows.put(Key.of(row), new byte[300]);
            }
            rows.put(Key.of(40), new byte[2500]);
        }
        Bounds newest = Bounds.ALL.withIds(lastKept, Long.MAX_VALUE);
        try (DataFile data = load()) {
            int leaf = pathTo(data, keys(data).get(0)).get(0);
            damage(leaf);

            assertReports(leaf, () -> editor(data).deleteRange(newest));
        }
    }

    @Test
    void aManifestIsCheckedAgainOnceItIsCopied() {
        disk.openStore().close();
        try (DataFile data = load()) {
            PageChain manifest = data.header().manifest();
            PageSource rotting = (page, generation, view) -> {
                data.pages.reread(page, generation, view);
                damage(page);
            };

            assertReports(manifest.firstPage(), () -> manifest.read(rotting, page -> {}));
        }
    }

    /** Each value in pieces is looked up from the root of their tree. */
    @Test
    void aBackupChecksAPageTwiceHoweverManyValuesItLeadsTo() {
        HookedDisk hooked = new HookedDisk(disk);
        try (Store store = hooked.open(TestStores.BUFFERED)) {
            Index rows = store.index("rows", Column.int64("n"));
            for (int row = 0; row < 200; row++) {
                rows.put(Key.of(row), new byte[2500]);
            }
            store.compact();
            long pages = store.stats().usedBytes() / 4096;
            AtomicInteger reads = new AtomicInteger();
            hooked.before("read", reads::incrementAndGet);

            TestStores.backup(store, new SimulatedDisk(2));

            assertThat(reads.longValue()).isBetween(pages, 2 * pages);
        }
    }

    /** Release 0.1.0 left 90 rows under 30 levels. */
    private DataFile loadDeepTree() throws IOException {
        try (InputStream saved =
                        new GZIPInputStream(Store.class.getResourceAsStream("/stores/format-1-deep/tidemark.data.gz"));
                DiskFile file = disk.open(StoreDirectory.DATA)) {
            file.write(0, ByteBuffer.wrap(saved.readAllBytes()));
        }
        return load();
    }

    private DataFile load() {
        return DataFile.load(disk.open(StoreDirectory.DATA), TestStores.tiny(1), new Counters(), 0, disk::usableBytes);
    }

    private static Catalog.IndexState onlyIndex(DataFile data) {
        Catalog catalog = data.versions.newest().catalog;
        return catalog.indexes().get(catalog.indexes().names().get(0));
    }

    private static IndexEditor editor(DataFile data) {
        data.begin();
        Catalog.IndexState index = onlyIndex(data);
        return new IndexEditor(data.writer, index.root(), index.pieces(), Buffer.EMPTY, BufferRule.NEVER);
    }

    /** Gives every page of the main tree its first touch. */
    private static List<byte[]> keys(DataFile data) {
        List<byte[]> keys = new ArrayList<>();
        for (RowCursor row = new TreeReader(data.pages, onlyIndex(data).root()).cursor(Bounds.ALL, false);
                row.next(); ) {
            keys.add(row.key());
        }
        return keys;
    }

    /** From the leaf up to the root. */
    private static List<Integer> pathTo(DataFile data, byte[] key) {
        List<Integer> path = new ArrayList<>();
        PageSource noting = (page, generation, view) -> {
            path.add(0, page);
            data.pages.read(page, generation, view);
        };
        new TreeReader(noting, onlyIndex(data).root()).get(key);
        return path;
    }

    /** Only the checksum can tell, since this changes nothing else. */
    private void damage(int page) {
        try (DiskFile file = disk.open(StoreDirectory.DATA)) {
            long end = (page + 1) * 4096L - Integer.BYTES;
            file.write(end, ByteBuffer.allocate(Integer.BYTES));
        }
    }

    private static void assertReports(int page, ThrowingCallable work) {
        assertThatThrownBy(work)
                .isInstanceOf(CorruptStoreException.class)
                .hasMessageContainingAll("page " + page + " ", "checksum");
    }
}
