package dev.tidemark.damage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.CorruptStoreException;
import dev.tidemark.Store;
import dev.tidemark.TestStores;
import dev.tidemark.internal.catalog.Catalog;
import dev.tidemark.internal.catalog.Draft;
import dev.tidemark.internal.store.DataFile;
import dev.tidemark.internal.store.StoreDirectory;
import dev.tidemark.internal.telemetry.Counters;
import dev.tidemark.internal.tree.Bounds;
import dev.tidemark.internal.tree.IndexEditor;
import dev.tidemark.internal.tree.Root;
import dev.tidemark.sim.SeededBackground;
import dev.tidemark.sim.SimulatedDisk;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The engine's checks of its own work. No sound engine trips them, so these tests make the mistakes for it. */
class SelfChecksTest {
    private static final byte[] KEY = {1};
    private static final byte[] VALUE = {};
    private static final long ID = 5;

    private final DataFile data = withEmptyIndex();
    private final Draft draft = data.begin();
    private final IndexEditor index = draft.index("timers");

    SelfChecksTest() {
        draft.put("timers", KEY, ID, VALUE);
    }

    private static DataFile withEmptyIndex() {
        SimulatedDisk disk = new SimulatedDisk(1);
        try (Store store = disk.openStore()) {
            TestStores.timers(store);
        }
        return DataFile.load(
                disk.open(StoreDirectory.DATA),
                TestStores.standard(new SeededBackground(1)),
                new Counters(),
                0,
                disk::usableBytes);
    }

    private long verify(Buffer buffer) {
        draft.finish();
        return new IndexVerifier(data.pages, ID + 1, page -> {})
                .verify(index.mainRoot(), index.piecesRoot(), buffer)
                .rows();
    }

    private void assertReported(Buffer buffer, String complaint) {
        assertThatThrownBy(() -> verify(buffer))
                .isInstanceOf(CorruptStoreException.class)
                .hasMessageContaining(complaint);
    }

    @Test
    void aBufferThatHidesAMissingKeyIsReported() {
        index.replayBuffered(new byte[] {2}, ID, 0, null);
        assertReported(index.buffer(), "hides a row that is not there");
    }

    @Test
    void aBufferThatHidesAnotherIdIsReported() {
        index.replayBuffered(KEY, ID - 1, 0, null);
        assertReported(index.buffer(), "hides a row that is not there");
    }

    @Test
    void aBufferedRowBesideALiveOneIsReported() {
        index.replayBuffered(KEY, 0, ID + 1, VALUE);
        assertReported(index.buffer(), "a second row for a key");
    }

    @Test
    void aBufferThatMiscountsItsPagesIsReported() {
        index.replayBuffered(KEY, ID, ID + 1, VALUE);
        Buffer sound = index.buffer();
        assertThat(verify(sound)).isOne();
        assertReported(
                new Buffer(sound.young(), sound.hidden(), sound.pages() + 1, sound.mergeFrom(), 0), "count of pages");
    }

    @Test
    void aMissingPieceAndOneOfNoRowAreReported() {
        draft.put("timers", new byte[] {2}, ID + 1, new byte[2500]);
        draft.finish();
        IndexVerifier verifier = new IndexVerifier(data.pages, ID + 1, page -> {});
        assertThatThrownBy(() -> verifier.verify(index.mainRoot(), Root.EMPTY, Buffer.EMPTY))
                .hasMessageContaining("piece of the value of the row with id 6 is missing");
        assertThatThrownBy(() -> verifier.verify(Root.EMPTY, index.piecesRoot(), Buffer.EMPTY))
                .hasMessageContaining("pieces of no row's value");
    }

    @Test
    void replayRefusesAChangeThatNoBufferTakes() {
        assertThatThrownBy(() -> index.replayBuffered(KEY, 0, 0, null)).hasMessageContaining("no buffer");
        assertThatThrownBy(() -> index.replayBuffered(KEY, ID, ID + 1, new byte[5000]))
                .hasMessageContaining("no buffer");
    }

    /** It has no record, so a replay would not repeat it. */
    @Test
    void aDeleteThatFindsOnlyHiddenRowsChangesNoTree() {
        draft.put("timers", new byte[] {2}, ID + 1, VALUE);
        index.replayBuffered(KEY, ID, 0, null);
        assertThat(index.deleteRange(Bounds.ALL.before(new byte[] {2}))).isZero();
        assertThat(index.buffer().hidden().isEmpty()).isFalse();
    }

    @ParameterizedTest
    @ValueSource(ints = {-1, 1})
    void anImageRefusesClaimsThatAreOff(int by) {
        index.replayBuffered(KEY, ID, ID + 1, VALUE);
        Catalog catalog = draft.finish();
        CacheImage image = new CacheImage(data.writer, data.pages, data.space.claimedPages() + by);
        assertThatThrownBy(() -> {
                    image.place(index.mainRoot());
                    image.place(catalog.bufferOf("timers").young());
                    image.place(catalog.bufferOf("timers").hidden());
                    image.writeSome();
                })
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining(by < 0 ? "a cached page had no claim" : "a claim had no cached page");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void aHeadersPageIsNeverFreed(int page) {
        assertThatThrownBy(() -> data.space.free(page)).hasMessageContaining("would free a header");
    }
}
