package dev.tidemark.internal.file.local;

import dev.tidemark.internal.file.MappingFault;
import java.nio.ByteBuffer;
import java.util.Arrays;

/**
 * Copies small writes into a mapping, and tells for certain whether each arrived. A store to a page that is cut off or
 * failing is dropped, and the JVM may report that much later (see {@link MappingFault}). So each write is checked:
 *
 * <ol>
 *   <li>Read the last word that is there now. Unless it differs from the new one, a copy that stopped short could pass
 *       for a whole one, so give up.
 *   <li>Copy all but the first word, and then the first. A kill in between leaves no record that looks damaged.
 *   <li>Read it all back, and compare.
 * </ol>
 *
 * Every access is a bulk copy, which stops at a fault. A single load would yield junk, which might look right.
 */
final class WritableMapping {
    /** Each page of the mapping costs a fault, and a TLB shootdown when it is synced. Only many records to a page repay that. */
    static final int MAX_WRITE_BYTES = 256;

    private static final int WORD = Long.BYTES;

    private final ByteBuffer mapping;
    private byte[] found = {};

    WritableMapping(ByteBuffer mapping) {
        this.mapping = mapping;
    }

    int length() {
        return mapping.capacity();
    }

    /** After false, any part may have been written, and no error is held back. */
    boolean tryWrite(int position, ByteBuffer bytes) {
        byte[] source = bytes.array();
        int start = bytes.arrayOffset();
        int length = bytes.limit();
        found = found.length < length ? new byte[length] : found;
        int last = length - WORD;
        try {
            // So that a read which fails gives up too.
            System.arraycopy(source, start + last, found, last, WORD);
            mapping.get(position + last, found, last, WORD);
            if (!Arrays.equals(found, last, length, source, start + last, start + length)) {
                mapping.put(position + WORD, source, start + WORD, last).put(position, source, start, WORD);
                mapping.get(position, found, 0, length);
                if (Arrays.equals(found, 0, length, source, start, start + length)) {
                    return true;
                }
            }
            MappingFault.absorbPending();
        } catch (InternalError fault) {
            // A later access may have raised another.
            MappingFault.absorbPending();
        }
        return false;
    }
}
