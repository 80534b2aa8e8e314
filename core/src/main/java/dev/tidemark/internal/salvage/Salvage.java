package dev.tidemark.internal.salvage;

import dev.tidemark.StoreLockedException;
import dev.tidemark.internal.catalog.Catalog;
import dev.tidemark.internal.catalog.Draft;
import dev.tidemark.internal.catalog.IndexDefinition;
import dev.tidemark.internal.delta.DeltaView;
import dev.tidemark.internal.file.Cleanup;
import dev.tidemark.internal.file.Disk;
import dev.tidemark.internal.log.LogReader;
import dev.tidemark.internal.migration.OldFormats;
import dev.tidemark.internal.page.Header;
import dev.tidemark.internal.page.PageCopies;
import dev.tidemark.internal.salvage.Finding.Kind;
import dev.tidemark.internal.store.PackedCopy;
import dev.tidemark.internal.store.StoreDirectory;
import dev.tidemark.internal.store.Tuning;
import dev.tidemark.internal.tree.Bounds;
import dev.tidemark.internal.tree.Route;
import dev.tidemark.internal.tree.RowChange;
import dev.tidemark.internal.tree.TreeReader;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.function.BiFunction;
import java.util.function.BiPredicate;
import org.jspecify.annotations.Nullable;

/** One salvage: the rows left of the last flush, then the commits left in the logs, written as a backup is. */
public final class Salvage {
    /**
     * A finding, and where it lies among the copy's rows. Its own bounds are cut from keys, and are seldom whole ones.
     *
     * @param columnTypes of its index, or 0
     * @param keyBelow the nearest in the copy, or null if there is none
     * @param keyAbove the same on the other side
     */
    @SuppressWarnings("ArrayRecordComponent")
    public record Located(Finding finding, long columnTypes, byte @Nullable [] keyBelow, byte @Nullable [] keyAbove) {}

    private final PageCopies pages;
    private final List<DamagedFile> logs;
    private final BiPredicate<IndexDefinition, byte[]> keyFits;
    private final Origin origin;
    private final List<Located> findings = new ArrayList<>();
    private List<String> doubtfulWatermarks = List.of();
    private Catalog copied = Catalog.EMPTY;
    private long rows;

    private Salvage(DamagedFile data, List<DamagedFile> logs, BiPredicate<IndexDefinition, byte[]> keyFits) {
        pages = new PageCopies(data);
        this.logs = logs;
        this.keyFits = keyFits;
        origin = Origin.find(pages);
    }

    /**
     * Returns what {@code finish} does.
     *
     * @param keyFits tells whether the bytes are a key with the index's columns
     * @param finish may open the copy on the disk that it is given, and change it, before the copy takes its name
     */
    public static <T> T run(
            Disk from,
            Disk to,
            Tuning tuning,
            BiPredicate<IndexDefinition, byte[]> keyFits,
            BiFunction<Salvage, Disk, T> finish) {
        try (StoreDirectory original = StoreDirectory.lockUnchanged(from);
                DamagedFile data = DamagedFile.open(from, original.dataName());
                DamagedFile log = DamagedFile.open(from, StoreDirectory.LOG);
                DamagedFile secondLog = DamagedFile.open(from, StoreDirectory.SECOND_LOG)) {
            Salvage salvage = new Salvage(data, List.of(log, secondLog), keyFits);
            try (StoreDirectory copy = original.lockForCopy(to, "a salvaged store")) {
                return Cleanup.onFailure(
                        () -> {
                            salvage.writeTo(copy, tuning);
                            T result;
                            try (StagedDisk staged = new StagedDisk(to)) {
                                result = finish.apply(salvage, staged);
                                staged.requireClosedCleanly();
                            }
                            copy.installNewData();
                            return result;
                        },
                        copy::discardAllData);
            }
        }
    }

    private void writeTo(StoreDirectory copy, Tuning tuning) {
        long firstId = tuning.firstIdOfBackup(origin.idLimit());
        new PackedCopy(
                        Catalog.EMPTY,
                        pages,
                        DeltaView.NONE,
                        origin.generation(),
                        tuning.random().getAsLong(),
                        firstId)
                .writeTo(copy, tuning, this::fill);
        // A store that has no lock file cannot be locked without a change. Every opening writes a new header.
        if (!Objects.equals(origin.header(), Origin.readHeader(pages))) {
            throw new StoreLockedException("The store was opened while it was being salvaged");
        }
    }

    private void fill(Draft draft) {
        Rebuild rebuild = new Rebuild(draft, keyFits);
        Catalog catalog = origin.manifest().catalog();
        Orphans orphans = new Orphans(pages, origin);
        catalog.indexes().forEach((name, index) -> {
            rebuild.createIndex(index.definition());
            copy(
                    name,
                    new TreeRemains(pages, orphans, name, index.root(), Kind.MISSING_ROWS).withPieces(index.pieces()),
                    true,
                    rebuild);
        });
        for (OldFormats.Buffer buffer : OldFormats.buffersOf(origin.manifest())) {
            String name = buffer.index();
            copy(name, new TreeRemains(pages, orphans, name, buffer.hidden(), Kind.DOUBTFUL_ROWS), false, rebuild);
            copy(name, new TreeRemains(pages, orphans, name, buffer.young(), Kind.MISSING_ROWS), true, rebuild);
        }
        ImageRemains.replay(pages, origin.manifest(), rebuild);
        catalog.watermarks().forEach(draft::setWatermark);
        catalog.epochs().forEach(draft::setEpoch);
        catalog.guards().forEach(draft::setGuard);
        String gap = origin.gap();
        if (gap != null) {
            rebuild.gap(gap);
        }
        Header header = origin.header();
        if (header != null) {
            LogReader.visit(logs, header.storeId(), header.logs(), rebuild);
        }
        draft.catalog().withEpochsFarAhead().epochs().forEach(draft::setEpoch);
        draft.finish();
        if (draft.leavesDeepTree()) {
            draft.rebuildDeepTrees();
        }
        takeStock(draft, rebuild.finish());
        doubtfulWatermarks = rebuild.doubtfulWatermarks();
    }

    /** Puts a tree's rows in the index, or deletes those with their keys. */
    private static void copy(String index, TreeRemains tree, boolean puts, Rebuild rebuild) {
        for (RowChange row = tree.next(); row != null; row = tree.next()) {
            rebuild.write(index, row.key(), row.id(), puts ? row.value() : null, Route.LEAF);
        }
        rebuild.report(index, tree.findings());
    }

    private void takeStock(Draft draft, List<Finding> found) {
        copied = draft.catalogWithRoots();
        copied.indexes()
                .forEach((name, index) ->
                        rows += index.view(draft.pages(), DeltaView.NONE).count(Bounds.ALL));
        for (Finding finding : found) {
            String name = finding.index();
            Catalog.IndexState index = name == null || finding.kind() == Kind.MISSING_INDEX
                    ? null
                    : copied.indexes().get(name);
            if (index == null) {
                findings.add(new Located(finding, 0, null, null));
            } else {
                TreeReader view = index.view(draft.pages(), DeltaView.NONE);
                findings.add(new Located(
                        finding,
                        index.definition().columnTypes(),
                        view.keyAt(Bounds.ALL.before(finding.bounds().low()), true, 0),
                        view.keyAt(Bounds.ALL.from(finding.bounds().high()), false, 0)));
            }
        }
    }

    /** The names in the copy. Its roots are not for reading. */
    public Catalog catalog() {
        return copied;
    }

    public List<String> doubtfulWatermarks() {
        return doubtfulWatermarks;
    }

    public long rows() {
        return rows;
    }

    public List<Located> findings() {
        return findings;
    }
}
