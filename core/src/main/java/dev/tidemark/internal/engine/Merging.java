package dev.tidemark.internal.engine;

import dev.tidemark.CorruptStoreException;
import dev.tidemark.internal.catalog.Catalog;
import dev.tidemark.internal.catalog.CommitRecord;
import dev.tidemark.internal.catalog.Draft;
import dev.tidemark.internal.index.IndexEditor;
import dev.tidemark.internal.index.IndexView;
import dev.tidemark.internal.page.FreeSpace;
import dev.tidemark.internal.store.Tuning;
import dev.tidemark.internal.tree.Bounds;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Decides when rows go to buffers, and merges them out again. Writers pay for it as they go, two merged rows for each
 * that they buffer, and only while a buffer is too large. So no commit waits for more than its own share.
 */
final class Merging {
    private static final int ROWS_OWED_PER_WRITE = 2;

    /** A transaction that owes this many steps takes them itself, or a large one would outgrow memory. */
    private static final int MAX_STEPS_OWED = 16;

    /** While a flush or a snapshot pins a version, the buffers are in memory twice. */
    private static final double SHARE_OF_CACHE = 0.4;

    private final StoreState store;
    private final Tuning.Buffering sizes;
    private long owedRows;
    private boolean hasMetDamage;

    Merging(StoreState store) {
        this.store = store;
        sizes = store.tuning.buffering();
    }

    /** On a full disk a delete must free its space at once. */
    boolean mayBuffer() {
        return !store.data().space.isDiskFull() && !hasMetDamage;
    }

    /** Called after each buffered put or delete, and its record. */
    void afterBufferedWrite(Draft draft, CommitRecord record) {
        owedRows += ROWS_OWED_PER_WRITE;
        if (owedRows >= (long) MAX_STEPS_OWED * sizes.rowsPerMerge()) {
            payStep(draft, record);
        }
    }

    boolean isStepOwed() {
        return owedRows >= sizes.rowsPerMerge();
    }

    /** Takes a step in the buffer that needs it most, and returns false if none does. Then nothing is owed. */
    boolean payStep(Draft draft, CommitRecord record) {
        long owed = owedRows;
        owedRows = 0;
        String index = mayMerge() ? overfullIndex(draft) : null;
        if (index != null) {
            owedRows = owed - step(index, draft, record);
        }
        return index != null;
    }

    /** A merge needs room before it gives any back. */
    boolean mayMerge() {
        FreeSpace space = store.data().space;
        return !hasMetDamage && (!space.isDiskFull() || space.sparePages() > 4 * sizes.rowsPerMerge());
    }

    private @Nullable String overfullIndex(Draft draft) {
        Catalog catalog = draft.catalogWithRoots();
        List<String> buffered = catalog.buffers().names();
        if (catalog.bufferedPages() > SHARE_OF_CACHE * draft.pages().cacheRoomPages()) {
            return Collections.max(
                    buffered,
                    Comparator.comparingInt(name -> catalog.bufferOf(name).pages()));
        }
        for (String name : buffered) {
            IndexView view = catalog.view(
                    draft.pages().uncounted(),
                    Objects.requireNonNull(catalog.indexes().get(name)));
            try {
                if (view.bufferedShare() * sizes.mainRowsPerBuffered() > 1) {
                    return name;
                }
            } catch (CorruptStoreException damage) {
                throw damage.inIndex(name);
            }
        }
        return null;
    }

    /** Merges the next rows of a buffer, and returns how many. */
    int step(String name, Draft draft, CommitRecord record) {
        IndexEditor index = draft.index(name);
        try {
            Bounds keys = index.nextToMerge(sizes.rowsPerMerge());
            int rows = index.merge(keys.low(), keys.high());
            record.merge(name, keys);
            return rows;
        } catch (CorruptStoreException damage) {
            // Trying again would fail every write, though few need that page.
            hasMetDamage = true;
            throw damage.inIndex(name);
        }
    }
}
