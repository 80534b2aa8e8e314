package dev.tidemark.internal.delta;

import dev.tidemark.internal.page.MemoryPool;
import dev.tidemark.internal.page.PageSet;
import dev.tidemark.internal.page.PageSource;
import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * The deltas of one data file, and their account. A delta is <em>live</em> while its page is in the newest trees, and then
 * <em>retired</em> until no version reaches that page. Only the writer calls it, and others read through a {@link DeltaView}.
 */
public final class Deltas {
    /**
     * When a leaf's delta is full.
     *
     * @param bytes at most 16 KiB, and enough for any one entry
     */
    public record Limits(int entries, int bytes) {}

    /** A delta as it was before the work first changed it. */
    private record Saved(Delta delta, long stamp, long rows, long minId, long maxId, int length, int entries) {}

    final DeltaTable table = new DeltaTable();
    final DeltaMemory memory;
    private final Limits limits;

    private final List<Saved> saved = new ArrayList<>();
    private PageSet created = new PageSet();
    private long stamp;

    private long imageBytes;
    private long retiredBytes;
    private int liveCount;
    private long entryCount;

    private long imageBytesBefore;
    private long retiredBytesBefore;
    private int liveCountBefore;
    private long entryCountBefore;

    /** Has the entries that were left in the file. */
    DeltaImage.@Nullable Reader stored;

    private boolean isUnlimited;

    public Deltas(MemoryPool.Share share, Limits limits) {
        memory = new DeltaMemory(share);
        this.limits = limits;
    }

    /** Starts a piece of work, which lasts until the next or until {@link #rollBack}. */
    public void begin(long newStamp) {
        stamp = newStamp;
        saved.clear();
        created = created.size() == 0 ? created : new PageSet();
        imageBytesBefore = imageBytes;
        retiredBytesBefore = retiredBytes;
        liveCountBefore = liveCount;
        entryCountBefore = entryCount;
    }

    public void rollBack() {
        for (Saved before : saved) {
            Delta delta = before.delta;
            delta.set(new Tally().set(before.rows, before.minId, before.maxId));
            delta.length = before.length;
            delta.entries = before.entries;
            delta.countChange();
            delta.stamp = before.stamp;
        }
        created.forEach(this::remove);
        imageBytes = imageBytesBefore;
        retiredBytes = retiredBytesBefore;
        liveCount = liveCountBefore;
        entryCount = entryCountBefore;
        begin(stamp);
    }

    public @Nullable Delta get(int page) {
        return table.get(page);
    }

    /** For a page that has none. {@code lastWrite} is the highest stamp below it. */
    public Delta create(int page, long lastWrite, Tally tally) {
        Delta delta = new Delta(stamp, lastWrite, tally);
        table.put(page, delta);
        created.add(page);
        imageBytes += DeltaImage.HEAD_BYTES;
        liveCount++;
        return delta;
    }

    /** Before the work changes a delta. */
    public Delta open(Delta delta) {
        if (delta.stamp != stamp) {
            if (delta.firstStamp != stamp) {
                saved.add(new Saved(
                        delta, delta.stamp, delta.rows, delta.minId, delta.maxId, delta.length, delta.entries));
            }
            delta.stamp = stamp;
            VarHandle.releaseFence();
        }
        return delta;
    }

    public boolean isFull(Delta delta, int moreBytes) {
        return delta.entries >= limits.entries
                || delta.length + moreBytes > limits.bytes
                || stamp - delta.firstStamp > Integer.MAX_VALUE;
    }

    /** Appends a row, or with no value a tombstone, to an open delta that is not full. */
    public void append(int page, Delta delta, int place, long id, byte[] key, byte @Nullable [] value) {
        int bytes = Entry.bytesFor(key, value);
        int used = delta.length - delta.storedBytes();
        if (used + bytes > DeltaMemory.sizeOf(delta.address)) {
            move(delta, used, used + bytes);
        }
        int at = DeltaMemory.offsetOf(delta.address) + used;
        Entry.write(slabOf(delta.address), at, place, (int) (stamp - delta.firstStamp), id, key, value);
        delta.slots |= Delta.bitOf(place);
        delta.entries++;
        VarHandle.releaseFence();
        delta.length += bytes;
        memory.hint(page, delta.address, used + bytes, liveCount);
        imageBytes += bytes;
        entryCount++;
    }

    private void move(Delta delta, int usedBytes, int wantedBytes) {
        int old = delta.address;
        int address = memory.allocate(wantedBytes);
        if (old != DeltaMemory.NONE) {
            slabOf(address).put(DeltaMemory.offsetOf(address), slabOf(old), DeltaMemory.offsetOf(old), usedBytes);
        }
        relocate(delta, address);
    }

    private void relocate(Delta delta, int address) {
        int old = delta.address;
        VarHandle.releaseFence();
        delta.address = address;
        delta.countChange();
        if (old != DeltaMemory.NONE) {
            memory.free(old);
        }
    }

    private ByteBuffer slabOf(int address) {
        return Objects.requireNonNull(memory.slabOf(address));
    }

    /** For a page that leaves the newest trees. Returns its delta if an earlier version may need that. */
    public @Nullable Delta retire(int page) {
        Delta delta = table.get(page);
        if (delta == null) {
            return null;
        }
        imageBytes -= DeltaImage.HEAD_BYTES + delta.length;
        liveCount--;
        entryCount -= delta.entries;
        if (delta.firstStamp == stamp) {
            remove(page);
            return null;
        }
        retiredBytes += footprint(delta);
        return delta;
    }

    /** For a retired delta that no version reaches. */
    public void release(int page) {
        retiredBytes -= footprint(Objects.requireNonNull(table.get(page)));
        remove(page);
    }

    private static int footprint(Delta delta) {
        return DeltaTable.DELTA_BYTES + DeltaMemory.sizeOf(delta.address);
    }

    private void remove(int page) {
        Delta delta = table.get(page);
        if (delta != null) {
            table.remove(page);
            delta.length = 0;
            relocate(delta, DeltaMemory.NONE);
        }
    }

    /** Takes over what an earlier opening left, and leaves in the file what memory has no room for. */
    public void inherit(DeltaImage image, PageSource checking, boolean mayLoad) {
        stored = image.reader(checking);
        image.reader(checking).forEach(block -> {
            Delta delta = create(block.page(), 0, block.tally());
            for (int at = 0; at < block.length(); at = Entry.end(block.bytes(), at), delta.entries++) {
                delta.slots |= Delta.bitOf(Entry.place(block.bytes(), at));
            }
            delta.length = block.length();
            delta.inherited = block.length();
            imageBytes += block.length();
            entryCount += delta.entries;
            if (mayLoad && hasMemory()) {
                load(delta, block.bytes());
            } else if (block.length() > 0) {
                delta.storedAt = block.at();
            }
        });
    }

    private void load(Delta delta, byte[] entries) {
        if (delta.length > 0) {
            int address = memory.allocate(delta.length);
            slabOf(address).put(DeltaMemory.offsetOf(address), entries, 0, delta.length);
            delta.storedAt = Delta.NOT_STORED;
            relocate(delta, address);
        }
    }

    public boolean hasAnyInFile() {
        return table.all().anyMatch(delta -> delta.storedBytes() > 0);
    }

    /** Loads what was left in the file, whatever the memory. */
    public void loadAll() {
        DeltaCopy copy = new DeltaCopy();
        table.all().filter(delta -> delta.storedBytes() > 0).forEach(delta -> {
            copy.take(new DeltaView(this, Long.MAX_VALUE, 0), delta);
            load(delta, copy.bytes);
        });
    }

    /** For a store that is only read, where folding would take more memory than it gives. */
    public void liftMemoryLimit() {
        isUnlimited = true;
    }

    public boolean hasMemory() {
        return isUnlimited || memory.usedBytes() + table.heapBytes() < memory.allowedBytes() / 16 * 15;
    }

    /** Whether the live deltas take more than this share of the memory that retired ones leave. */
    public boolean exceedsShareOfMemory(double share) {
        long liveBytes = memory.usedBytes() + table.heapBytes() - retiredBytes;
        return liveCount > 0 && liveBytes > share * (memory.allowedBytes() - retiredBytes);
    }

    /** The length of an image of the live deltas. */
    public long imageBytes() {
        return imageBytes;
    }

    public int liveCount() {
        return liveCount;
    }

    /** In the live deltas. */
    public long entryCount() {
        return entryCount;
    }

    public boolean hasRetired() {
        return retiredBytes > 0;
    }

    public void close() {
        table.clear();
        saved.clear();
        memory.close();
    }
}
