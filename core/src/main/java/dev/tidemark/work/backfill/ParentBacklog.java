package dev.tidemark.work.backfill;

import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.work.backfill.BackfillView.Writing;
import java.util.Optional;

/**
 * Late parents that are yet to be listed as owed: the source's rows in one range of keys and ids.
 *
 * <pre>
 * watermark  name/ids       (above, at most)
 * watermark  name/after     the last of them that has been listed since
 * watermark  name/through   the frontier that they were behind
 * </pre>
 */
public record ParentBacklog(String name) {
    /** Bookkeeping lists only so many late parents at a time, since all of them could use up its share of the reserve. */
    static final int FEW = 64;

    public Optional<Range> range(BackfillView view) {
        return view.watermark(name + "/ids")
                .map(ids -> ParentKeys.past(view.watermark(name + "/after"))
                        .through(view.watermark(name + "/through").orElseThrow())
                        .idAbove(ids.getLong(0))
                        .idAtMost(ids.getLong(1)));
    }

    public void put(Writing view, Key through, long idAbove, long idAtMost) {
        view.set(name + "/ids", Optional.of(Key.of(idAbove, idAtMost)));
        view.set(name + "/through", Optional.of(through));
    }

    void listedThrough(Writing view, Key parent) {
        view.set(name + "/after", Optional.of(parent));
    }

    public void clear(Writing view) {
        view.set(name + "/ids", Optional.empty());
        view.set(name + "/after", Optional.empty());
        view.set(name + "/through", Optional.empty());
    }
}
