package dev.tidemark.internal.file;

import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** A real file. It changes only while its {@link Placement} says that the store still owns it. */
final class LocalFile implements DiskFile {
    private static final long RECHECK_NANOS = 200_000_000;

    private final Path openedAt;
    private final Placement placement;
    private final Object key;
    private final Handle handle;
    private final Mappings mappings = new Mappings();
    private final Witness witness = new Witness();
    private volatile @Nullable Claim claim;
    private long checkedNanos = System.nanoTime();

    /** Opens a file that exists. */
    LocalFile(Path path, Placement placement) throws IOException {
        this.openedAt = path;
        this.placement = placement;
        Object found = Placement.keyAt(path);
        if (found == null) {
            throw new NoSuchFileException(path.toString());
        }
        key = found;
        handle = new Handle(path, READ, WRITE);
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
    public void claim() {
        if (claim == null) {
            Mappings own = new Mappings();
            try {

                Claim made = new Claim(
                        handle, key, map(own, 0, Claim.mappedBytes()), own, String.valueOf(openedAt.getParent()));
                claim = made;
                placement.restOn(made, key, () -> requireUnchanged(System.nanoTime()));
            } catch (IOException failure) {
                throw IoErrors.failedToGrow("claim", path(), failure);
            } finally {
                if (claim == null) {
                    own.unmapAll();
                }
            }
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
        try {
            witness.forget(length, Long.MAX_VALUE);
            handle.setLength(length);
        } catch (IOException failure) {
            throw IoErrors.failedToGrow("resize", path(), failure);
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
                if (claim == null) {
                    placement.requireAllInPlace();
                } else {
                    placement.requireInPlace(key);
                }
                placement.requireDataUnchanged();
                checkedNanos = now;
            }
            placement.requireClaim();
            requireUnchanged(now);
            witness.forget(position, end);
            handle.write(position, source);
            witness.note(end, source);
        } catch (IOException failure) {
            throw IoErrors.failedToGrow("write", path(), failure);
        }
        // Whoever takes over after this will read what was just written.
        placement.requireClaim();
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

    @Override
    public void sync() {
        try {
            handle.sync(false);
        } catch (IOException failure) {
            throw IoErrors.failed("sync", path(), failure);
        }
        if (claim != null) {
            // The data file is synced before each header, which lets go of everything that came before.
            placement.requireInPlace(key);
        }
    }

    @Override
    public ByteBuffer map(long position, int length) {
        return map(mappings, position, length);
    }

    @Override
    public void unmap() {
        mappings.unmapAll();
    }

    @Override
    public boolean isHeaderHeld(long firstSequence, long lastSequence) {
        return ReadOnlyFile.isHeaderHeld(handle, firstSequence, lastSequence);
    }

    /** Only a {@code FileChannel} can map, so this opens one, and makes sure that it leads to the same file. */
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
        Claim held = claim;
        claim = null;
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
