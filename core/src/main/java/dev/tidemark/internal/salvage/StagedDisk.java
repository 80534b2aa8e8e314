package dev.tidemark.internal.salvage;

import static dev.tidemark.internal.store.StoreDirectory.DATA;
import static dev.tidemark.internal.store.StoreDirectory.LOG;
import static dev.tidemark.internal.store.StoreDirectory.NEW_DATA;
import static dev.tidemark.internal.store.StoreDirectory.SECOND_LOG;

import dev.tidemark.StoreFullException;
import dev.tidemark.internal.file.Disk;
import dev.tidemark.internal.file.DiskFile;
import dev.tidemark.internal.page.HeaderSlots;
import java.util.List;
import java.util.stream.Stream;

/**
 * Shows a copy that still has its temporary name as a store, so that it can be opened and changed. A crash meanwhile
 * leaves no store in the directory, which the caller has locked.
 */
record StagedDisk(Disk target) implements Disk, AutoCloseable {
    private static String staged(String file) {
        return file.equals(DATA) ? NEW_DATA : "." + file;
    }

    /** A store that had no room to close leaves commits in its logs, and these logs are not kept. */
    void requireClosedCleanly() {
        try (DiskFile data = open(DATA)) {
            if (new HeaderSlots(data).read().logs().isInUse()) {
                throw new StoreFullException("No space left to write " + data.name());
            }
        }
    }

    @Override
    public void close() {
        delete(LOG);
        delete(SECOND_LOG);
    }

    @Override
    public String name() {
        return target.name();
    }

    @Override
    public boolean isWindows() {
        return target.isWindows();
    }

    @Override
    public List<String> list() {
        List<String> files = target.list();
        return Stream.of(DATA, LOG, SECOND_LOG)
                .filter(file -> files.contains(staged(file)))
                .toList();
    }

    @Override
    public Runnable lock(String lockFile) {
        return () -> {};
    }

    @Override
    public long usableBytes() {
        return target.usableBytes();
    }

    @Override
    public DiskFile open(String file) {
        return target.open(staged(file));
    }

    @Override
    public void rename(String from, String to) {
        target.rename(staged(from), staged(to));
    }

    @Override
    public void delete(String file) {
        target.delete(staged(file));
    }

    @Override
    public void syncDirectory() {
        target.syncDirectory();
    }
}
