package dev.tidemark.internal.version;

import dev.tidemark.internal.page.FreeSpace;
import dev.tidemark.internal.page.PageCache;
import dev.tidemark.internal.page.PageWriter;
import java.util.Objects;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** The versions of one data file that something still holds, and their dead pages. Only the writer calls it. */
public final class LiveVersions implements PageWriter.Graveyard {
    private final PageCache cache;
    private final DeadPages inFile;

    /** By slot. They are kept apart because a version that only a crash would return to needs none of them. */
    private final DeadPages inCache;

    private @Nullable Version newest;

    public LiveVersions(FreeSpace space, PageCache cache) {
        this.cache = cache;
        inFile = new DeadPages(space::free);
        inCache = new DeadPages(slot -> cache.free(~slot));
    }

    public Version newest() {
        return Objects.requireNonNull(newest);
    }

    public void add(Version version) {
        newest = version;
        inFile.add(version);
        inCache.add(version);
    }

    @Override
    public void bury(int firstPage, int count, long birthGeneration) {
        if (PageCache.isCached(firstPage)) {
            inCache.bury(~firstPage, 1, birthGeneration);
        } else {
            inFile.bury(firstPage, count, birthGeneration);
        }
    }

    /** Forgets what was buried since the newest version. */
    public void rollBack() {
        inFile.rollBack();
        inCache.rollBack();
    }

    /** Retires the unpinned versions before {@code visibleCommit}, and frees what only they could reach. */
    public void sweep(long visibleCommit) {
        inCache.sweep(version -> version.commit < visibleCommit && version.tryRetire());
        inFile.sweep(version -> version.isRetired() && !version.isKeptForCrash());
        cache.giveBackEmptySlabs();
    }

    public boolean isEmpty() {
        return inFile.hasNoHolder();
    }

    /** The dead pages of the file that no later version reaches but {@code version} does. */
    public long pagesHeldBy(Version version) {
        return inFile.countHeldBy(version);
    }

    public long heldPages() {
        return inFile.count();
    }

    public void forEachHeldPage(IntConsumer action) {
        inFile.forEach(action);
    }
}
