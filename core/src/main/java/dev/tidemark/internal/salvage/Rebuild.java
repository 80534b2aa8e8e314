package dev.tidemark.internal.salvage;

import dev.tidemark.internal.catalog.Catalog;
import dev.tidemark.internal.catalog.Changes;
import dev.tidemark.internal.catalog.CommitRecord;
import dev.tidemark.internal.catalog.Draft;
import dev.tidemark.internal.catalog.IndexDefinition;
import dev.tidemark.internal.log.LogReader;
import dev.tidemark.internal.migration.OldFormats;
import dev.tidemark.internal.salvage.Finding.Kind;
import dev.tidemark.internal.tree.Bounds;
import dev.tidemark.internal.tree.Branch;
import dev.tidemark.internal.tree.Route;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/**
 * Takes the original's changes in order, with gaps, and makes them in the copy. It goes by what each change means for
 * the rows, since the copy has other trees.
 */
final class Rebuild implements Changes, LogReader.Visitor {
    private final Draft draft;
    private final BiPredicate<IndexDefinition, byte[]> keyFits;
    private final Map<String, List<Finding>> byIndex = new TreeMap<>();
    private final Set<String> undefined = new TreeSet<>();
    private final List<Finding> gaps = new ArrayList<>();

    /** The causes of those that no row has followed yet. */
    private final List<String> openGaps = new ArrayList<>();

    private final Set<String> doubtfulWatermarks = new TreeSet<>();
    private long highestId;

    Rebuild(Draft draft, BiPredicate<IndexDefinition, byte[]> keyFits) {
        this.draft = draft;
        this.keyFits = keyFits;
    }

    void report(String index, List<Finding> findings) {
        byIndex.computeIfAbsent(index, name -> new ArrayList<>()).addAll(findings);
    }

    @Override
    public void record(ByteBuffer payload) {
        CommitRecord.replay(payload, this, OldFormats::replay);
    }

    @Override
    public void gap(String cause) {
        openGaps.add(cause);
    }

    /** Ids rise, so a gap's rows have those between its neighbours'. Older rows are at risk too, if it renamed an index. */
    private void closeGaps(long lastId) {
        Bounds atRisk = Bounds.ALL.withIds(0, lastId);
        String ids = ". What they wrote has ids above " + highestId;
        openGaps.forEach(
                cause -> gaps.add(new Finding(Kind.MISSING_COMMITS, null, atRisk, Branch.UNKNOWN, cause + ids)));
        openGaps.clear();
    }

    /** Once every change has been made. */
    List<Finding> finish() {
        closeGaps(Long.MAX_VALUE);
        List<Finding> all = new ArrayList<>(gaps);
        if (!gaps.isEmpty()) {
            Bounds older = gaps.get(gaps.size() - 1).bounds();
            String cause = "a missing commit may have deleted or overwritten them, or renamed their index";
            all.add(new Finding(Kind.DOUBTFUL_ROWS, null, older, Branch.UNKNOWN, cause));
        }
        String noColumns = "rows were found for it, but not the columns that their keys have";
        undefined.forEach(
                name -> all.add(new Finding(Kind.MISSING_INDEX, name, Bounds.ALL, Branch.UNKNOWN, noColumns)));
        byIndex.forEach((name, findings) -> findings.forEach(finding -> all.add(finding.in(name))));
        return all;
    }

    /** Those that were set after a missing commit. */
    List<String> doubtfulWatermarks() {
        return List.copyOf(doubtfulWatermarks);
    }

    private boolean has(String index) {
        return draft.catalog().indexes().get(index) != null;
    }

    @Override
    public void createIndex(IndexDefinition definition) {
        dropIndex(definition.name());
        draft.createIndex(definition);
    }

    @Override
    public void dropIndex(String index) {
        byIndex.remove(index);
        undefined.remove(index);
        if (has(index)) {
            draft.dropIndex(index);
        }
    }

    @Override
    public void renameIndex(String index, String newName) {
        dropIndex(newName);
        report(newName, Objects.requireNonNullElse(byIndex.remove(index), List.of()));
        if (undefined.remove(index)) {
            undefined.add(newName);
        }
        if (has(index)) {
            draft.renameIndex(index, newName);
        }
    }

    @Override
    public void write(String index, byte[] key, long id, byte @Nullable [] value, Route route) {
        if (value != null) {
            put(index, key, id, value);
        } else if (has(index)) {
            draft.write(index, key, id, null, Route.LEAF);
        }
    }

    /** A missing commit may have created the index, or created it again with other columns. */
    private void put(String index, byte[] key, long id, byte[] value) {
        if (!openGaps.isEmpty()) {
            closeGaps(id - 1);
        }
        highestId = Math.max(highestId, id);
        Catalog.IndexState state = draft.catalog().indexes().get(index);
        if (state != null && keyFits.test(state.definition(), key)) {
            draft.write(index, key, id, value, Route.LEAF);
        } else {
            undefined.add(index);
        }
    }

    @Override
    public void deleteRange(String index, Bounds bounds) {
        if (has(index)) {
            draft.deleteRange(index, bounds);
        }
    }

    @Override
    public void fold(String index, byte[] from) {
        // It changes no row.
    }

    @Override
    public void setWatermark(String name, byte[] key) {
        if (!gaps.isEmpty() || !openGaps.isEmpty()) {
            doubtfulWatermarks.add(name);
        }
        draft.setWatermark(name, key);
    }

    @Override
    public void setEpoch(String owner, long epoch) {
        draft.setEpoch(owner, epoch);
    }

    @Override
    public void setGuard(String name, String owner) {
        draft.setGuard(name, owner);
    }
}
