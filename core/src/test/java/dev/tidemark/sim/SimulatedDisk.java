package dev.tidemark.sim;

import dev.tidemark.Options;
import dev.tidemark.Store;
import dev.tidemark.StoreFullException;
import dev.tidemark.StoreLockedException;
import dev.tidemark.TestStores;
import dev.tidemark.TidemarkException;
import dev.tidemark.internal.file.Disk;
import dev.tidemark.internal.file.DiskFile;
import dev.tidemark.sim.Step.Kind;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * A store's directory in memory, which can lose power, fail any step and run out of space. All of it follows from the
 * seed. A crash is a copy, so one run can be crashed at every step and go on. A store that is left open leaks nothing.
 *
 * <pre>{@code
 * SimulatedDisk disk = new SimulatedDisk(seed);
 * Store store = disk.openStore();
 * Store recovered = disk.afterPowerCut().openStore();                 // a power cut now
 * disk.beforeEachStep(step -> check(disk.afterPowerCut().openStore()));   // or one at every step
 * disk.stopAfter(17);   // or make the work throw at its 18th step, and then call afterPowerCut
 * }</pre>
 */
public final class SimulatedDisk implements Disk {
    private static final long UNLIMITED_BYTES = Long.MAX_VALUE / 2;

    private final SplittableRandom random;
    private final Directory directory;
    private volatile Consumer<Step> observer = step -> {};
    private volatile Predicate<Step> fails = step -> false;
    private SeededBackground background = new SeededBackground(0);
    private long freeBytes = UNLIMITED_BYTES;
    private long steps;
    private long bytesRead;
    private long spaceQueries;
    private int openFiles;
    private boolean isLocked;
    private boolean hidesFreeBytes;
    private volatile boolean isWindows;

    public SimulatedDisk(long seed) {
        this(new SplittableRandom(seed), new Directory());
    }

    private SimulatedDisk(SplittableRandom random, Directory directory) {
        this.random = random;
        this.directory = directory;
    }

    /**
     * From now on it refuses to sync the directory, to cut a mapped file, and to rename, replace or delete one that is open or
     * mapped. A file's name is durable once the file is synced, and its whole length takes space.
     */
    public SimulatedDisk withWindowsRules(boolean hasThem) {
        isWindows = hasThem;
        return this;
    }

    @Override
    public boolean isWindows() {
        return isWindows;
    }

    private long spaceOf(Inode inode) {
        return isWindows ? wholeBlocks(inode.length()) : inode.allocatedBytes();
    }

    private static long wholeBlocks(long bytes) {
        return (bytes + Inode.BLOCK_BYTES - 1) / Inode.BLOCK_BYTES * Inode.BLOCK_BYTES;
    }

    private synchronized void refuseOnWindowsIfInUse(String action, String file) {
        Inode inode = directory.entries().get(file);
        refuseOnWindowsIf(inode != null && inode.openHandles + inode.mappingHandles > 0, action + " " + file);
    }

    private void refuseOnWindowsIf(boolean isRefused, String action) {
        if (isWindows && isRefused) {
            throw new TidemarkException("Cannot " + action, new IOException("Windows refuses it"));
        }
    }

    /** Opens a synced store with {@link TestStores#tiny} sizes. */
    public Store openStore() {
        return openStore(Options.defaults());
    }

    public Store openStore(Options options) {
        long seed = nextSeed();
        background = new SeededBackground(seed);
        return TestStores.open(this, options, TestStores.tiny(seed, background));
    }

    /** That of the store which was opened last. */
    public SeededBackground background() {
        return background;
    }

    private synchronized long nextSeed() {
        return random.nextLong();
    }

    /** A new disk with what was synced, and a random share of the rest. Each call draws again. */
    public synchronized SimulatedDisk afterPowerCut() {
        return successor(directory.afterPowerCut(random));
    }

    /** A new disk as a killed process leaves this one: all that was written is there, and no more durable than now. */
    public synchronized SimulatedDisk afterKill() {
        return successor(directory.copy());
    }

    private SimulatedDisk successor(Directory survivor) {
        SimulatedDisk next = new SimulatedDisk(random.split(), survivor).withWindowsRules(isWindows);
        next.freeBytes = Math.max(0, freeBytes + usedBytes() - next.usedBytes());
        return next;
    }

    /** Calls {@code action} before each step, on the thread that takes it. It replaces the earlier one. */
    public void beforeEachStep(Consumer<Step> action) {
        observer = action;
    }

    /** Fails the steps that match. A failed write leaves a random part, and a failed sync drops a random share. */
    public void failWhen(Predicate<Step> condition) {
        fails = condition;
    }

    /** Lets {@code count} more steps succeed, and fails every later one. */
    public void stopAfter(long count) {
        AtomicLong left = new AtomicLong(count);
        failWhen(step -> left.getAndDecrement() <= 0);
    }

    /** Only the first write to a block takes space. Holes take none, and neither do overwrites. */
    public synchronized void setFreeBytes(long bytes) {
        freeBytes = bytes;
    }

    public void liftSpaceLimit() {
        setFreeBytes(UNLIMITED_BYTES);
    }

    @Override
    public synchronized long usableBytes() {
        spaceQueries++;
        return hidesFreeBytes ? 0 : freeBytes;
    }

    /** From now on it reports no free space but takes writes, as a disk does for root once only its reserved blocks are left. */
    public synchronized void hideFreeBytes() {
        hidesFreeBytes = true;
    }

    public synchronized long spaceQueries() {
        return spaceQueries;
    }

    public synchronized long usedBytes() {
        return directory.entries().values().stream().mapToLong(this::spaceOf).sum();
    }

    /** Makes reads stop showing what a failed sync dropped. */
    public synchronized void evictCache() {
        directory.entries().values().forEach(Inode::evictCleanBlocks);
    }

    /** A whole file, as a read would show it now. */
    public synchronized byte[] contentsOf(String file) {
        Inode inode = directory.entries().get(file);
        byte[] bytes = new byte[(int) inode.length()];
        inode.read(0, bytes);
        return bytes;
    }

    public synchronized long steps() {
        return steps;
    }

    /** Leaves out what was read through mappings. */
    public synchronized long bytesRead() {
        return bytesRead;
    }

    public synchronized int openFiles() {
        return openFiles;
    }

    @Override
    public String name() {
        return "simulated";
    }

    @Override
    public synchronized List<String> list() {
        return List.copyOf(directory.entries().keySet());
    }

    @Override
    public Runnable lock(String lockFile) {
        open(lockFile).close();
        setLocked(true);
        return () -> setLocked(false);
    }

    private synchronized void setLocked(boolean locked) {
        if (locked && isLocked) {
            throw new StoreLockedException("The store at " + name() + " is already open in this process");
        }
        isLocked = locked;
    }

    @Override
    public DiskFile open(String file) {
        if (!list().contains(file)) {
            take(new Step(Kind.CREATE, file), () -> directory.change(null, file, new Inode()), () -> {});
        }
        synchronized (this) {
            return new OpenFile(file, directory.entries().get(file));
        }
    }

    @Override
    public void rename(String from, String to) {
        refuseOnWindowsIfInUse("rename", from);
        refuseOnWindowsIfInUse("replace", to);
        take(new Step(Kind.RENAME, to), () -> move(from, to), () -> {});
    }

    @Override
    public void delete(String file) {
        refuseOnWindowsIfInUse("delete", file);
        if (list().contains(file)) {
            take(new Step(Kind.DELETE, file), () -> move(file, null), () -> {});
        }
    }

    private void move(String from, String to) {
        Inode unlinked = directory.entries().get(to == null ? from : to);
        directory.change(from, to, directory.entries().get(from));
        if (unlinked != null) {
            releaseIfUnused(unlinked);
        }
    }

    /** A mapping keeps a deleted file's space. */
    private void releaseIfUnused(Inode inode) {
        if (inode.openHandles == 0
                && inode.mappingHandles == 0
                && !directory.entries().containsValue(inode)) {
            freeBytes += spaceOf(inode);
        }
    }

    @Override
    public void syncDirectory() {
        refuseOnWindowsIf(true, "sync the directory");
        take(new Step(Kind.SYNC_DIRECTORY, ""), directory::sync, () -> {});
    }

    private void take(Step step, Runnable effect, Runnable effectOfFailure) {
        observer.accept(step);
        boolean isFailing = fails.test(step);
        synchronized (this) {
            steps++;
            (isFailing ? effectOfFailure : effect).run();
        }
        if (isFailing) {
            throw new TidemarkException("Cannot " + step, new IOException("Simulated input/output error"));
        }
    }

    private final class OpenFile implements DiskFile {
        private final String file;
        private final Inode inode;
        private volatile boolean isClosed;
        private boolean isMapped;

        OpenFile(String file, Inode inode) {
            this.file = file;
            this.inode = inode;
            inode.openHandles++;
            openFiles++;
        }

        @Override
        public String name() {
            return SimulatedDisk.this.name() + "/" + file;
        }

        @Override
        public long length() {
            synchronized (SimulatedDisk.this) {
                return inode.length();
            }
        }

        @Override
        public void setLength(long length) {
            refuseOnWindowsIf(length < length() && !canShrink(), "cut " + file);
            Runnable resize = () -> {
                if (isWindows) {
                    takeSpace(wholeBlocks(length) - spaceOf(inode));
                    inode.setLength(length);
                } else {
                    freeBytes += inode.allocatedBytes();
                    inode.setLength(length);
                    freeBytes -= inode.allocatedBytes();
                }
            };
            take(step(Kind.SET_LENGTH), resize, () -> {});
        }

        @Override
        public boolean canShrink() {
            synchronized (SimulatedDisk.this) {
                return !isWindows || inode.mappingHandles == 0;
            }
        }

        private void takeSpace(long bytes) {
            if (freeBytes < bytes) {
                throw new StoreFullException("No space left to write " + name());
            }
            freeBytes -= bytes;
        }

        @Override
        public boolean read(long position, byte[] target) {
            requireOpen();
            synchronized (SimulatedDisk.this) {
                bytesRead += target.length;
                inode.read(position, target);
                return position + target.length <= inode.length();
            }
        }

        @Override
        public void write(long position, ByteBuffer source) {
            take(
                    step(Kind.WRITE),
                    () -> writeBlocks(position, source),
                    () -> writeBlocks(position, source.slice().limit(random.nextInt(source.remaining() + 1))));
        }

        /** Two steps, since a kill can stop a copy anywhere, and the processor may store its bytes in any order. */
        @Override
        public void writeMapped(long position, ByteBuffer source) {
            if (isWindows) {
                write(position, source);
                return;
            }
            Runnable storePart = () -> {
                byte[] bytes = new byte[source.remaining()];
                inode.read(position, bytes);
                new Luck(random).overwritePart(bytes, source);
                writeBlocks(position, ByteBuffer.wrap(bytes));
            };
            take(step(Kind.WRITE), storePart, () -> {});
            take(step(Kind.FINISH_WRITE), () -> writeBlocks(position, source), () -> {});
        }

        private void writeBlocks(long position, ByteBuffer source) {
            long origin = position - source.position();
            while (source.hasRemaining()) {
                long at = origin + source.position();
                if (isWindows) {
                    takeSpace(Math.max(0, wholeBlocks(at + 1) - spaceOf(inode)));
                } else if (inode.isHole((int) (at / Inode.BLOCK_BYTES))) {
                    takeSpace(Inode.BLOCK_BYTES);
                }
                inode.writeBlock(at, source);
            }
        }

        @Override
        public void sync() {
            Runnable sync = () -> {
                inode.sync();
                if (isWindows) {
                    directory.syncNameOf(inode);
                }
            };
            take(step(Kind.SYNC), sync, () -> inode.failSync(new Luck(random)));
        }

        @Override
        public ByteBuffer map(long position, int length) {
            requireOpen();
            synchronized (SimulatedDisk.this) {
                inode.mappingHandles += isMapped ? 0 : 1;
                isMapped = true;
                return inode.map(position, length);
            }
        }

        @Override
        public boolean isMappable() {
            return true;
        }

        @Override
        public void unmap() {
            synchronized (SimulatedDisk.this) {
                if (isMapped) {
                    isMapped = false;
                    inode.mappingHandles--;
                    releaseIfUnused(inode);
                }
            }
        }

        private Step step(Kind kind) {
            requireOpen();
            return new Step(kind, file);
        }

        private void requireOpen() {
            if (isClosed) {
                throw new TidemarkException("Cannot use " + name(), new IOException("The file is closed"));
            }
        }

        @Override
        public void close() {
            synchronized (SimulatedDisk.this) {
                if (!isClosed) {
                    isClosed = true;
                    inode.openHandles--;
                    openFiles--;
                    releaseIfUnused(inode);
                }
            }
        }
    }
}
