package dev.tidemark.damage;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.CorruptStoreException;
import dev.tidemark.Store;
import dev.tidemark.TestStores;
import dev.tidemark.internal.catalog.Catalog;
import dev.tidemark.internal.catalog.Draft;
import dev.tidemark.internal.delta.Delta;
import dev.tidemark.internal.delta.DeltaView;
import dev.tidemark.internal.delta.Entry;
import dev.tidemark.internal.delta.Tally;
import dev.tidemark.internal.page.PageSource;
import dev.tidemark.internal.store.DataFile;
import dev.tidemark.internal.store.StoreDirectory;
import dev.tidemark.internal.telemetry.Counters;
import dev.tidemark.internal.tree.Bounds;
import dev.tidemark.internal.tree.IndexEditor;
import dev.tidemark.internal.tree.LeafRewrite;
import dev.tidemark.internal.tree.Root;
import dev.tidemark.internal.tree.Route;
import dev.tidemark.internal.tree.TreeReader;
import dev.tidemark.internal.tree.TreeVerifier;
import dev.tidemark.internal.version.Version;
import dev.tidemark.sim.SeededBackground;
import dev.tidemark.sim.SimulatedDisk;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The engine's checks of its own work. No sound engine trips them, so these tests make the mistakes for it. */
class SelfChecksTest {
    private static final String MISFIT = "its delta does not fit it";
    private static final byte[] VALUE = {};
    private static final int ROWS = 12;
    private static final long LAST_ID = 200;

    private final DataFile data = withEmptyIndex();
    private final Draft draft = data.begin();
    private final IndexEditor index = draft.index("timers");

    /** Three leaves, of the keys 10 to 40, 50 to 80 and 90 to 120. The second has a sound delta, with the key 55. */
    SelfChecksTest() {
        for (int number = 10; number <= 10 * ROWS; number += 10) {
            draft.write("timers", key(number), number, new byte[900], Route.LEAF);
        }
        draft.write("timers", key(55), 155, VALUE, Route.DELTA);
        assertThat(verify()).isEqualTo(ROWS + 1);
        assertThat(leafOf(50)).isEqualTo(leafOf(80)).isNotIn(leafOf(40), leafOf(90));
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

    private static byte[] key(int number) {
        return new byte[] {(byte) number};
    }

    private int leafOf(int number) {
        int[] last = {0};
        PageSource noting = (page, generation, view) -> {
            last[0] = page;
            data.writer.read(page, generation, view);
        };
        new TreeReader(noting, DeltaView.NONE, index.mainRoot(), Root.EMPTY).get(key(number));
        return last[0];
    }

    /** To the second leaf's delta. {@code found} stands for what a search of that leaf returned. */
    private void append(int found, int number, long id, byte[] value) {
        Delta delta = data.deltas.open(data.deltas.get(leafOf(50)));
        data.deltas.append(leafOf(50), delta, Entry.placeOf(found), id, key(number), value);
    }

    private void skewTally(int page, long rows, long minId, long maxId) {
        Delta delta = data.deltas.open(data.deltas.get(page));
        Tally sound = delta.tally(Long.MAX_VALUE, new Tally());
        delta.set(new Tally().set(sound.rows + rows, sound.minId + minId, sound.maxId + maxId));
    }

    private TreeVerifier verifier() {
        data.writer.writeOut();
        return new TreeVerifier(data.pages, new DeltaView(data.deltas, Long.MAX_VALUE, 0), LAST_ID, page -> {});
    }

    private long verify() {
        return verifier().verify(index.mainRoot(), index.piecesRoot()).rows();
    }

    private static void assertReported(ThrowingCallable work, int page, String complaint) {
        assertThatThrownBy(work)
                .isInstanceOf(CorruptStoreException.class)
                .hasMessageContainingAll("page " + page, complaint);
    }

    /** A new key in the wrong gap, a new key in a row's place, and a row's key in a gap. */
    @ParameterizedTest
    @CsvSource({
        "verify, -4, 65", "verify, 1, 65", "verify, -2, 60",
        "fold, -4, 65", "fold, 1, 65", "fold, -2, 60",
        "delete, -4, 65", "delete, 1, 65", "delete, -2, 60"
    })
    void anEntryInTheWrongPlaceIsReported(String work, int found, int number) {
        append(found, number, 156, VALUE);
        ThrowingCallable call = switch (work) {
            case "verify" -> this::verify;
            case "fold" -> draft::foldAll;
            default -> () -> index.deleteRange(Bounds.ALL.from(key(80)).before(key(81)));
        };
        assertReported(call, leafOf(50), MISFIT);
    }

    /** A fold would leak the value's pages. */
    @Test
    void anEntryThatHidesALargeValueIsReported() {
        draft.write("timers", key(55), 0, null, Route.LEAF);
        draft.write("timers", key(60), 160, new byte[40_000], Route.LEAF);
        draft.write("timers", key(75), 175, VALUE, Route.DELTA);
        assertThat(verify()).isEqualTo(ROWS + 1);
        append(1, 60, 176, VALUE);

        assertReported(this::verify, leafOf(50), MISFIT);
        assertReported(draft::foldAll, leafOf(50), MISFIT);
    }

    @ParameterizedTest
    @CsvSource({"-1, 35", "-5, 95"})
    void anEntryThatBelongsInAnotherLeafIsReported(int found, int number) {
        append(found, number, 156, VALUE);
        assertReported(this::verify, leafOf(50), MISFIT);
    }

    @Test
    void aDeltaThatEmptiesItsLeafIsReported() {
        append(~1, 55, 0, null);
        for (int slot = 0; slot < 4; slot++) {
            append(slot, 50 + 10 * slot, 0, null);
        }
        assertReported(this::verify, leafOf(50), MISFIT);
    }

    @ParameterizedTest
    @ValueSource(longs = {0, LAST_ID + 1})
    void anEntryWithAnIdThatWasNeverHandedOutIsReported(long id) {
        append(~2, 65, id, VALUE);
        assertReported(this::verify, leafOf(50), "never handed out");
    }

    @ParameterizedTest
    @CsvSource({"true, 1, 0, 0", "true, 0, 1, 0", "true, 0, 0, -1", "false, -1, 0, 0", "false, 0, 0, 1"})
    void aWrongTallyIsReported(boolean isLeaf, long rows, long minId, long maxId) {
        int page = isLeaf ? leafOf(50) : index.mainRoot().page();
        skewTally(page, rows, minId, maxId);
        assertReported(this::verify, page, "its delta's tally is wrong");
    }

    @Test
    void aDeltaThatNoPageAboveItCountsIsReported() {
        data.deltas.retire(index.mainRoot().page());
        assertReported(this::verify, index.mainRoot().page(), "it does not count the delta of a child");
    }

    @Test
    void aCommitRefusesATallyThatHasLostARow() {
        skewTally(index.mainRoot().page(), -1, 0, 0);
        assertThatThrownBy(draft::finish).hasMessageContaining("lost or gained rows");
    }

    @Test
    void aFoldThatChangesTheCountIsNotCommitted() {
        append(~2, 65, 156, VALUE);
        draft.foldAll();
        assertThatThrownBy(draft::finish).hasMessageContaining("lost or gained rows");
    }

    @Test
    void aMissingPieceAndOneOfNoRowAreReported() {
        draft.write("timers", key(125), 125, new byte[2500], Route.LEAF);

        assertThatThrownBy(() -> verifier().verify(index.mainRoot(), Root.EMPTY))
                .hasMessageContaining("piece of the value of the row with id 125 is missing");
        assertThatThrownBy(() -> verifier().verify(Root.EMPTY, index.piecesRoot()))
                .hasMessageContaining("pieces of no row's value");
    }

    /** Only a log asks for a route, and one that an earlier format wrote may ask for too much. */
    @Test
    void replayKeepsALargeValueOutOfADelta() {
        draft.write("timers", key(65), 165, new byte[5000], Route.DELTA);

        assertThat(verify()).isEqualTo(ROWS + 2);
        assertThat(index.view().get(key(65)).value()).hasSize(5000);
    }

    /** It has no record, so a replay would not repeat it. */
    @Test
    void aRangeDeleteThatFindsOnlyDeletedRowsChangesNoTree() {
        draft.write("timers", key(60), 0, null, Route.DELTA);
        Root before = index.mainRoot();

        assertThat(index.deleteRange(Bounds.ALL.from(key(60)).before(key(61)))).isZero();
        assertThat(index.mainRoot()).isEqualTo(before);
        assertThat(data.deltas.entryCount()).isEqualTo(2);
    }

    /** The second leaf overflows into the first, which lies before the fold's start and is written to meanwhile. */
    @Test
    void aFoldPoursAgainIfTheNeighbourThatItTookInHasChanged() {
        draft.write("timers", key(10), 0, null, Route.LEAF);
        draft.write("timers", key(65), 165, new byte[900], Route.DELTA);
        Catalog catalog = draft.finish();
        Version version = new Version(1, data.writer.lastGeneration(), catalog, LAST_ID, data.pages, data.deltas);
        data.commit(version);
        try (LeafRewrite rewrite = new LeafRewrite(data.writer.newFrames())) {
            rewrite.prepare(version.checkedView(catalog.indexes().get("timers")), key(50));
            IndexEditor later = data.begin().index("timers");
            later.write(key(20), 170, VALUE, IndexEditor.ANY_ID, Route.DELTA);

            later.fold(key(50), rewrite);

            assertThat(later.view().get(key(20)).id()).isEqualTo(170);
        }
    }

    /** The account has a delta that no tree reaches, or lacks one that a tree does. */
    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void anImageRefusesALengthThatIsOff(boolean isTooLong) {
        if (isTooLong) {
            data.deltas.create(data.space.pageCount(), 0, new Tally());
        } else {
            data.deltas.begin(Long.MAX_VALUE);
            data.deltas.retire(leafOf(50));
        }
        assertThatThrownBy(data.stage(draft.finish()).writeImage()::run)
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("The deltas take");
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 1})
    void aHeadersPageIsNeverFreed(int page) {
        assertThatThrownBy(() -> data.space.free(page)).hasMessageContaining("would free a header");
    }
}
