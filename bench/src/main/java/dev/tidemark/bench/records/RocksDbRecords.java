package dev.tidemark.bench.records;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.tidemark.bench.stores.RocksDbSetup;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.rocksdb.AbstractNativeReference;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.BloomFilter;
import org.rocksdb.Cache;
import org.rocksdb.Filter;
import org.rocksdb.Options;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;

/** RocksDB as {@link RocksDbSetup} sets it up, with Bloom filters on its tables and its memtable. */
final class RocksDbRecords implements RecordStore {
    private final Cache blocks = RocksDbSetup.cache(RocksDbSetup.CACHE_BYTES, RocksDbSetup.BLOCK_BYTES);
    private final Filter filter = new BloomFilter(RocksDbSetup.FILTER_BITS_PER_KEY);
    private final Options options = RocksDbSetup.options(
                    new BlockBasedTableConfig().setBlockCache(blocks).setFilterPolicy(filter))
            .setMemtablePrefixBloomSizeRatio(RocksDbSetup.FILTER_SHARE_OF_MEMTABLE)
            .setMemtableWholeKeyFiltering(true);
    private final ReadOptions reads = new ReadOptions().setVerifyChecksums(false);
    private final WriteOptions writes = new WriteOptions();
    private final RocksDB db;
    /** Kept from one scan to the next. It is made on first use, since it holds on to the files that it has seen. */
    private @Nullable RocksIterator rows;

    private boolean writtenSinceScan;

    RocksDbRecords(Path folder) throws RocksDBException {
        db = RocksDB.open(options, folder.toString());
        RocksDbSetup.stopCounting(db);
    }

    @Override
    public void put(String key, byte[] value) throws RocksDBException {
        db.put(writes, key.getBytes(ISO_8859_1), value);
        writtenSinceScan = true;
    }

    @Override
    public void append(List<Map.Entry<String, byte[]>> records) throws RocksDBException {
        try (WriteBatch batch = new WriteBatch()) {
            for (Map.Entry<String, byte[]> record : records) {
                batch.put(record.getKey().getBytes(ISO_8859_1), record.getValue());
            }
            db.write(writes, batch);
        }
        writtenSinceScan = true;
    }

    @Override
    public byte @Nullable [] get(String key) throws RocksDBException {
        return db.get(reads, key.getBytes(ISO_8859_1));
    }

    @Override
    public void scan(String from, int limit, Consumer<byte[]> handler) throws RocksDBException {
        if (rows == null) {
            rows = db.newIterator(reads);
        } else if (writtenSinceScan) {
            rows.refresh();
        }
        writtenSinceScan = false;
        rows.seek(from.getBytes(ISO_8859_1));
        for (int left = limit; rows.isValid(); rows.next()) {
            handler.accept(rows.value());
            if (--left == 0) {
                return;
            }
        }
        rows.status();
    }

    @Override
    public void sample(int limit, Consumer<byte[]> handler) throws Exception {
        RecordStore.super.sample(limit, handler);
        closeIterator();
    }

    private void closeIterator() {
        if (rows != null) {
            rows.close();
            rows = null;
        }
    }

    @Override
    public void settle() throws RocksDBException {
        db.syncWal();
    }

    @Override
    public void rest() throws RocksDBException, InterruptedException {
        RocksDbSetup.rest(db);
    }

    @Override
    public void close() {
        closeIterator();
        db.close();
        List.of(writes, reads, options, filter, blocks).forEach(AbstractNativeReference::close);
    }
}
