package dev.tidemark.internal.file.memory;

import dev.tidemark.internal.file.DiskFile;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A file on the heap. It can start as another file's bytes, which are then read from there until they are written here. */
public final class MemoryFile implements DiskFile {
    private static final int BLOCK_BYTES = 4096;
    private static final byte[] ZEROS = new byte[BLOCK_BYTES];

    private final String name;
    private final @Nullable DiskFile base;
    private final Supplier<String> caveat;

    /** A block never changes once it is here, so reads take no lock. */
    private final Map<Long, byte[]> blocks = new ConcurrentHashMap<>();

    private volatile long length;
    private volatile long baseLength;

    MemoryFile(String name) {
        this.name = name;
        base = null;
        caveat = () -> "";
    }

    /** The caller closes {@code base}. */
    public MemoryFile(DiskFile base, Supplier<String> caveat) {
        this.name = base.name();
        this.base = base;
        this.caveat = caveat;
        length = base.length();
        baseLength = length;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public String caveat() {
        return caveat.get();
    }

    @Override
    public long length() {
        return length;
    }

    /** A store only ever cuts a file between blocks. */
    @Override
    public synchronized void setLength(long newLength) {
        if (newLength < length) {
            blocks.keySet().removeIf(block -> block * BLOCK_BYTES >= newLength);
        }
        length = newLength;
        baseLength = Math.min(baseLength, newLength);
    }

    @Override
    public boolean read(long position, byte[] target) {
        boolean isWhole = position + target.length <= length;
        for (int done = 0; isWhole && done < target.length; ) {
            int within = (int) ((position + done) % BLOCK_BYTES);
            int count = Math.min(target.length - done, BLOCK_BYTES - within);
            System.arraycopy(block((position + done) / BLOCK_BYTES), within, target, done, count);
            done += count;
        }
        return isWhole;
    }

    /** What the base has lost since reads as zeros, which no checksum passes. */
    private byte[] block(long number) {
        byte[] written = blocks.get(number);
        long left = baseLength - number * BLOCK_BYTES;
        if (written != null || base == null || left <= 0) {
            return written != null ? written : ZEROS;
        }
        byte[] bytes = new byte[(int) Math.min(left, BLOCK_BYTES)];
        if (!base.read(number * BLOCK_BYTES, bytes)) {
            return ZEROS;
        }
        return bytes.length == BLOCK_BYTES ? bytes : Arrays.copyOf(bytes, BLOCK_BYTES);
    }

    @Override
    public synchronized void write(long position, ByteBuffer source) {
        for (long at = position; source.hasRemaining(); ) {
            int within = (int) (at % BLOCK_BYTES);
            int count = Math.min(source.remaining(), BLOCK_BYTES - within);
            byte[] bytes = count == BLOCK_BYTES
                    ? new byte[BLOCK_BYTES]
                    : block(at / BLOCK_BYTES).clone();
            source.get(bytes, within, count);
            blocks.put(at / BLOCK_BYTES, Arrays.equals(bytes, ZEROS) ? ZEROS : bytes);
            at += count;
            length = Math.max(length, at);
        }
    }

    @Override
    public void sync() {}

    /** It can be opened again, until its disk lets it go. */
    @Override
    public void close() {}
}
