package dev.tidemark;

import static java.util.Objects.requireNonNull;

import java.time.Duration;

/**
 * Immutable settings for opening a store. None is stored, so each opening can choose its own.
 *
 * <pre>{@code
 * Store store = Store.open(dir, Options.defaults().withDurability(Durability.BUFFERED));
 * }</pre>
 */
public final class Options {
    private static final long MIB = 1 << 20;
    private static final long MIN_WRITE_BUFFER_BYTES = 2 * MIB;

    private final Durability durability;
    private final boolean createIfMissing;
    private final long writeBufferBytes;
    private final int pageBudgetBytes;
    private final Duration lockWait;

    private Options(
            Durability durability,
            boolean createIfMissing,
            long writeBufferBytes,
            int pageBudgetBytes,
            Duration lockWait) {
        this.lockWait = lockWait;
        this.durability = durability;
        this.createIfMissing = createIfMissing;
        this.writeBufferBytes = writeBufferBytes;
        this.pageBudgetBytes = pageBudgetBytes;
    }

    /**
     * Synced commits, a store created if it is missing, pages of at most 4 MiB, and up to 256 MiB of write buffers. */
    public static Options defaults() {
        return new Options(Durability.SYNCED, true, 256 * MIB, 4 << 20, Duration.ZERO);
    }

    /** Sets when a commit reaches the disk. */
    public Options withDurability(Durability value) {
        return new Options(
                requireNonNull(value, "value"), createIfMissing, writeBufferBytes, pageBudgetBytes, lockWait);
    }

    /** With false, opening a directory that holds no store throws and creates nothing. */
    public Options withCreateIfMissing(boolean value) {
        return new Options(durability, value, writeBufferBytes, pageBudgetBytes, lockWait);
    }

    /**
     * Caps the memory that this store's writes use, at 2 MiB or more. All the stores of a process also share a quarter of the
     * JVM's limit on direct memory. With less, writes spill to the data file and go slower.
     */
    public Options withWriteBufferBytes(long value) {
        if (value < MIN_WRITE_BUFFER_BYTES) {
            throw new IllegalArgumentException("The write buffer must be at least 2 MiB, and is " + value + " bytes");
        }
        return new Options(durability, createIfMissing, value, pageBudgetBytes, lockWait);
    }

    /** Sets the bytes of keys and values at which a {@link Page} stops, though never before its first row. */
    public Options withPageBudgetBytes(int value) {
        if (value < 1) {
            throw new IllegalArgumentException("The page budget must be at least 1 byte, and is " + value);
        }
        return new Options(durability, createIfMissing, writeBufferBytes, value, lockWait);
    }

    /** Sets how long opening waits for the store's last owner to close it, as in a rolling restart. By default it does not. */
    public Options withLockWait(Duration value) {
        if (requireNonNull(value, "value").isNegative()) {
            throw new IllegalArgumentException("The lock wait must not be negative, and is " + value);
        }
        return new Options(durability, createIfMissing, writeBufferBytes, pageBudgetBytes, value);
    }

    /** How long opening waits for another owner to close the store. */
    public Duration lockWait() {
        return lockWait;
    }

    /** When a commit reaches the disk. */
    public Durability durability() {
        return durability;
    }

    /** Whether opening creates a missing store. */
    public boolean createIfMissing() {
        return createIfMissing;
    }

    /** The most memory that this store's writes use. */
    public long writeBufferBytes() {
        return writeBufferBytes;
    }

    /** The bytes of keys and values at which a page stops. */
    public int pageBudgetBytes() {
        return pageBudgetBytes;
    }
}
