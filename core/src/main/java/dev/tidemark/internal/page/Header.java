package dev.tidemark.internal.page;

import dev.tidemark.internal.log.LogPlan;

/**
 * The durable starting point of a store. {@link HeaderSlots} knows its layout.
 *
 * @param format what it was read as. Format 1 is format 2 with no second log and no buffers, so the flush that ends every opening is the whole upgrade.
 * @param storeId tells this store's logs from another's
 * @param sequence rises with every header written
 * @param manifest the catalog and the free pages; its generation is the highest in use
 * @param pageCount one more than the highest page in use or free
 * @param idReservation no id this high has been handed out
 * @param logs where the commits that follow this header are
 */
public record Header(
        int format, long storeId, long sequence, PageChain manifest, int pageCount, long idReservation, LogPlan logs) {
    static final int FORMAT = 2;

    /** The header of a new file. */
    public static Header first(long storeId, PageChain manifest, int pageCount, long idReservation) {
        return new Header(FORMAT, storeId, 1, manifest, pageCount, idReservation, LogPlan.NONE);
    }

    public Header next(PageChain newManifest, int newPageCount, long idLimit, LogPlan newLogs) {
        return new Header(FORMAT, storeId, sequence + 1, newManifest, newPageCount, idLimit, newLogs);
    }

    public Header reservingIdsBelow(long limit) {
        return next(manifest, pageCount, limit, logs);
    }

    /** Whether the file is as it was made. */
    public boolean isFirst() {
        return equals(first(storeId, manifest, pageCount, idReservation));
    }
}
