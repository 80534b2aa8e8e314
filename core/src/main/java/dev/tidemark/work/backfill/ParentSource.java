package dev.tidemark.work.backfill;

import dev.tidemark.Column;
import dev.tidemark.Key;
import dev.tidemark.RowWatch;
import dev.tidemark.Store;
import dev.tidemark.work.backfill.BackfillView.Writing;
import java.util.List;
import java.util.Optional;

/**
 * One slice's reader of its {@link Parents}. What is slow happens in the constructor and in {@link #readMore}, outside
 * the writer lock. The rest knows only the parents read so far, which start at or before the frontier and have no gaps.
 */
public interface ParentSource {
    /** The types of the keys' parts, or none if the source is empty. */
    List<Column.Type> types();

    /** Whether there is nothing to record that a slice which is running now has not. */
    boolean isAsBegun(BackfillView view);

    /** Takes part in the commit that begins the slice. */
    void begin(Writing view);

    Optional<Key> firstPast(BackfillView view, Optional<Key> bound);

    /** Whether every parent through this one has been read. */
    boolean covers(Key parent);

    /** Returns false if there is no more. */
    boolean readMore();

    /** Owes the parents that have turned up behind the frontier since the last commit. */
    default void findLate(Writing view) {}

    /** Owes up to {@code most} of the late parents in the {@link ParentBacklog}. */
    default void listBacklog(Writing view, int most) {}

    /** Takes part in the commit that records a parent as done. */
    default void noteDone(Writing view, Key parent) {}

    /** Watches what the parent's work is based on, if the store holds that. */
    default Optional<RowWatch> watch(Store store, Key parent) {
        return Optional.empty();
    }

    /** Whether a parent has been taken back, as opposed to left out. */
    default boolean isCancelled(BackfillView view, Key parent) {
        return false;
    }

    /** Whether the job may complete, now that nothing is owed and nothing more can be read. */
    default boolean mayEnd(BackfillView view) {
        return true;
    }
}
