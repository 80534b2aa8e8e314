package dev.tidemark.internal.page;

import dev.tidemark.internal.log.LogPlan;
import java.util.List;

/**
 * The durable starting point of a store. {@link HeaderSlots} knows its layout.
 *
 * @param format what it was read as. The flush that ends every opening writes the newest.
 * @param storeId tells this store's logs from another's
 * @param sequence rises with every header written
 * @param manifest the catalog and the free pages; its generation is the highest in use
 * @param pageCount one more than the highest page in use or free
 * @param idReservation no id this high has been handed out
 * @param logs where the commits that follow this header are
 * @param idLead in a new file, how far its ids were ahead of the clock when it was written, and otherwise 0
 * @param earlier the headers before this one that a reader may hold, oldest first
 */
public record Header(
        int format,
        long storeId,
        long sequence,
        PageChain manifest,
        int pageCount,
        long idReservation,
        LogPlan logs,
        long idLead,
        List<Earlier> earlier) {
    static final int FORMAT = 3;
    static final int MAX_EARLIER = 12;

    /** Several sequences name one manifest if ids were reserved between two flushes. */
    public record Earlier(long firstSequence, long lastSequence, PageChain manifest, int pageCount) {}

    /** There is room only for the oldest few, whose readers are the likeliest to last. */
    public Header {
        earlier = earlier.stream().limit(MAX_EARLIER).toList();
    }

    /** The header of a new file. */
    public static Header first(long storeId, PageChain manifest, int pageCount, long idReservation, long idLead) {
        return new Header(FORMAT, storeId, 1, manifest, pageCount, idReservation, LogPlan.NONE, idLead, List.of());
    }

    public Header next(PageChain newManifest, int newPageCount, long idLimit, LogPlan newLogs) {
        return new Header(FORMAT, storeId, sequence + 1, newManifest, newPageCount, idLimit, newLogs, 0, earlier);
    }

    public Header withEarlier(List<Earlier> held) {
        return new Header(format, storeId, sequence, manifest, pageCount, idReservation, logs, idLead, held);
    }

    public Header reservingIdsBelow(long limit) {
        return next(manifest, pageCount, limit, logs);
    }

    /** Whether the file is as it was made. */
    public boolean isFirst() {
        return sequence == 1;
    }
}
