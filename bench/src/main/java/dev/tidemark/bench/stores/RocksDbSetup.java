package dev.tidemark.bench.stores;

import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.Cache;
import org.rocksdb.CompressionType;
import org.rocksdb.FlushOptions;
import org.rocksdb.HyperClockCache;
import org.rocksdb.Options;
import org.rocksdb.PerfLevel;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;

/** How every benchmark uses RocksDB: uncompressed tables, a block cache that holds them all, and no perf counters. */
public final class RocksDbSetup {
    public static final long CACHE_BYTES = 2L << 30;
    public static final int BLOCK_BYTES = 4096;
    public static final int FILTER_BITS_PER_KEY = 10;
    public static final double FILTER_SHARE_OF_MEMTABLE = 0.03;

    static {
        RocksDB.loadLibrary();
    }

    private RocksDbSetup() {}

    public static Cache cache(long bytes, int blockBytes) {
        return new HyperClockCache(bytes, blockBytes, -1, false);
    }

    public static Options options(BlockBasedTableConfig tables) {
        return new Options()
                .setCreateIfMissing(true)
                .setCompressionType(CompressionType.NO_COMPRESSION)
                .setAllowConcurrentMemtableWrite(false)
                .setAvoidFlushDuringRecovery(true)
                .setTableFormatConfig(tables);
    }

    /** The perf level belongs to a thread, so each one that uses the store must call this. */
    public static void stopCounting(RocksDB db) {
        db.setPerfLevel(PerfLevel.DISABLE);
    }

    /** Flushes the memtable, and waits until the store wants no more compaction. */
    public static void rest(RocksDB db) throws RocksDBException, InterruptedException {
        try (FlushOptions flush = new FlushOptions().setWaitForFlush(true)) {
            db.flush(flush);
        }
        while (db.getLongProperty("rocksdb.compaction-pending") + db.getLongProperty("rocksdb.num-running-compactions")
                > 0) {
            Thread.sleep(10);
        }
    }
}
