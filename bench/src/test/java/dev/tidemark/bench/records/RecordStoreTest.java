package dev.tidemark.bench.records;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.bench.stores.StoreKind;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.Vector;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;
import site.ycsb.ByteIterator;
import site.ycsb.StringByteIterator;

/** Every store must give YCSB what a sorted map gives, or its times would measure different work. */
class RecordStoreTest {
    static final List<StoreKind> STORES = RecordStore.STORES;

    @TempDir
    Path folder;

    @ParameterizedTest
    @FieldSource("STORES")
    @SuppressWarnings("JdkObsolete") // YCSB's signature.
    void readsAndScansSeeEveryEarlierInsertAndUpdate(StoreKind kind) throws Exception {
        NavigableMap<String, Map<String, String>> model = new TreeMap<>();
        SplittableRandom random = new SplittableRandom(7);
        try (RecordStore store = RecordStore.open(kind, folder)) {
            YcsbBinding binding = new YcsbBinding(store);
            for (int round = 0; round < 300; round++) {
                String key = "user" + random.nextInt(150);
                boolean isNew = !model.containsKey(key);
                Map<String, String> fields = new HashMap<>();
                for (int field = 0; field < 10; field++) {
                    if (isNew || field == round % 10) {
                        fields.put("field" + field, String.format("%100d", random.nextLong()));
                    }
                }
                model.computeIfAbsent(key, unused -> new HashMap<>()).putAll(fields);
                if (isNew) {
                    binding.insert("", key, StringByteIterator.getByteIteratorMap(fields));
                } else {
                    binding.update("", key, StringByteIterator.getByteIteratorMap(fields));
                }

                Map<String, ByteIterator> read = new HashMap<>();
                binding.read("", key, null, read);
                assertThat(StringByteIterator.getStringMap(read)).isEqualTo(model.get(key));
                Vector<HashMap<String, ByteIterator>> scanned = new Vector<>();
                binding.scan("", key, 5, null, scanned);
                assertThat(scanned.stream()
                                .map(StringByteIterator::getStringMap)
                                .toList())
                        .isEqualTo(model.tailMap(key).values().stream().limit(5).toList());
            }
        }
    }

    @ParameterizedTest
    @FieldSource("STORES")
    void everyWorkloadRunsOnWhatTheLoadLeaves(StoreKind kind) throws Exception {
        try (RecordStore store = RecordStore.open(kind, folder)) {
            YcsbClient.load(store, 2_000);
            store.append(List.of(Map.entry("z", new byte[1_000])));
            store.rest();
        }
        try (RecordStore store = RecordStore.open(kind, folder)) {
            assertThat(count(store)).isEqualTo(201);
            for (YcsbClient.Mix mix : YcsbClient.Mix.values()) {
                YcsbClient client = new YcsbClient(store, mix, 2_000);
                for (int i = 0; i < 500; i++) {
                    client.operate();
                }
                assertThat(count(store) > 201)
                        .as("inserts up to %s", mix)
                        .isEqualTo(mix.compareTo(YcsbClient.Mix.D) >= 0);
            }
        }
    }

    private static int count(RecordStore store) throws Exception {
        List<byte[]> values = new ArrayList<>();
        store.scan("0", Integer.MAX_VALUE, values::add);
        return values.size();
    }
}
