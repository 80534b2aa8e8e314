package dev.tidemark.internal.page;

import static dev.tidemark.internal.page.PageFormat.SIZE;

import dev.tidemark.CorruptStoreException;
import dev.tidemark.UnsupportedFormatException;
import dev.tidemark.internal.file.DiskFile;
import dev.tidemark.internal.log.LogPlan;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.CRC32C;
import org.jspecify.annotations.Nullable;

/**
 * Pages 0 and 1, which hold the same header except while it is being replaced.
 *
 * <pre>
 *  0 "TIDEMARK" 8     8 format version 4   12 required features 4   16 byte order 4, 0x01020304
 * 20 page size 4     24 store id 8         32 sequence 8            40 manifest generation 8
 * 48 manifest page 4 52 page count 4       56 id reservation 8      64 first log's salt 8
 * 72 its capacity 4  76 second's salt 8    84 its capacity 4        88 first log's file 4, 0 or 1
 * 92 id lead 8      100 at most 12 earlier headers, and then zeros
 * 508 CRC32C of bytes 0 to 507, XOR the page number
 *
 * earlier header | first sequence 8 | last sequence 8 | manifest page 4 | manifest generation 8 | page count 4 |
 * </pre>
 *
 * A header is one sector, and the rest of its page is left to the owner's claim. Every later format keeps the first 16 bytes and the CRC where they are.
 */
public final class HeaderSlots {
    public static final int COUNT = 2;

    private static final long MAGIC = 0x544944454D41524BL;

    private static final int BYTE_ORDER = 0x01020304;
    private static final int CHECKSUM = 508;

    private final DiskFile file;
    private final Runnable sync;

    public HeaderSlots(DiskFile file) {
        this(file, file::sync);
    }

    public HeaderSlots(DiskFile file, Runnable sync) {
        this.file = file;
        this.sync = sync;
    }

    /** The newest intact header. */
    public Header read() {
        Header first = read(0);
        Header second = read(1);
        if (first != null && (second == null || first.sequence() >= second.sequence())) {
            return first;
        }
        if (second == null) {
            throw new CorruptStoreException(
                    file.name() + " has no intact header in page 0 or 1: it is damaged, or is not a Tidemark file");
        }
        return second;
    }

    /** Syncs after each slot, so that a crash always leaves one whole. */
    public void write(Header header) {
        writeStartingWith(0, header);
    }

    /**
     * Makes {@code newest} durable in both slots, before any page that an older header names can be reused. What a
     * killed process left may be in the cache alone, so this writes even if both look right. It starts with a slot
     * that already holds it: the same bytes cannot tear, and the other slot may be the only durable one.
     */
    public void reaffirm(Header newest) {
        writeStartingWith(newest.equals(read(0)) ? 0 : 1, newest);
    }

    public void verify(Header expected) {
        for (int slot = 0; slot < COUNT; slot++) {
            if (!expected.equals(read(slot))) {
                throw new CorruptStoreException(
                        file.name() + " is damaged at page " + slot + ": it is not the header that was written there");
            }
        }
    }

    private void writeStartingWith(int firstSlot, Header header) {
        write(firstSlot, header);
        write(1 - firstSlot, header);
    }

    /** Half of {@link #write(Header)}. Slot 0 goes first. */
    public void write(int slot, Header header) {
        file.write((long) slot * SIZE, encode(header, slot));
        sync.run();
    }

    private static ByteBuffer encode(Header header, int slot) {
        byte[] bytes = new byte[CHECKSUM + Integer.BYTES];
        ByteBuffer page = ByteBuffer.wrap(bytes)
                .putLong(MAGIC)
                .putInt(header.format())
                .putInt(0)
                .putInt(BYTE_ORDER)
                .putInt(SIZE)
                .putLong(header.storeId())
                .putLong(header.sequence())
                .putLong(header.manifest().generation())
                .putInt(header.manifest().firstPage())
                .putInt(header.pageCount())
                .putLong(header.idReservation())
                .putLong(header.logs().firstSalt())
                .putInt(header.logs().firstBytes())
                .putLong(header.logs().secondSalt())
                .putInt(header.logs().secondBytes())
                .putInt(header.logs().firstFile())
                .putLong(header.idLead());
        header.earlier()
                .forEach(held -> page.putLong(held.firstSequence())
                        .putLong(held.lastSequence())
                        .putInt(held.manifest().firstPage())
                        .putLong(held.manifest().generation())
                        .putInt(held.pageCount()));
        return page.putInt(CHECKSUM, checksum(bytes, slot)).clear();
    }

    private @Nullable Header read(int slot) {
        byte[] sector = new byte[CHECKSUM + Integer.BYTES];
        ByteBuffer in = ByteBuffer.wrap(sector);
        if (!file.read((long) slot * SIZE, sector)
                || in.getLong() != MAGIC
                || in.getInt(CHECKSUM) != checksum(sector, slot)) {
            return null;
        }
        int format = supportedFormat(in);
        long storeId = in.getLong();
        long sequence = in.getLong();
        long manifestGeneration = in.getLong();
        PageChain manifest = new PageChain(in.getInt(), manifestGeneration);
        return new Header(
                format,
                storeId,
                sequence,
                manifest,
                in.getInt(),
                in.getLong(),
                readLogs(in),
                in.getLong(),
                readEarlier(in));
    }

    private static List<Header.Earlier> readEarlier(ByteBuffer in) {
        List<Header.Earlier> earlier = new ArrayList<>();
        while (earlier.size() < Header.MAX_EARLIER && in.getLong(in.position()) != 0) {
            earlier.add(new Header.Earlier(
                    in.getLong(), in.getLong(), new PageChain(in.getInt(), in.getLong()), in.getInt()));
        }
        return earlier;
    }

    private static LogPlan readLogs(ByteBuffer in) {
        long firstSalt = in.getLong();
        int firstBytes = in.getInt();
        long secondSalt = in.getLong();
        int secondBytes = in.getInt();
        return new LogPlan(in.getInt(), firstSalt, firstBytes, secondSalt, secondBytes);
    }

    private int supportedFormat(ByteBuffer in) {
        int version = in.getInt();
        if (version < 1 || version > Header.FORMAT) {
            throw unsupported("is in format " + Integer.toUnsignedString(version));
        }
        int features = in.getInt();
        if (features != 0) {
            throw unsupported("requires features 0x" + Integer.toHexString(features));
        }
        if (in.getInt() != BYTE_ORDER || in.getInt() != SIZE) {
            throw unsupported("has another byte order or page size");
        }
        return version;
    }

    private UnsupportedFormatException unsupported(String what) {
        return new UnsupportedFormatException(file.name() + " " + what + ", and this release of Tidemark reads only"
                + " plain formats 1 to " + Header.FORMAT + ". Open it with a newer release.");
    }

    private static int checksum(byte[] sector, int slot) {
        CRC32C crc = new CRC32C();
        crc.update(sector, 0, CHECKSUM);
        return (int) crc.getValue() ^ slot;
    }
}
