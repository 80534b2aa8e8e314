package dev.tidemark.internal.file;

import dev.tidemark.TidemarkException;
import dev.tidemark.internal.telemetry.Telemetry;
import java.nio.ByteBuffer;
import java.util.Objects;
import java.util.concurrent.atomic.LongAdder;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * A file whose fsyncs are counted, timed, and safe to ask for from several threads. The OS tells only one caller of a
 * failed write, so syncs take turns, and after one has failed they all do.
 */
public final class SyncedFile implements DiskFile {
    private final DiskFile file;
    private final LongAdder syncs;
    private final ReentrantLock turn = new ReentrantLock();
    private @Nullable Throwable failure;

    public SyncedFile(DiskFile file, LongAdder syncs) {
        this.file = file;
        this.syncs = syncs;
    }

    @Override
    public void sync() {
        syncUncounted();
        syncs.increment();
    }

    /** For a sync that no commit or flush waits for. */
    public void syncUncounted() {
        turn.lock();
        try {
            if (failure != null) {
                throw new TidemarkException("An earlier sync of " + name() + " failed: " + failure, failure);
            }
            Telemetry.sync(name(), file::sync);
        } catch (RuntimeException | Error thrown) {
            failure = Objects.requireNonNullElse(failure, thrown);
            throw thrown;
        } finally {
            turn.unlock();
        }
    }

    @Override
    public String name() {
        return file.name();
    }

    @Override
    public long length() {
        return file.length();
    }

    @Override
    public void setLength(long length) {
        file.setLength(length);
    }

    @Override
    public boolean read(long position, byte[] target) {
        return file.read(position, target);
    }

    @Override
    public void write(long position, ByteBuffer source) {
        file.write(position, source);
    }

    @Override
    public void writeMapped(long position, ByteBuffer source) {
        file.writeMapped(position, source);
    }

    @Override
    public ByteBuffer map(long position, int length) {
        return file.map(position, length);
    }

    @Override
    public void close() {
        file.close();
    }

    @Override
    public boolean isMappable() {
        return file.isMappable();
    }

    @Override
    public boolean readsInTurn() {
        return file.readsInTurn();
    }

    @Override
    public boolean canShrink() {
        return file.canShrink();
    }

    @Override
    public void unmap() {
        file.unmap();
    }

    @Override
    public boolean isHeaderHeld(long firstSequence, long lastSequence) {
        return file.isHeaderHeld(firstSequence, lastSequence);
    }

    @Override
    public String caveat() {
        return file.caveat();
    }
}
