package dev.tidemark.bench.records;

import java.nio.file.Files;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.Vector;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;
import site.ycsb.ByteIterator;
import site.ycsb.DB;
import site.ycsb.DBException;
import site.ycsb.Status;

/**
 * The YCSB binding of Tidemark, RocksDB and LMDB. The property {@code bench.store} names one of them, and
 * {@code bench.dir} its folder.
 */
@SuppressWarnings("NullAway.Init") // YCSB calls init before anything else.
public class YcsbBinding extends DB {
    private RecordLayout layout;
    private RecordStore store;
    private boolean hasFailed;

    @Override
    public void init() throws DBException {
        try {
            layout = new RecordLayout(getProperties());
            store = open(layout.recordBytes());
        } catch (IllegalArgumentException e) {
            throw new DBException(e.getMessage());
        } catch (Exception e) {
            throw new DBException("cannot open the store in bench.dir: " + e, e);
        }
    }

    RecordStore open(int recordBytes) throws Exception {
        YcsbSettings settings = YcsbSettings.of(getProperties());
        RecordStore opened = RecordStore.open(settings.store(), Files.createDirectories(settings.folder()));
        List<byte[]> first = new ArrayList<>();
        opened.sample(1, first::add);
        if (!first.isEmpty() && first.get(0).length != recordBytes) {
            opened.close();
            throw new IllegalArgumentException("fieldcount and fieldlength make records of " + recordBytes
                    + " bytes, but those in bench.dir have " + first.get(0).length);
        }
        return opened;
    }

    @Override
    public void cleanup() throws DBException {
        try (RecordStore closing = store) {
            closing.settle();
        } catch (Exception e) {
            throw new DBException(e);
        }
    }

    @Override
    public Status read(String table, String key, @Nullable Set<String> fields, Map<String, ByteIterator> result) {
        return attempt(() -> {
            byte[] record = store.get(key);
            if (record == null) {
                return Status.NOT_FOUND;
            }
            layout.decode(record, fields, result);
            return Status.OK;
        });
    }

    /** The workload starts each scan at a record that it has inserted, so an empty one has missed it. */
    @Override
    @SuppressWarnings({"JdkObsolete", "NonApiType"}) // YCSB's signature.
    public Status scan(
            String table,
            String from,
            int limit,
            @Nullable Set<String> fields,
            Vector<HashMap<String, ByteIterator>> result) {
        if (limit <= 0) {
            return Status.OK;
        }
        return attempt(() -> {
            store.scan(from, limit, record -> {
                HashMap<String, ByteIterator> values = new HashMap<>();
                layout.decode(record, fields, values);
                result.add(values);
            });
            return result.isEmpty() ? Status.NOT_FOUND : Status.OK;
        });
    }

    @Override
    public Status update(String table, String key, Map<String, ByteIterator> values) {
        return attempt(() -> store.update(key, record -> layout.encode(values, record)) ? Status.OK : Status.NOT_FOUND);
    }

    @Override
    public Status insert(String table, String key, Map<String, ByteIterator> values) {
        return attempt(() -> {
            byte[] record = new byte[layout.recordBytes()];
            layout.encode(values, record);
            store.put(key, record);
            return Status.OK;
        });
    }

    /** The only workload that the binding accepts never calls this. */
    @Override
    public Status delete(String table, String key) {
        return Status.NOT_IMPLEMENTED;
    }

    /** YCSB counts each failure, and the first is also printed. */
    Status attempt(Callable<Status> operation) {
        try {
            return operation.call();
        } catch (Exception e) {
            if (!hasFailed) {
                hasFailed = true;
                e.printStackTrace(System.err);
            }
            return Status.ERROR;
        }
    }
}
