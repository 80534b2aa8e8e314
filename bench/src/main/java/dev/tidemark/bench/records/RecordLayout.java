package dev.tidemark.bench.records;

import static java.util.Objects.requireNonNull;
import static site.ycsb.workloads.CoreWorkload.FIELD_COUNT_PROPERTY;
import static site.ycsb.workloads.CoreWorkload.FIELD_COUNT_PROPERTY_DEFAULT;
import static site.ycsb.workloads.CoreWorkload.FIELD_LENGTH_PROPERTY;
import static site.ycsb.workloads.CoreWorkload.FIELD_LENGTH_PROPERTY_DEFAULT;
import static site.ycsb.workloads.CoreWorkload.FIELD_NAME_PREFIX;
import static site.ycsb.workloads.CoreWorkload.FIELD_NAME_PREFIX_DEFAULT;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.Set;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import site.ycsb.ByteArrayByteIterator;
import site.ycsb.ByteIterator;

/** A YCSB record as one value: its fields, all of one length, end to end. */
final class RecordLayout {
    /** Tidemark's largest value. */
    private static final int MAX_RECORD_BYTES = 64 << 20;

    private final int fieldBytes;
    private final List<String> names;
    private final Map<String, Integer> offsets = new HashMap<>();

    RecordLayout(Properties settings) {
        int count = Integer.parseInt(settings.getProperty(FIELD_COUNT_PROPERTY, FIELD_COUNT_PROPERTY_DEFAULT));
        fieldBytes = Integer.parseInt(settings.getProperty(FIELD_LENGTH_PROPERTY, FIELD_LENGTH_PROPERTY_DEFAULT));
        if (count < 1 || fieldBytes < 1 || (long) count * fieldBytes > MAX_RECORD_BYTES) {
            throw new IllegalArgumentException("fieldcount=" + count + " and fieldlength=" + fieldBytes
                    + " must make a record of 1 byte to 64 MiB");
        }
        String prefix = settings.getProperty(FIELD_NAME_PREFIX, FIELD_NAME_PREFIX_DEFAULT);
        names = IntStream.range(0, count).mapToObj(field -> prefix + field).toList();
        names.forEach(name -> offsets.put(name, offsets.size() * fieldBytes));
    }

    int recordBytes() {
        return names.size() * fieldBytes;
    }

    /** Writes these fields into the record, and leaves its others as they are. */
    void encode(Map<String, ByteIterator> values, byte[] record) {
        values.forEach((name, value) -> System.arraycopy(value.toArray(), 0, record, offset(name), fieldBytes));
    }

    /** Puts the wanted fields into {@code values}. Null stands for all of them. */
    void decode(byte[] record, @Nullable Set<String> wanted, Map<String, ByteIterator> values) {
        if (wanted != null) {
            wanted.forEach(name -> values.put(name, new ByteArrayByteIterator(record, offset(name), fieldBytes)));
            return;
        }
        for (int field = 0; field < names.size(); field++) {
            values.put(names.get(field), new ByteArrayByteIterator(record, field * fieldBytes, fieldBytes));
        }
    }

    private int offset(String name) {
        return requireNonNull(offsets.get(name), name);
    }
}
