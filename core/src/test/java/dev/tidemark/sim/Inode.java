package dev.tidemark.sim;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/**
 * A file's contents twice over: in the OS's cache, and on the platter. A block never changes once it is stored, so a
 * copy of a file shares them all.
 */
final class Inode {
    static final int BLOCK_BYTES = 4096;
    private static final byte[] HOLE = new byte[BLOCK_BYTES];

    /** Backs the mappings that start at one position. */
    @SuppressWarnings("ArrayRecordComponent")
    private record Mirror(long position, byte[] bytes) {}

    private final List<byte[]> cached;
    private final List<byte[]> durable;
    /** For each dirty block, its durable contents and then every later version. */
    private final Map<Integer, List<byte[]>> dirty = new TreeMap<>();
    /** The durable length, and then every later one. */
    private final List<Long> lengths = new ArrayList<>();

    private final List<Mirror> mirrors = new ArrayList<>();
    int openHandles;
    int mappingHandles;

    Inode() {
        this(List.of(), List.of(), List.of(0L));
    }

    private Inode(List<byte[]> cached, List<byte[]> durable, List<Long> lengths) {
        this.cached = new ArrayList<>(cached);
        this.durable = new ArrayList<>(durable);
        this.lengths.addAll(lengths);
    }

    Inode copy() {
        Inode copy = new Inode(cached, durable, lengths);
        dirty.forEach((block, history) -> copy.dirty.put(block, new ArrayList<>(history)));
        return copy;
    }

    Inode afterPowerCut(Luck luck) {
        List<byte[]> blocks = new ArrayList<>(durable);
        dirty.forEach((block, history) -> set(blocks, block, luck.pickBlock(history)));
        long length = luck.pick(lengths);
        Inode survivor = new Inode(blocks, List.of(), List.of((long) blocks.size() * BLOCK_BYTES));
        survivor.setLength(length);
        survivor.durable.addAll(survivor.cached);
        survivor.sync();
        return survivor;
    }

    long length() {
        return lengths.get(lengths.size() - 1);
    }

    void setLength(long length) {
        int within = (int) (length % BLOCK_BYTES);
        for (int block = (int) (length / BLOCK_BYTES); block < cached.size(); block++, within = 0) {
            if (!isHole(block)) {
                store(block, within == 0 ? HOLE : Arrays.copyOf(Arrays.copyOf(cached.get(block), within), BLOCK_BYTES));
            }
        }
        lengths.add(length);
    }

    @SuppressWarnings("ReferenceEquality")
    boolean isHole(int block) {
        return get(cached, block) == HOLE;
    }

    long allocatedBytes() {
        long bytes = 0;
        for (int block = 0; block < cached.size(); block++) {
            bytes += isHole(block) ? 0 : BLOCK_BYTES;
        }
        return bytes;
    }

    /** Writes as much of {@code source} as falls in one block. */
    void writeBlock(long position, ByteBuffer source) {
        int block = (int) (position / BLOCK_BYTES);
        int within = (int) (position % BLOCK_BYTES);
        int count = Math.min(source.remaining(), BLOCK_BYTES - within);
        byte[] bytes = get(cached, block).clone();
        source.get(bytes, within, count);
        store(block, bytes);
        if (position + count > length()) {
            lengths.add(position + count);
        }
    }

    private void store(int block, byte[] bytes) {
        dirty.computeIfAbsent(block, unused -> new ArrayList<>(List.of(get(durable, block))))
                .add(bytes);
        show(block, bytes);
    }

    private void show(int block, byte[] bytes) {
        set(cached, block, bytes);
        for (Mirror mirror : mirrors) {
            long offset = (long) block * BLOCK_BYTES - mirror.position;
            if (offset >= 0 && offset < mirror.bytes.length) {
                System.arraycopy(bytes, 0, mirror.bytes, (int) offset, BLOCK_BYTES);
            }
        }
    }

    /** Whatever lies past the end reads as zeros. */
    void read(long position, byte[] target) {
        for (int done = 0; done < target.length; ) {
            int within = (int) ((position + done) % BLOCK_BYTES);
            int count = Math.min(target.length - done, BLOCK_BYTES - within);
            System.arraycopy(get(cached, (int) ((position + done) / BLOCK_BYTES)), within, target, done, count);
            done += count;
        }
    }

    ByteBuffer map(long position, int length) {
        if (position % BLOCK_BYTES != 0 || position + length > length()) {
            throw new AssertionError("A mapping must start at a block and lie within its file");
        }
        Mirror mirror = mirrors.stream()
                .filter(each -> each.position == position && each.bytes.length >= length)
                .findFirst()
                .orElseGet(() -> addMirror(position, length));
        return ByteBuffer.wrap(mirror.bytes).slice(0, length).asReadOnlyBuffer();
    }

    /** Rounds up, so that a growing file needs few. */
    private Mirror addMirror(long position, int length) {
        Mirror mirror = new Mirror(position, new byte[2 * Integer.highestOneBit(Math.max(length, BLOCK_BYTES) - 1)]);
        read(position, mirror.bytes);
        mirrors.add(mirror);
        return mirror;
    }

    void sync() {
        dirty.keySet().forEach(block -> set(durable, block, cached.get(block)));
        dirty.clear();
        lengths.subList(0, lengths.size() - 1).clear();
    }

    /** As Linux does: what was not written is marked clean all the same, so reads show it and no sync retries it. */
    void failSync(Luck luck) {
        dirty.forEach((block, history) -> set(durable, block, luck.pickBlock(history)));
        dirty.clear();
    }

    /** Forgets the clean blocks, which changes those that a failed sync dropped. */
    void evictCleanBlocks() {
        for (int block = 0; block < cached.size(); block++) {
            if (!dirty.containsKey(block)) {
                show(block, get(durable, block));
            }
        }
    }

    private static byte[] get(List<byte[]> blocks, int block) {
        return block < blocks.size() ? blocks.get(block) : HOLE;
    }

    private static void set(List<byte[]> blocks, int block, byte[] bytes) {
        while (blocks.size() <= block) {
            blocks.add(HOLE);
        }
        blocks.set(block, bytes);
    }
}
