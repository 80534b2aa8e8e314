package dev.tidemark.bench.records;

import dev.tidemark.bench.stores.LmdbSetup;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;
import org.lmdbjava.Cursor;
import org.lmdbjava.Dbi;
import org.lmdbjava.DbiFlags;
import org.lmdbjava.Env;
import org.lmdbjava.GetOp;
import org.lmdbjava.PutFlags;
import org.lmdbjava.Txn;

/** LMDB's unnamed database. One read transaction and cursor are renewed for each read. */
final class LmdbRecords implements RecordStore {
    /** The file is sparse, and is cut back when the store closes. */
    private static final long MAP_BYTES = 64L << 30;

    private static final int MAX_KEY_BYTES = 511;
    private static final int FIRST_VALUE_BYTES = 1 << 16;
    private static final PutFlags[] APPEND = {PutFlags.MDB_APPEND};

    private final Path folder;
    private final Env<DirectBuffer> env;
    private final Dbi<DirectBuffer> table;
    private final Txn<DirectBuffer> reading;
    private final Cursor<DirectBuffer> cursor;
    private final UnsafeBuffer keyMemory = LmdbSetup.buffer(MAX_KEY_BYTES);
    private UnsafeBuffer valueMemory = LmdbSetup.buffer(FIRST_VALUE_BYTES);
    private final UnsafeBuffer keyView = new UnsafeBuffer();
    private final UnsafeBuffer valueView = new UnsafeBuffer();

    LmdbRecords(Path folder) {
        this.folder = folder;
        env = LmdbSetup.open(folder, MAP_BYTES, LmdbSetup.FASTEST);
        table = env.openDbi((byte[]) null, DbiFlags.MDB_CREATE);
        reading = env.txnRead();
        cursor = table.openCursor(reading);
        reading.reset();
    }

    private DirectBuffer offHeap(String key) {
        keyView.wrap(keyMemory, 0, keyMemory.putStringWithoutLengthAscii(0, key));
        return keyView;
    }

    private DirectBuffer offHeap(byte[] value) {
        if (value.length > valueMemory.capacity()) {
            valueMemory = LmdbSetup.buffer(value.length);
        }
        valueMemory.putBytes(0, value);
        valueView.wrap(valueMemory, 0, value.length);
        return valueView;
    }

    @Override
    public void put(String key, byte[] value) {
        try (Txn<DirectBuffer> writing = env.txnWrite()) {
            table.put(writing, offHeap(key), offHeap(value));
            writing.commit();
        }
    }

    @Override
    public void append(List<Map.Entry<String, byte[]>> records) {
        try (Txn<DirectBuffer> writing = env.txnWrite()) {
            try (Cursor<DirectBuffer> end = table.openCursor(writing)) {
                records.forEach(record -> end.put(offHeap(record.getKey()), offHeap(record.getValue()), APPEND));
            }
            writing.commit();
        }
    }

    @Override
    public byte @Nullable [] get(String key) {
        reading.renew();
        byte[] value = find(reading, key);
        reading.reset();
        return value;
    }

    private byte @Nullable [] find(Txn<DirectBuffer> transaction, String key) {
        DirectBuffer value = table.get(transaction, offHeap(key));
        return value == null ? null : LmdbSetup.copy(value);
    }

    @Override
    public boolean update(String key, Consumer<byte[]> change) {
        try (Txn<DirectBuffer> writing = env.txnWrite()) {
            byte[] value = find(writing, key);
            if (value == null) {
                return false;
            }
            change.accept(value);
            table.put(writing, offHeap(key), offHeap(value));
            writing.commit();
            return true;
        }
    }

    @Override
    public void scan(String from, int limit, Consumer<byte[]> handler) {
        reading.renew();
        cursor.renew(reading);
        int left = limit;
        for (boolean found = cursor.get(offHeap(from), GetOp.MDB_SET_RANGE);
                found;
                found = --left > 0 && cursor.next()) {
            handler.accept(LmdbSetup.copy(cursor.val()));
        }
        reading.reset();
    }

    @Override
    public void settle() {
        env.sync(true);
    }

    @Override
    public void close() {
        cursor.close();
        reading.close();
        LmdbSetup.close(env, folder);
    }
}
