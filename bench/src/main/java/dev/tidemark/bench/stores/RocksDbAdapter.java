package dev.tidemark.bench.stores;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.fixtures.Timers;
import dev.tidemark.fixtures.Values;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.List;
import java.util.NoSuchElementException;
import org.jspecify.annotations.Nullable;
import org.rocksdb.BlockBasedTableConfig;
import org.rocksdb.Cache;
import org.rocksdb.EnvOptions;
import org.rocksdb.FlushOptions;
import org.rocksdb.IngestExternalFileOptions;
import org.rocksdb.Options;
import org.rocksdb.ReadOptions;
import org.rocksdb.RocksDB;
import org.rocksdb.RocksDBException;
import org.rocksdb.RocksIterator;
import org.rocksdb.SstFileWriter;
import org.rocksdb.WriteBatch;
import org.rocksdb.WriteOptions;

/** RocksDB, as {@link RocksDbSetup} sets it up. */
final class RocksDbAdapter implements Adapter {
    private static final int KEY_BYTES = 2 * Long.BYTES;
    private static final byte[] PROGRESS = {0};
    /** Shorter runs are deleted key by key: each range tombstone slows the reads that follow it. */
    private static final int RANGE_DELETE_ROWS = 64;
    /** Fewer rows than one block holds, so that warming touches every block. */
    private static final int WARMING_STRIDE_ROWS = 64;

    /** Lets the cache grow its table as it fills, so that opening does not pay for all of it. */
    private static final int ANY_BLOCK_SIZE = 0;

    private static final int RECYCLED_LOGS = 2;
    private static final int RECYCLED_LOG_BYTES = 8 << 20;

    static {
        RocksDB.loadLibrary();
    }

    private final String incomingTable;
    private final Cache blocks;
    private final Options options;
    private final ReadOptions reads = new ReadOptions().setVerifyChecksums(false);
    private final WriteOptions writes = new WriteOptions();
    private final WriteBatch changes = new WriteBatch();
    private final RocksDB db;
    private final ByteBuffer key = ByteBuffer.allocateDirect(KEY_BYTES);
    private final ByteBuffer value = ByteBuffer.allocateDirect(Values.BYTES);
    private @Nullable RocksIterator sessions;
    // The span of the range deletes that no compaction has applied yet.
    private long deletedFrom = Long.MAX_VALUE;
    private long deletedBefore;

    RocksDbAdapter(Site site) throws RocksDBException {
        incomingTable = site.folder().resolve("incoming").toString();
        blocks = RocksDbSetup.cache(
                RocksDbSetup.CACHE_BYTES, site.use() == Use.KILLED ? ANY_BLOCK_SIZE : RocksDbSetup.BLOCK_BYTES);
        options = RocksDbSetup.options(new BlockBasedTableConfig().setBlockCache(blocks));
        boolean synced = site.use() == Use.SYNCED;
        db = RocksDB.open(
                options.setRecycleLogFileNum(synced ? RECYCLED_LOGS : 0),
                site.folder().toString());
        RocksDbSetup.stopCounting(db);
        if (synced) {
            ageLogs();
            writes.setSync(true);
        }
    }

    /** Syncing a recycled log is an overwrite, which beats an append. A long-lived store gets there by itself. */
    private void ageLogs() throws RocksDBException {
        byte[] filler = new byte[1024];
        try (FlushOptions flush = new FlushOptions().setWaitForFlush(true)) {
            for (int log = 0; log < RECYCLED_LOGS; log++) {
                for (int bytes = 0; bytes < RECYCLED_LOG_BYTES; bytes += filler.length) {
                    db.put(writes, new byte[] {1}, filler);
                }
                db.syncWal();
                db.flush(flush);
            }
        }
    }

    private static ByteBuffer encode(ByteBuffer target, long time, long taskId) {
        return target.clear().putLong(0, time).putLong(Long.BYTES, taskId);
    }

    private static byte[] encode(long time, long taskId) {
        return encode(ByteBuffer.allocate(KEY_BYTES), time, taskId).array();
    }

    @Override
    public void load(Iterable<Batch> batches) throws RocksDBException {
        for (Batch batch : batches) {
            ingest(table -> {
                for (int i = 0; i < batch.size(); i++) {
                    table.put(
                            encode(key, batch.time(i), batch.taskId(i)),
                            value.clear().put(0, batch.value(i)));
                }
            });
        }
    }

    /** Writes a sorted table and adopts it, which skips the log, the memtable and all compaction. */
    private void ingest(TableContents contents) throws RocksDBException {
        try (EnvOptions environment = new EnvOptions();
                SstFileWriter table = new SstFileWriter(environment, options);
                IngestExternalFileOptions adoption = new IngestExternalFileOptions()) {
            table.open(incomingTable);
            contents.writeTo(table);
            table.finish();
            db.ingestExternalFile(List.of(incomingTable), adoption.setMoveFiles(true));
        }
    }

    @Override
    public void put(Batch batch) throws RocksDBException {
        for (int i = 0; i < batch.size(); i++) {
            changes.put(
                    encode(key, batch.time(i), batch.taskId(i)), value.clear().put(0, batch.value(i)));
        }
        commit();
    }

    private void commit() throws RocksDBException {
        db.write(writes, changes);
        changes.clear();
    }

    @Override
    public long delete(long from, long before, long idBound) throws RocksDBException {
        long deleted = 0;
        Run run = new Run();
        try (TimerReader rows = new TimerReader()) {
            boolean found = rows.seek(from, Direction.FORWARD, Long.MAX_VALUE);
            for (; found && rows.time() < before; found = rows.step(Direction.FORWARD)) {
                if (rows.taskId() <= idBound) {
                    run.add(rows.time(), rows.taskId());
                } else {
                    deleted += run.delete(rows.time(), rows.taskId());
                }
            }
        }
        deleted += run.delete(before, 0);
        commit();
        return deleted;
    }

    @Override
    public void clear(long from, long before) throws RocksDBException {
        deleteRange(from, 0, before, 0);
        commit();
    }

    private void deleteRange(long from, long fromTaskId, long before, long beforeTaskId) throws RocksDBException {
        changes.deleteRange(encode(from, fromTaskId), encode(before, beforeTaskId));
        deletedFrom = Math.min(deletedFrom, from);
        deletedBefore = Math.max(deletedBefore, before);
    }

    @Override
    public void settle() throws RocksDBException {
        db.syncWal();
    }

    @Override
    public void reclaim() throws RocksDBException {
        settle();
        if (deletedFrom < deletedBefore) {
            db.compactRange(encode(deletedFrom, 0), encode(deletedBefore, 0));
        }
    }

    @Override
    public void enterThread() {
        RocksDbSetup.stopCounting(db);
    }

    @Override
    public Reader reader() {
        return new TimerReader();
    }

    @Override
    public void checkpoint(String parentId) throws RocksDBException {
        db.put(writes, PROGRESS, parentId.getBytes(UTF_8));
    }

    @Override
    public String lastCheckpoint() throws RocksDBException {
        return new String(db.get(PROGRESS), UTF_8);
    }

    @Override
    public void loadSessions(long rows) throws RocksDBException {
        ingest(table -> {
            for (long row = 0; row < rows; row++) {
                table.put(SessionPage.key(row), SessionPage.value(row));
            }
        });
    }

    @Override
    public long sessionPage(Instant from, int limit) {
        if (sessions == null) {
            sessions = db.newIterator(reads);
        }
        SessionPage page = new SessionPage(limit);
        for (sessions.seek(SessionPage.bound(from)); sessions.isValid() && page.hasRoom(); sessions.next()) {
            page.add(sessions.key(), sessions.value());
        }
        return page.digest();
    }

    @Override
    public void close() {
        if (sessions != null) {
            sessions.close();
        }
        db.close();
        changes.close();
        writes.close();
        reads.close();
        options.close();
        blocks.close();
    }

    private interface TableContents {
        void writeTo(SstFileWriter table) throws RocksDBException;
    }

    /** Neighbouring rows that are all to be deleted. */
    private final class Run {
        private final long[] times = new long[RANGE_DELETE_ROWS];
        private final long[] taskIds = new long[RANGE_DELETE_ROWS];
        private int rows;

        void add(long time, long taskId) {
            if (rows < RANGE_DELETE_ROWS) {
                times[rows] = time;
                taskIds[rows] = taskId;
            }
            rows++;
        }

        /** Deletes the run, which ends before the given key, and starts a new one. Returns its length. */
        int delete(long endTime, long endTaskId) throws RocksDBException {
            int length = rows;
            rows = 0;
            if (length >= RANGE_DELETE_ROWS) {
                deleteRange(times[0], taskIds[0], endTime, endTaskId);
                return length;
            }
            for (int i = 0; i < length; i++) {
                changes.delete(encode(times[i], taskIds[i]));
            }
            return length;
        }
    }

    private final class TimerReader extends Reader {
        private final RocksIterator iterator = db.newIterator(reads);
        private final ByteBuffer rowKey = ByteBuffer.allocateDirect(KEY_BYTES);
        private final ByteBuffer rowValue = ByteBuffer.allocateDirect(Values.BYTES);
        // An iterator fills an array with fewer calls into the JVM than it fills a direct buffer.
        private final ByteBuffer currentKey = ByteBuffer.allocate(KEY_BYTES);
        private final byte[] currentValue = new byte[Values.BYTES];
        private boolean released;

        @Override
        protected boolean seek(long time, Direction direction, long rows) throws RocksDBException {
            if (released) {
                iterator.refresh();
                released = false;
            }
            if (direction == Direction.FORWARD) {
                iterator.seek(encode(rowKey, time, 0));
            } else {
                iterator.seekForPrev(encode(rowKey, time, Long.MAX_VALUE));
            }
            return readKey();
        }

        @Override
        protected boolean step(Direction direction) throws RocksDBException {
            if (direction == Direction.FORWARD) {
                iterator.next();
            } else {
                iterator.prev();
            }
            return readKey();
        }

        private boolean readKey() throws RocksDBException {
            if (!iterator.isValid()) {
                iterator.status();
                return false;
            }
            iterator.key(currentKey.array());
            return true;
        }

        @Override
        protected long time() {
            return currentKey.getLong(0);
        }

        @Override
        protected long taskId() {
            return currentKey.getLong(Long.BYTES);
        }

        @Override
        protected long valueWord() {
            iterator.value(currentValue);
            return Values.firstWord(currentValue);
        }

        @Override
        protected byte[] copyValue() {
            byte[] copy = new byte[Values.BYTES];
            iterator.value(copy);
            return copy;
        }

        @Override
        public long get(long time, long taskId) throws RocksDBException {
            if (db.get(reads, encode(rowKey, time, taskId), rowValue.clear()) == RocksDB.NOT_FOUND) {
                throw new NoSuchElementException();
            }
            return rowValue.getLong(0);
        }

        @Override
        public void warm() throws RocksDBException {
            long time = 0;
            while (seek(time, Direction.FORWARD, 1)) {
                time = Timers.slotStart(Timers.rowAt(time()) + WARMING_STRIDE_ROWS);
            }
        }

        @Override
        public void release() {
            released = true;
        }

        @Override
        public void close() {
            iterator.close();
        }
    }
}
