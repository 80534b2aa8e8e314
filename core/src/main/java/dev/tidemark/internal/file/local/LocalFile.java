package dev.tidemark.internal.file.local;

import static java.nio.file.StandardOpenOption.READ;

import dev.tidemark.StoreLockedException;
import dev.tidemark.internal.file.Cleanup;
import dev.tidemark.internal.file.DiskFile;
import dev.tidemark.internal.file.Uninterruptible;
import dev.tidemark.internal.file.lock.OwnerRecord;
import dev.tidemark.internal.file.lock.Placement;
import dev.tidemark.internal.file.lock.Witness;
import dev.tidemark.internal.file.os.Handle;
import dev.tidemark.internal.file.os.IoErrors;
import dev.tidemark.internal.file.os.Mappings;
import dev.tidemark.internal.file.os.Platform;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A real file. It changes only while its {@link Placement} says that the store still owns it. */
final class LocalFile implements DiskFile {
    private static final long RECHECK_NANOS = 200_000_000;

    /** Just below those of the readers. */
    private static final long OWNER_BYTE = ReadOnlyFile.FIRST_LOCK_BYTE - 1;

    private final Path openedAt;
    private final Placement placement;
    private final Object key;
    private final Handle handle;
    private final Mappings mappings = new Mappings();
    private final Witness witness = new Witness();
    private volatile @Nullable OwnerRecord owner;
    private volatile boolean isOwned;
    private long checkedNanos = System.nanoTime();

    /** The file is at least this long, unless another program has cut it. */
    private long knownLength;

    /** Opens a file that exists. */
    LocalFile(Path path, Placement placement) throws IOException {
        openedAt = path;
        this.placement = placement;
        key = Platform.existingKeyAt(path);
        handle = Handle.open(path, true);
        placement.expect(path, key);
        try {
            placement.requireInPlace(key);
        } catch (RuntimeException swappedMeanwhile) {
            handle.close();
            throw swappedMeanwhile;
        }
    }

    private Path path() {
        return Objects.requireNonNullElse(placement.pathOf(key), openedAt);
    }

    @Override
    public String name() {
        return path().toString();
    }

    @Override
    public synchronized void takeOwnership() {
        if (!isOwned) {
            if (Platform.IS_WINDOWS) {
                lockForOwner();
            } else {
                owner = recordOwner();
            }
            knownLength = length();
            isOwned = true;
            placement.restOn(owner, key, () -> {
                requireNotCut();
                requireUnchanged(System.nanoTime());
            });
        }
    }

    /** Windows drops a lock only with its own handle, so it needs no record. This one guards the file under any name. */
    private void lockForOwner() {
        if (IoErrors.<@Nullable Object>call("lock", path(), () -> handle.tryLock(OWNER_BYTE, 1, false)) == null) {
            throw new StoreLockedException(
                    "The store at " + openedAt.getParent() + " is already open in another process, or by another path");
        }
    }

    private OwnerRecord recordOwner() {
        Mappings own = new Mappings();
        try {
            return new OwnerRecord(
                    handle, key, map(own, 0, OwnerRecord.mappedBytes()), own, String.valueOf(openedAt.getParent()));
        } catch (IOException failure) {
            throw Cleanup.after(IoErrors.failedToGrow("record the owner in", path(), failure), own::unmapAll);
        } catch (RuntimeException failure) {
            throw Cleanup.after(failure, own::unmapAll);
        }
    }

    @Override
    public long length() {
        try {
            return handle.length();
        } catch (IOException failure) {
            throw IoErrors.failed("measure", path(), failure);
        }
    }

    @Override
    public synchronized void setLength(long length) {
        placement.requireInPlace();
        requireNotCut();
        try {
            witness.forget(length, Long.MAX_VALUE);
            knownLength = Math.min(knownLength, length);
            handle.setLength(length);
            knownLength = length;
        } catch (IOException failure) {
            throw IoErrors.failedToGrow(
                    "resize", path(), failure, length - path().toFile().length());
        }
    }

    @Override
    public boolean read(long position, byte[] target) {
        try {
            return handle.read(position, ByteBuffer.wrap(target));
        } catch (IOException failure) {
            throw IoErrors.failed("read", path(), failure);
        }
    }

    @Override
    public synchronized void write(long position, ByteBuffer source) {
        long now = System.nanoTime();
        long end = position + source.remaining();
        try {
            if (now - checkedNanos > RECHECK_NANOS) {
                // A log is worth nothing without the other files. The data file must take the commits that a lost log
                // held.
                if (!isOwned) {
                    placement.requireAllInPlace();
                } else {
                    placement.requireInPlace(key);
                }
                placement.requireDataUnchanged();
                checkedNanos = now;
            }
            placement.requireOwner();
            requireUnchanged(now);
            if (end >= knownLength) {
                requireNotCut();
            }
            witness.forget(position, end);
            handle.write(position, source);
            witness.note(end, source);
        } catch (IOException failure) {
            throw IoErrors.failedToGrow("write", path(), failure);
        }
        // Whoever takes over after this will read what was just written.
        placement.requireOwner();
    }

    private synchronized void requireUnchanged(long nowNanos) {
        try {
            if (!witness.agreesWith(handle, nowNanos)) {
                throw placement.lose(key, path() + " was overwritten or truncated");
            }
        } catch (IOException failure) {
            throw IoErrors.failed("read", path(), failure);
        }
    }

    /** For a data file: before anything that would restore its length, and before a header vouches for its pages. */
    private synchronized void requireNotCut() {
        if (isOwned && length() < knownLength) {
            throw placement.lose(key, path() + " was overwritten or truncated");
        }
    }

    @Override
    public void sync() {
        try {
            handle.sync(false);
        } catch (IOException failure) {
            throw IoErrors.failed("sync", path(), failure);
        }
        if (isOwned) {
            // The data file is synced before each header, which lets go of everything that came before.
            placement.requireInPlace(key);
            requireNotCut();
        }
    }

    @Override
    public ByteBuffer map(long position, int length) {
        return map(mappings, position, length);
    }

    @Override
    public boolean isMappable() {
        return true;
    }

    @Override
    public boolean readsInTurn() {
        return Platform.IS_WINDOWS;
    }

    @Override
    public boolean canShrink() {
        return !Platform.IS_WINDOWS || mappings.isEmpty();
    }

    @Override
    public void unmap() {
        mappings.unmapAll();
    }

    @Override
    public boolean isHeaderHeld(long firstSequence, long lastSequence) {
        return ReadOnlyFile.isHeaderHeld(handle, firstSequence, lastSequence);
    }

    /**
     * Only a {@code FileChannel} can map, so this opens one, and makes sure that it leads to the same file. An interrupt
     * would make it throw even after it has mapped, and nothing could then end that mapping.
     */
    private ByteBuffer map(Mappings keeper, long position, int length) {
        try {
            return Uninterruptible.call(() -> {
                placement.requireInPlace(key);
                try (FileChannel channel = FileChannel.open(path(), READ)) {
                    placement.requireInPlace(key);
                    return keeper.map(channel, position, length);
                }
            });
        } catch (IOException failure) {
            throw IoErrors.failed("map", path(), failure);
        } finally {
            ReadOnlyFile.retakeLocks(key);
        }
    }

    @Override
    public synchronized void close() {
        OwnerRecord held = owner;
        owner = null;
        isOwned = false;
        try (handle) {
            placement.forget(key);
            if (held != null) {
                held.release();
            }
        } catch (IOException failure) {
            throw IoErrors.failed("close", openedAt, failure);
        } finally {
            ReadOnlyFile.retakeLocks(key);
        }
    }
}
