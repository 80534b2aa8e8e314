package dev.tidemark.internal.file;

import java.nio.ByteBuffer;

/** An open file. Any thread may call it. Fails as {@link Disk} does. */
public interface DiskFile extends AutoCloseable {
    /** The file, as messages name it. */
    String name();

    /**
     * Records this process as the owner of a data file that has its headers, until it is closed. Throws {@code
     * StoreLockedException} if it has a living one. Once another takes it over, no file of the store can be changed.
     */
    default void takeOwnership() {}

    long length();

    /** Cuts the file, or extends it with zeros. Except on Windows, those take no space until they are written. */
    default void setLength(long length) {
        throw new IllegalStateException(name() + " is open only for reading");
    }

    /** Whether a {@link #read} may wait for another thread's read or write, as it does on Windows. */
    default boolean readsInTurn() {
        return false;
    }

    /** Windows does not cut a file that is mapped. */
    default boolean canShrink() {
        return true;
    }

    /** Fills {@code target}, and returns false if the file ends first. */
    boolean read(long position, byte[] target);

    /** Writes all that remains in {@code source}, at least 8 bytes. After a failure, any part of it may have been written. */
    default void write(long position, ByteBuffer source) {
        throw new IllegalStateException(name() + " is open only for reading");
    }

    /**
     * As {@link #write}, but through a mapping where that is safe, which saves the system call. A kill may then leave any
     * part of it written. {@code source} is a heap buffer at position 0.
     */
    default void writeMapped(long position, ByteBuffer source) {
        write(position, source);
    }

    /** An fsync: makes earlier writes and the length durable. */
    void sync();

    /** A read-only view of an existing part of the file. It shows later writes, and lasts until {@link #unmap}. */
    default ByteBuffer map(long position, int length) {
        throw new IllegalStateException(name() + " cannot be mapped");
    }

    /** If not, each page is copied and checked whenever it is read. */
    default boolean isMappable() {
        return false;
    }

    /** Ends every mapping, before or after {@link #close}. Nothing may be reading one, now or later. */
    default void unmap() {}

    /** For a data file that is open for reading: asks the writer to keep that header's pages until it is closed. */
    default boolean tryHoldHeader(long sequence) {
        return true;
    }

    /** Whether a reader that is not the store's own holds a header with a sequence in this range, both ends included. */
    default boolean isHeaderHeld(long firstSequence, long lastSequence) {
        return false;
    }

    /** What to add to a report of damage, for a file that another process may be writing. */
    default String caveat() {
        return "";
    }

    @Override
    void close();
}
