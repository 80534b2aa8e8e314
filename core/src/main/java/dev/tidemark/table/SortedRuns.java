package dev.tidemark.table;

import dev.tidemark.Column;
import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.StoreReader;
import dev.tidemark.Transaction;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.PriorityQueue;
import java.util.Queue;

/**
 * The runs of an external merge sort, in an index keyed by (run, block). A block holds sorted keys, each as a two-byte length
 * and {@link Key#toBytes}. A merge needs memory for one block of each run.
 */
record SortedRuns(String name, int blockBytes) {
    /** Runs are numbered from 0, though a merge that was cut short may have used some up. */
    long nextRun(StoreReader from) {
        return from.hasIndex(name)
                ? first(from, Range.all().reversed())
                        .map(last -> last.key().getLong(0) + 1)
                        .orElse(0L)
                : 0;
    }

    private Optional<Row> first(StoreReader from, Range range) {
        return from.index(name).page(range, 1).rows().stream().findFirst();
    }

    List<byte[]> toBlocks(List<Key> sorted) {
        List<byte[]> blocks = new ArrayList<>();
        ByteBuffer block = ByteBuffer.allocate(blockBytes + 2 * Key.MAX_BYTES);
        for (int i = 0; i < sorted.size(); i++) {
            byte[] key = sorted.get(i).toBytes();
            block.putShort((short) key.length).put(key);
            if (block.position() >= blockBytes || i == sorted.size() - 1) {
                blocks.add(Arrays.copyOf(block.array(), block.position()));
                block.clear();
            }
        }
        return blocks;
    }

    void put(Transaction tx, long run, int firstBlock, List<byte[]> blocks) {
        Index index = tx.index(name, Column.int64("run"), Column.int64("block"));
        for (int i = 0; i < blocks.size(); i++) {
            index.put(Key.of(run, firstBlock + i), blocks.get(i));
        }
    }

    /** The keys of all runs, in order. */
    final class Merge {
        private final StoreReader from;
        private final Queue<Head> heads = new PriorityQueue<>(Comparator.comparing(Head::key));
        private final List<Key> usedBlocks = new ArrayList<>();

        /** A run's next key, and what is left of its block. */
        private record Head(Key key, Key block, ByteBuffer rest) {}

        Merge(StoreReader from) {
            this.from = from;
            for (long run = nextRun(from) - 1; run >= 0; run--) {
                startBlock(Range.all().prefix(Key.of(run)));
            }
        }

        boolean hasNext() {
            return !heads.isEmpty();
        }

        Key next() {
            Head head = heads.remove();
            if (head.rest.hasRemaining()) {
                readHead(head.block, head.rest);
            } else {
                usedBlocks.add(head.block);
                startBlock(Range.all().prefix(head.block.slice(0, 1)).after(head.block));
            }
            return head.key;
        }

        private void startBlock(Range rest) {
            first(from, rest).ifPresent(block -> readHead(block.key(), ByteBuffer.wrap(block.value())));
        }

        private void readHead(Key block, ByteBuffer rest) {
            byte[] key = new byte[rest.getShort()];
            rest.get(key);
            heads.add(new Head(Key.fromBytes(key), block, rest));
        }

        /** The blocks whose last key has been given since the last call. Delete them in the commit that uses those keys. */
        List<Key> takeUsedBlocks() {
            List<Key> taken = List.copyOf(usedBlocks);
            usedBlocks.clear();
            return taken;
        }
    }
}
