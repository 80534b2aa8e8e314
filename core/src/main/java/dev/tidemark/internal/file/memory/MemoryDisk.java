package dev.tidemark.internal.file.memory;

import dev.tidemark.internal.file.Disk;
import dev.tidemark.internal.file.DiskFile;
import dev.tidemark.internal.file.Rights;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/** A directory of {@link MemoryFile}s, which last until its lock is let go. */
public final class MemoryDisk implements Disk {
    private final @Nullable Disk base;
    private final Map<String, MemoryFile> files = new ConcurrentSkipListMap<>();
    private final Runnable release;

    public MemoryDisk() {
        base = null;
        release = () -> {};
    }

    /** Stands in for {@code base}, and runs {@code release} when it ends. */
    public MemoryDisk(Disk base, Map<String, MemoryFile> files, Runnable release) {
        this.base = base;
        this.files.putAll(files);
        this.release = release;
    }

    @Override
    public String name() {
        return base == null ? "(memory)" : base.name();
    }

    @Override
    public @Nullable Rights rightsOf(String file, boolean isForCopy) {
        return base == null ? null : base.rightsOf(file, isForCopy);
    }

    @Override
    public List<String> list() {
        return List.copyOf(files.keySet());
    }

    @Override
    public Runnable lock(String lockFile) {
        return () -> {
            files.values().forEach(file -> file.setLength(0));
            release.run();
        };
    }

    @Override
    public long usableBytes() {
        return Long.MAX_VALUE;
    }

    @Override
    public DiskFile open(String file) {
        return files.computeIfAbsent(file, missing -> new MemoryFile(name() + "/" + file));
    }

    @Override
    public void rename(String from, String to) {
        files.put(to, Objects.requireNonNull(files.remove(from)));
    }

    @Override
    public void delete(String file) {
        files.remove(file);
    }

    @Override
    public void syncDirectory() {}
}
