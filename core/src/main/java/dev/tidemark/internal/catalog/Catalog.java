package dev.tidemark.internal.catalog;

import dev.tidemark.internal.delta.DeltaView;
import dev.tidemark.internal.page.PageSource;
import dev.tidemark.internal.tree.IndexEditor;
import dev.tidemark.internal.tree.Root;
import dev.tidemark.internal.tree.TreeReader;
import java.util.Objects;

/**
 * Everything in a store that has a name.
 *
 *
 * @param watermarks each one's key, in a form that only the public API interprets
 * @param epochs each owner's current epoch
 * @param guards the owner of each guarded name
 */
public record Catalog(
        NameMap<IndexState> indexes, NameMap<byte[]> watermarks, NameMap<Long> epochs, NameMap<String> guards) {

    /** No owner has this name. Its epoch is one that every later epoch exceeds. */
    private static final String EPOCH_FLOOR = "";

    private static final long EPOCHS_LEFT_TO_THE_ORIGINAL = 1L << 32;

    public static final Catalog EMPTY = new Catalog(
            new NameMap<>(Catalog::maxStoredBytes),
            new NameMap<>(key -> Character.BYTES + key.length),
            new NameMap<>(epoch -> Long.BYTES),
            new NameMap<>(FieldWriter::maxNameBytes));

    /** An index, and its main tree at one commit. */
    public record IndexState(IndexDefinition definition, Root root, Root pieces) {
        IndexState(IndexDefinition definition, IndexEditor editor) {
            this(definition, editor.mainRoot(), editor.piecesRoot());
        }

        public TreeReader view(PageSource pages, DeltaView deltas) {
            return new TreeReader(pages, deltas.below(root.page()), root, pieces);
        }
    }

    /** With its pieces, so that a write which starts them never needs a larger manifest. */
    private static int maxStoredBytes(IndexState index) {
        return index.definition.maxStoredBytes()
                + 1
                + FieldWriter.maxNameBytes(index.definition.name())
                + 2 * Root.STORED_BYTES;
    }

    /** Throws {@code IllegalStateException} if the index was dropped or renamed, even if another has taken its name. */
    public IndexState stateOf(IndexDefinition index) {
        IndexState state = indexes.get(index.name());
        if (state == null || state.definition.id() != index.id()) {
            throw new IllegalStateException(
                    "The index '" + index.name() + "' was dropped or renamed after this handle was made");
        }
        return state;
    }

    /** An owner's current epoch, or 0 if the name has never been acquired. */
    public long epochOf(String owner) {
        return Objects.requireNonNullElse(epochs.get(owner), 0L);
    }

    public long nextEpochOf(String owner) {
        return Math.max(epochOf(owner), epochOf(EPOCH_FLOOR)) + 1;
    }

    /** For a copy whose original goes on: every owner's next epoch is out of the original's reach. */
    public Catalog withEpochsFarAhead() {
        return withEpochsAhead(EPOCHS_LEFT_TO_THE_ORIGINAL);
    }

    /** Every owner's next epoch is more than {@code distance} above the highest so far. */
    Catalog withEpochsAhead(long distance) {
        long highest = epochs.names().stream().mapToLong(this::epochOf).max().orElse(0);
        return withEpoch(EPOCH_FLOOR, Math.addExact(highest, distance));
    }

    /** The most that the entries take in a manifest. */
    long storedBytes() {
        return indexes.storedBytes() + watermarks.storedBytes() + epochs.storedBytes() + guards.storedBytes();
    }

    Catalog withIndex(IndexState index) {
        return withIndexes(indexes.with(index.definition.name(), index));
    }

    Catalog withoutIndex(String name) {
        return withIndexes(indexes.without(name));
    }

    Catalog withIndexes(NameMap<IndexState> changed) {
        return new Catalog(changed, watermarks, epochs, guards);
    }

    Catalog withWatermarks(NameMap<byte[]> changed) {
        return new Catalog(indexes, changed, epochs, guards);
    }

    Catalog withEpoch(String owner, long epoch) {
        return new Catalog(indexes, watermarks, epochs.with(owner, epoch), guards);
    }

    Catalog withGuards(NameMap<String> changed) {
        return new Catalog(indexes, watermarks, epochs, changed);
    }
}
