package dev.tidemark.internal.store;

import dev.tidemark.internal.page.Header;
import java.time.Instant;

/**
 * Keeps apart the stores that are restored from one backup. They share only the time, so a backup's first opening moves
 * its ids up to the clock, at one for each nanosecond, which no store hands out as fast.
 *
 * <p>The backup of a store that was itself restored can be ahead of the clock. Its header says how far, and it keeps that lead.
 */
public final class Restores {
    /** The year 2116. A clock that is wildly wrong must not use up the ids. */
    private static final long MAX_SECONDS = (1L << 62) / 1_000_000_000;

    private Restores() {}

    /** For the header of a new file. */
    static long leadOf(long idReservation) {
        return Math.max(0, idReservation - clock());
    }

    /** How many ids and epochs an opening for writing skips. None unless the file is an unused copy of another store. */
    public static long skipFor(Header header, Tuning tuning) {
        if (!header.isFirst() || header.idReservation() <= tuning.firstIdOfBackup(0)) {
            return 0;
        }
        long skipped = clock() - (header.idReservation() - header.idLead());
        return Math.max(0, Math.min(skipped, (Long.MAX_VALUE - header.idReservation()) / 2));
    }

    private static long clock() {
        Instant now = Instant.now();
        return Math.max(0, Math.min(now.getEpochSecond(), MAX_SECONDS)) * 1_000_000_000 + now.getNano();
    }
}
