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
    default void claim() {}

    long length();

    /** Cuts the file, or extends it with a hole that takes no space until it is written. */
    void setLength(long length);

    /** Fills {@code target}, and returns false if the file ends first. */
    boolean read(long position, byte[] target);

    /** Writes all that remains in {@code source}, at least 8 bytes. After a failure, any part of it may have been written. */
    void write(long position, ByteBuffer source);

    /** Makes earlier writes and the length durable. */
    void sync();

    /** A read-only view of an existing part of the file. It shows later writes, and outlives {@link #close}. */
    ByteBuffer map(long position, int length);

    @Override
    void close();
}
