package dev.tidemark.internal.file.lock;

import dev.tidemark.internal.file.os.Handle;
import java.io.IOException;
import java.nio.ByteBuffer;

/**
 * The last bytes of two recent writes to a file. If they no longer read back, someone has copied over the file in
 * place, which leaves its path and its identity as they were.
 */
public final class Witness {
    private static final int SAMPLE_BYTES = Long.BYTES;
    private static final long NONE = -1;
    private static final long RECHECK_NANOS = 2_000_000;

    /** The latest write, and the first since the last check, which a busy writer's latest would not vouch for. */
    private final long[] positions = {NONE, NONE};

    private final long[] samples = new long[2];
    private final ByteBuffer found = ByteBuffer.allocate(SAMPLE_BYTES);
    private long checkedNanos = System.nanoTime();

    /** Before a write. True if it is too soon to look again. */
    public boolean agreesWith(Handle file, long nowNanos) throws IOException {
        if (nowNanos - checkedNanos < RECHECK_NANOS) {
            return true;
        }
        for (int i = 0; i < positions.length; i++) {
            if (positions[i] != NONE && !(file.read(positions[i], found.clear()) && found.getLong(0) == samples[i])) {
                return false;
            }
        }
        checkedNanos = nowNanos;
        positions[1] = NONE;
        return true;
    }

    /** Before the store itself changes the bytes from {@code start} to before {@code end}. */
    public void forget(long start, long end) {
        for (int i = 0; i < positions.length; i++) {
            if (positions[i] < end && positions[i] + SAMPLE_BYTES > start) {
                positions[i] = NONE;
            }
        }
    }

    /** After a write of at least eight bytes that ended at the limit of {@code source}, and at {@code end} in the file. */
    public void note(long end, ByteBuffer source) {
        for (int i = positions[1] == NONE ? 1 : 0; i >= 0; i--) {
            positions[i] = end - SAMPLE_BYTES;
            samples[i] = source.getLong(source.limit() - SAMPLE_BYTES);
        }
    }
}
