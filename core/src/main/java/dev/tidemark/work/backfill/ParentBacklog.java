package dev.tidemark.work.backfill;

import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.StoreReader;
import dev.tidemark.Transaction;
import dev.tidemark.work.shared.Rows;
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

    public Optional<Range> range(StoreReader view) {
        return view.doneThrough(name + "/ids")
                .map(ids -> ParentKeys.past(view.doneThrough(name + "/after"))
                        .through(view.doneThrough(name + "/through").orElseThrow())
                        .idAbove(ids.getLong(0))
                        .idAtMost(ids.getLong(1)));
    }

    public void put(Transaction tx, Key through, long idAbove, long idAtMost) {
        Rows.set(tx, name + "/ids", Optional.of(Key.of(idAbove, idAtMost)));
        Rows.set(tx, name + "/through", Optional.of(through));
    }

    void listedThrough(Transaction tx, Key parent) {
        Rows.set(tx, name + "/after", Optional.of(parent));
    }

    public void clear(Transaction tx) {
        Rows.set(tx, name + "/ids", Optional.empty());
        Rows.set(tx, name + "/after", Optional.empty());
        Rows.set(tx, name + "/through", Optional.empty());
    }
}
