package dev.tidemark.bench.records;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.Vector;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import site.ycsb.ByteArrayByteIterator;
import site.ycsb.ByteIterator;
import site.ycsb.DB;
import site.ycsb.Status;

/**
 * YCSB's view of any {@link RecordStore}. A record is its ten fields of 100 bytes, end to end, and a read returns them
 * all. A failure is thrown, since the workload ignores most statuses.
 */
final class YcsbBinding extends DB {
    private static final int FIELD_BYTES = 100;
    private static final List<String> FIELDS =
            IntStream.range(0, 10).mapToObj(field -> "field" + field).toList();

    private final RecordStore store;

    YcsbBinding(RecordStore store) {
        this.store = store;
    }

    @Override
    public Status read(String table, String key, @Nullable Set<String> fields, Map<String, ByteIterator> result) {
        return run(() -> decode(store.get(key), result));
    }

    @Override
    @SuppressWarnings({"JdkObsolete", "NonApiType"}) // YCSB's signature.
    public Status scan(
            String table,
            String from,
            int limit,
            @Nullable Set<String> fields,
            Vector<HashMap<String, ByteIterator>> result) {
        return run(() -> store.scan(from, limit, record -> {
            HashMap<String, ByteIterator> values = new HashMap<>();
            decode(record, values);
            result.add(values);
        }));
    }

    @Override
    public Status update(String table, String key, Map<String, ByteIterator> values) {
        return run(() -> store.update(key, record -> encode(values, record)));
    }

    @Override
    public Status insert(String table, String key, Map<String, ByteIterator> values) {
        byte[] record = new byte[FIELDS.size() * FIELD_BYTES];
        encode(values, record);
        return run(() -> store.put(key, record));
    }

    @Override
    public Status delete(String table, String key) {
        throw new UnsupportedOperationException("No core workload deletes");
    }

    private static void encode(Map<String, ByteIterator> values, byte[] record) {
        values.forEach((name, value) -> {
            int field = name.charAt(name.length() - 1) - '0';
            System.arraycopy(value.toArray(), 0, record, field * FIELD_BYTES, FIELD_BYTES);
        });
    }

    private static void decode(byte[] record, Map<String, ByteIterator> values) {
        for (int field = 0; field < FIELDS.size(); field++) {
            values.put(FIELDS.get(field), new ByteArrayByteIterator(record, field * FIELD_BYTES, FIELD_BYTES));
        }
    }

    private static Status run(Operation operation) {
        try {
            operation.run();
            return Status.OK;
        } catch (Exception e) {
            throw new IllegalStateException(e);
        }
    }

    private interface Operation {
        void run() throws Exception;
    }
}
