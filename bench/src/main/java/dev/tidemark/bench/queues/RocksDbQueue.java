package dev.tidemark.bench.queues;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.bench.stores.RocksDbSetup;
import dev.tidemark.fixtures.Values;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import org.rocksdb.AbstractNativeReference;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.Cache;
import org.rocksdb.Checkpoint;
import org.rocksdb.ColumnFamilyDescriptor;
import org.rocksdb.ColumnFamilyHandle;
import org.rocksdb.ColumnFamilyOptions;
import org.rocksdb.CompressionType;
import org.rocksdb.DBOptions;
import org.rocksdb.Filter;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;

/**
 * Two column families: {@code (due, identity)} to the payload, and the identity to its due time. Bloom filters answer
 * the lookup of a new identity, and a poll starts at the last fired time, past the tombstones.
 */
final class RocksDbQueue implements DueQueue {
    private static final int IDENTITY_BYTES = 2 * Long.BYTES;
    private static final int DUE_KEY_BYTES = Long.BYTES + IDENTITY_BYTES;

    private final Path folder;
    private final Cache blocks = RocksDbSetup.cache(RocksDbSetup.CACHE_BYTES, RocksDbSetup.BLOCK_BYTES);
    private final Filter filter = new BloomFilter(RocksDbSetup.FILTER_BITS_PER_KEY);
    private final ColumnFamilyOptions dueOptions = family(new BlockBasedTableConfig());
    private final ColumnFamilyOptions lookupOptions = family(new BlockBasedTableConfig().setFilterPolicy(filter))
            .setMemtablePrefixBloomSizeRatio(RocksDbSetup.FILTER_SHARE_OF_MEMTABLE)
            .setMemtableWholeKeyFiltering(true);
    private final DBOptions options = new DBOptions()
            .setCreateIfMissing(true)
            .setCreateMissingColumnFamilies(true)
            .setAllowConcurrentMemtableWrite(false);
    private final ReadOptions reads = new ReadOptions().setVerifyChecksums(false);
    private final WriteOptions writes = new WriteOptions();
    private final WriteBatch changes = new WriteBatch();
    private final RocksDB db;
    private final ColumnFamilyHandle due;
    private final ColumnFamilyHandle lookup;
    private final RocksIterator poll;

    // Arrays take fewer calls into the JVM than direct buffers do.
    private final ByteBuffer dueKey = ByteBuffer.allocate(DUE_KEY_BYTES);
    private final ByteBuffer identityKey = ByteBuffer.allocate(IDENTITY_BYTES);
    private final ByteBuffer time = ByteBuffer.allocate(Long.BYTES);

    /** No timer is due before this. */
    private long frontierNanos;

    RocksDbQueue(Path folder) throws RocksDBException {
        this.folder = folder;
        List<ColumnFamilyHandle> families = new ArrayList<>();
        db = RocksDB.open(
                options,
                folder.toString(),
                List.of(
                        new ColumnFamilyDescriptor(RocksDB.DEFAULT_COLUMN_FAMILY, dueOptions),
                        new ColumnFamilyDescriptor("lookup".getBytes(UTF_8), lookupOptions)),
                families);
        RocksDbSetup.stopCounting(db);
        due = families.get(0);
        lookup = families.get(1);
        poll = db.newIterator(due, reads);
    }

    private ColumnFamilyOptions family(BlockBasedTableConfig tables) {
        return new ColumnFamilyOptions()
                .setCompressionType(CompressionType.NO_COMPRESSION)
                .setTableFormatConfig(tables.setBlockCache(blocks));
    }

    private byte[] identityKey(UUID identity) {
        return identityKey
                .clear()
                .putLong(identity.getMostSignificantBits())
                .putLong(identity.getLeastSignificantBits())
                .array();
    }

    private byte[] dueKey(long dueNanos, byte[] identity) {
        return dueKey.clear().putLong(dueNanos).put(identity).array();
    }

    @Override
    public void schedule(List<Timer> timers) throws RocksDBException {
        for (Timer timer : timers) {
            byte[] identity = identityKey(timer.identity());
            if (db.get(lookup, reads, identity, time.array()) != RocksDB.NOT_FOUND) {
                changes.singleDelete(due, dueKey(time.getLong(0), identity));
            }
            changes.put(due, dueKey(timer.dueNanos(), identity), timer.payload());
            changes.put(lookup, identity, time.putLong(0, timer.dueNanos()).array());
            frontierNanos = Math.min(frontierNanos, timer.dueNanos());
        }
        commit();
    }

    @Override
    public int fire(long nowNanos, int limit, Consumer<Timer> handler) throws RocksDBException {
        int fired = 0;
        poll.refresh();
        for (poll.seek(time.putLong(0, frontierNanos).array()); fired < limit && poll.isValid(); poll.next()) {
            poll.key(dueKey.array());
            if (dueKey.getLong(0) > nowNanos) {
                break;
            }
            frontierNanos = dueKey.getLong(0);
            UUID identity = new UUID(dueKey.getLong(Long.BYTES), dueKey.getLong(2 * Long.BYTES));
            byte[] payload = new byte[Values.BYTES];
            poll.value(payload);
            handler.accept(new Timer(identity, frontierNanos, payload));
            // A due key is put once between deletes, so its tombstone can vanish as soon as the two meet.
            changes.singleDelete(due, dueKey.array());
            changes.delete(lookup, identityKey(identity));
            fired++;
        }
        poll.status();
        commit();
        return fired;
    }

    private void commit() throws RocksDBException {
        db.write(writes, changes);
        changes.clear();
    }

    @Override
    public void settle() throws RocksDBException {
        db.syncWal();
    }

    /** Compacts first, so that no work is left over from the load. */
    @Override
    public void warm() throws RocksDBException {
        for (ColumnFamilyHandle family : List.of(due, lookup)) {
            db.compactRange(family);
            try (RocksIterator rows = db.newIterator(family, reads)) {
                rows.seekToFirst();
                while (rows.isValid()) {
                    rows.next();
                }
                rows.status();
            }
        }
        poll.refresh();
    }

    @Override
    public long fileBytes() {
        return DueQueue.bytesIn(folder);
    }

    @Override
    public void compactInto(Path target) throws RocksDBException, IOException {
        db.compactRange(due);
        db.compactRange(lookup);
        Files.delete(target);
        try (Checkpoint copy = Checkpoint.create(db)) {
            copy.createCheckpoint(target.toString());
        }
    }

    @Override
    public void close() {
        List.of(poll, due, lookup).forEach(AbstractNativeReference::close);
        db.close();
        List.of(changes, writes, reads, options, dueOptions, lookupOptions, filter, blocks)
                .forEach(AbstractNativeReference::close);
    }
}
