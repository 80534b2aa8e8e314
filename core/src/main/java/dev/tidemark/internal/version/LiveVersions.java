package dev.tidemark.internal.version;

import dev.tidemark.internal.delta.Delta;
import dev.tidemark.internal.delta.Deltas;
import dev.tidemark.internal.page.FreeSpace;
import dev.tidemark.internal.page.PageWriter;
import java.util.Objects;
import java.util.function.IntConsumer;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The versions of one data file that something still holds, and what only they reach. Only the writer calls it. */
public final class LiveVersions implements PageWriter.Disposal {
    private final FreeSpace space;
    private final Deltas deltas;
    private final PendingFreeList pages;
    /** By page. They are kept apart because a version that only a crash would return to needs none of them. */
    private final PendingFreeList retiredDeltas;

    private @Nullable Version newest;

    public LiveVersions(FreeSpace space, Deltas deltas) {
        this.space = space;
        this.deltas = deltas;
        pages = new PendingFreeList(space::free);
        retiredDeltas = new PendingFreeList(deltas::release);
    }

    public Version newest() {
        return Objects.requireNonNull(newest);
    }

    public void add(Version version) {
        newest = version;
        pages.add(version);
        retiredDeltas.add(version);
    }

    @Override
    public void dispose(int firstPage, int count, long birthGeneration) {
        for (int page = firstPage; page < firstPage + count && deltas.liveCount() > 0; page++) {
            Delta retired = deltas.retire(page);
            if (retired != null) {
                retiredDeltas.defer(page, 1, retired.firstStamp);
            }
        }
        if (birthGeneration <= newest().generation) {
            pages.defer(firstPage, count, birthGeneration);
        } else {
            IntStream.range(firstPage, firstPage + count).forEach(space::free);
        }
    }

    /** Forgets what was disposed of since the newest version. */
    public void rollBack() {
        pages.rollBack();
        retiredDeltas.rollBack();
    }

    /** Retires the unpinned versions before {@code visibleCommit}, and frees what only they could reach. */
    public void sweep(long visibleCommit) {
        retiredDeltas.sweep(version -> version.commit < visibleCommit && version.tryRetire());
        pages.sweep(version -> version.isRetired() && !version.isKeptForCrash());
    }

    public boolean isEmpty() {
        return pages.hasNoHolder();
    }

    /** The dead pages that no later version reaches but {@code version} does. */
    public long pagesHeldBy(Version version) {
        return pages.countHeldBy(version);
    }

    public long heldPages() {
        return pages.count();
    }

    public void forEachHeldPage(IntConsumer action) {
        pages.forEach(action);
    }
}
