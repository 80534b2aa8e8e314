package dev.tidemark.internal.file.local;

import static java.nio.channels.FileChannel.MapMode.READ_ONLY;
import static java.nio.channels.FileChannel.MapMode.READ_WRITE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import dev.tidemark.StoreLockedException;
import dev.tidemark.TidemarkException;
import dev.tidemark.internal.file.Cleanup;
import dev.tidemark.internal.file.DiskFile;
import dev.tidemark.internal.file.Uninterruptible;
import dev.tidemark.internal.file.lock.OwnerRecord;
import dev.tidemark.internal.file.lock.Placement;
import dev.tidemark.internal.file.lock.Witness;
import dev.tidemark.internal.file.os.FileSystemTypes;
import dev.tidemark.internal.file.os.Handle;
import dev.tidemark.internal.file.os.IoErrors;
import dev.tidemark.internal.file.os.Mappings;
import dev.tidemark.internal.file.os.Platform;
import java.io.IOException;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileChannel.MapMode;
import java.nio.file.Path;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A real file. It changes only while its {@link Placement} says that the store still owns it. The steps of a write:
 *
 * <ol>
 *   <li>Every 200 ms, check that the paths still lead to the store's files.
 *   <li>Check the owner's record, and every 2 ms that recent writes read back.
 *   <li>Copy into the writable mapping, if that was asked for. If it was not, or the copy fails, call the OS, which can
 *       say what is wrong.
 *   <li>Check the owner's record again. Whoever takes over after that will read what was written.
 * </ol>
 *
 * The writable mapping is used and ended only under this object's lock, and is ended before the file is cut.
 */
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
    private final Mappings forWrites = new Mappings();
    private @Nullable WritableMapping writable;
    private boolean mayMapWrites = Platform.IS_LINUX;
    /** Making a mapping costs as much as hundreds of write calls, so a store that writes little does without. */
    private int callsBeforeMapping = 256;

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
            placement.restOn(owner, key, this::requireWhole);
        }
    }

    private synchronized void requireWhole() {
        requireNotCut();
        requireUnchanged(System.nanoTime());
    }

    /** Windows drops a lock only with its own handle, so it needs no record. This one guards the file under any name. */
    private void lockForOwner() {
        if (IoErrors.call("lock", path(), () -> handle.tryLock(OWNER_BYTE, 1, false) == null)) {
            throw new StoreLockedException(
                    "The store at " + openedAt.getParent() + " is already open in another process, or by another path");
        }
    }

    private OwnerRecord recordOwner() {
        Mappings own = new Mappings();
        try {
            return new OwnerRecord(
                    handle,
                    key,
                    map(own, READ_ONLY, 0, OwnerRecord.mappedBytes()),
                    own,
                    String.valueOf(openedAt.getParent()));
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
        unmapWritable();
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
    public void write(long position, ByteBuffer source) {
        write(position, source, false);
    }

    @Override
    public void writeMapped(long position, ByteBuffer source) {
        write(position, source, source.limit() <= WritableMapping.MAX_WRITE_BYTES);
    }

    private synchronized void write(long position, ByteBuffer source, boolean triesMapping) {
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
            if (!(triesMapping && tryWriteMapped(position, source))) {
                handle.write(position, source);
            }
            witness.note(end, source);
        } catch (IOException failure) {
            throw IoErrors.failedToGrow("write", path(), failure);
        }
        VarHandle.fullFence();
        placement.requireOwner();
    }

    private boolean tryWriteMapped(long position, ByteBuffer source) {
        long end = position + source.limit();
        if (callsBeforeMapping > 0) {
            callsBeforeMapping--;
            return false;
        }
        if (mayMapWrites && (writable == null || end > writable.length())) {
            mapForWrites(end);
        }
        WritableMapping mapping = writable;
        if (mapping == null) {
            return false;
        }
        boolean isWritten = mapping.tryWrite((int) position, source);
        if (!isWritten && length() < mapping.length()) {
            throw overwritten();
        }
        return isWritten;
    }

    /** Maps the whole file, if it reaches to {@code end}. */
    private void mapForWrites(long end) {
        unmapWritable();
        long length = length();
        try {
            mayMapWrites = length <= Integer.MAX_VALUE && FileSystemTypes.takesMappedWrites(FileSystemTypes.of(path()));
            if (mayMapWrites && end <= length) {
                writable = new WritableMapping(map(forWrites, READ_WRITE, 0, (int) length));
            }
        } catch (IOException cannotMap) {
            // As when the process has no address space left. The write call needs none.
            mayMapWrites = false;
        }
    }

    private void unmapWritable() {
        writable = null;
        forWrites.unmapAll();
    }

    private TidemarkException overwritten() {
        return placement.lose(key, path() + " was overwritten or truncated");
    }

    private void requireUnchanged(long nowNanos) {
        try {
            if (!witness.agreesWith(handle, nowNanos)) {
                throw overwritten();
            }
        } catch (IOException failure) {
            throw IoErrors.failed("read", path(), failure);
        }
    }

    /** For a data file: before anything that would restore its length, and before a header vouches for its pages. */
    private synchronized void requireNotCut() {
        if (isOwned && length() < knownLength) {
            throw overwritten();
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
        return IoErrors.call("map", path(), () -> map(mappings, READ_ONLY, position, length));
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
    private ByteBuffer map(Mappings keeper, MapMode mode, long position, int length) throws IOException {
        try {
            return Uninterruptible.call(() -> {
                placement.requireInPlace(key);
                try (FileChannel channel =
                        FileChannel.open(path(), mode.equals(READ_ONLY) ? Set.of(READ) : Set.of(READ, WRITE))) {
                    placement.requireInPlace(key);
                    return keeper.map(channel, mode, position, length);
                }
            });
        } finally {
            ReadOnlyFile.retakeLocks(key);
        }
    }

    @Override
    public synchronized void close() {
        OwnerRecord held = owner;
        owner = null;
        isOwned = false;
        mayMapWrites = false;
        unmapWritable();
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
