package dev.tidemark.internal.store;

import dev.tidemark.CorruptStoreException;
import dev.tidemark.StoreLockedException;
import dev.tidemark.TidemarkException;
import dev.tidemark.internal.file.Cleanup;
import dev.tidemark.internal.file.Disk;
import dev.tidemark.internal.file.DiskFile;
import dev.tidemark.internal.file.memory.MemoryDisk;
import dev.tidemark.internal.file.memory.MemoryFile;
import dev.tidemark.internal.log.LogPlan;
import dev.tidemark.internal.page.Header;
import dev.tidemark.internal.page.HeaderSlots;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;

/**
 * A store's newest header, held from outside: its writer, if it has one, keeps the pages that the header reaches. The
 * store is then opened as usual, on a disk that keeps every write in memory.
 */
public final class HeldHeader implements AutoCloseable {
    private static final int MAX_TRIES = 1000;
    private static final long RECHECK_NANOS = 20_000_000;

    private record Opened(String name, DiskFile file) {}

    private final Disk disk;
    private final String dataName;
    private final DiskFile data;
    private final Header header;
    private final Map<String, DiskFile> files = new HashMap<>();
    private long checkedNanos = System.nanoTime();

    private HeldHeader(Disk disk, Opened opened, Header header) {
        dataName = opened.name;
        this.disk = disk;
        data = opened.file;
        this.header = header;
        files.put(dataName, data);
    }

    public static HeldHeader of(Disk disk) {
        StoreDirectory.requireStore(disk);
        for (int tries = 0; tries < MAX_TRIES; tries++) {
            Opened opened = openData(disk);
            DiskFile data = opened.file;
            Optional<Header> held = Cleanup.onFailure(() -> tryHold(data), data::close);
            if (held.isPresent()) {
                return new HeldHeader(disk, opened, held.get());
            }
            data.close();
        }
        throw new StoreLockedException(
                "The store at " + disk.name()
                        + " cannot take another reader: this process has left a thousand open, or another program has locked its data file");
    }

    private static Opened openData(Disk disk) {
        while (true) {
            String name = DataFileNames.current(disk.list());
            try {
                return new Opened(name, disk.openForReading(name));
            } catch (TidemarkException failure) {
                // Or else a compaction has just deleted it.
                if (name.equals(DataFileNames.current(disk.list()))) {
                    throw failure;
                }
            }
        }
    }

    /** A writer looks for holders only once a newer header is written. So if there is none yet, it will see this one. */
    private static Optional<Header> tryHold(DiskFile data) {
        HeaderSlots slots = new HeaderSlots(data);
        Header header = slots.read();
        return data.tryHoldHeader(header.sequence()) && header.equals(slots.read())
                ? Optional.of(header)
                : Optional.empty();
    }

    /** Whether a flush or a compaction has ended since, after which the logs may be used again. */
    public boolean isSuperseded() {
        try (DiskFile now = openData(disk).file) {
            return !new HeaderSlots(now).read().manifest().equals(header.manifest());
        }
    }

    /** Looks only now and then. A replay that a flush has overtaken would be thrown away. */
    public void giveUpIfSuperseded() {
        if (System.nanoTime() - checkedNanos > RECHECK_NANOS) {
            checkedNanos = System.nanoTime();
            if (isSuperseded()) {
                throw new CorruptStoreException("The writer of " + disk.name() + " has used its log again");
            }
        }
    }

    /** Closes this when its lock is let go. Without the logs, the store is as the header's flush left it. */
    public Disk asDisk(boolean withLogs) {
        for (String log : List.of(StoreDirectory.LOG, StoreDirectory.SECOND_LOG)) {
            if (withLogs && disk.list().contains(log)) {
                files.put(log, disk.openForReading(log));
            }
        }
        Map<String, MemoryFile> copies = new HashMap<>();
        files.forEach((name, file) -> copies.put(name, new MemoryFile(file, this::caveat)));
        new HeaderSlots(Objects.requireNonNull(copies.get(dataName)))
                .write(
                        withLogs
                                ? header
                                : header.next(
                                        header.manifest(), header.pageCount(), header.idReservation(), LogPlan.NONE));
        return new MemoryDisk(disk, copies, this::close);
    }

    /** So that no power cut takes back a commit that was read. */
    public void sync() {
        files.values().forEach(DiskFile::sync);
    }

    private String caveat() {
        return new HeaderSlots(data).read().manifest().equals(header.manifest())
                ? ""
                : ". Or else its writer, which has gone on since, needed the page back: open the store again";
    }

    @Override
    public void close() {
        files.values().forEach(DiskFile::close);
    }
}
