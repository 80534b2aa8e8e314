package dev.tidemark.internal.store;

import dev.tidemark.internal.file.DiskFile;
import dev.tidemark.internal.telemetry.Counters;
import dev.tidemark.internal.telemetry.Telemetry;
import java.nio.ByteBuffer;

/** Counts and times a file's syncs. */
public record ObservedFile(DiskFile file, Counters counters) implements DiskFile {
    @Override
    public void sync() {
        Telemetry.sync(file.name(), file::sync);
        counters.syncs().increment();
    }

    @Override
    public String name() {
        return file.name();
    }

    @Override
    public void claim() {
        file.claim();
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
    public ByteBuffer map(long position, int length) {
        return file.map(position, length);
    }

    @Override
    public void close() {
        file.close();
    }
}
