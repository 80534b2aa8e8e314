package dev.tidemark.bench.records;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.bench.stores.StoreKind;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.Vector;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.FieldSource;
import site.ycsb.ByteIterator;
import site.ycsb.DBException;
import site.ycsb.Status;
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
        YcsbBinding binding = binding(kind.label());
        binding.init();
        try {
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
            Map<String, ByteIterator> one = new HashMap<>();
            binding.read("", model.firstKey(), Set.of("field7"), one);
            assertThat(StringByteIterator.getStringMap(one))
                    .isEqualTo(Map.of("field7", model.firstEntry().getValue().get("field7")));
            Vector<HashMap<String, ByteIterator>> none = new Vector<>();
            assertThat(binding.scan("", model.firstKey(), 0, null, none)).isEqualTo(Status.OK);
            assertThat(binding.scan("", "z", 5, null, none)).isEqualTo(Status.NOT_FOUND);
            assertThat(none).isEmpty();
            assertThat(binding.update("", "z", Map.of())).isEqualTo(Status.NOT_FOUND);
            assertThat(binding.read("", "z", null, one)).isEqualTo(Status.NOT_FOUND);
        } finally {
            binding.cleanup();
        }
        YcsbBinding other = binding(kind.label());
        other.getProperties().setProperty("fieldlength", "50");
        assertThatThrownBy(other::init).hasMessageContainingAll("fieldlength", "500", "1000");
    }

    @ParameterizedTest
    @CsvSource({
        "bench.store, ''",
        "bench.store, sqlite",
        "bench.dir, ''",
        "threadcount, 2",
        "workload, site.ycsb.workloads.TimeSeriesWorkload",
        "fieldlengthdistribution, zipfian",
        "fieldcount, 0",
        "fieldlength, 6710887",
        "table, other",
        "deleteproportion, 0.1",
        "zeropadding, 508",
        "exporter, site.ycsb.measurements.exporter.JSONMeasurementsExporter"
    })
    void aSettingThatCannotBeHonouredIsRefusedByName(String name, String value) {
        YcsbBinding binding = binding("tidemark");
        binding.getProperties().setProperty(name, value);
        assertThatThrownBy(binding::init).isInstanceOf(DBException.class).hasMessageContaining(name);
        assertThat(folder).isEmptyDirectory();
    }

    @Test
    void aFailedOperationFailsTheBenchmark() throws Exception {
        YcsbClient client;
        try (RecordStore empty = RecordStore.open(StoreKind.TIDEMARK, folder)) {
            client = new YcsbClient(empty, YcsbClient.Mix.C, 2_000);
            assertThatThrownBy(() -> client.operate(1)).hasMessageContaining("NOT_FOUND");
        }
        assertThatThrownBy(() -> client.operate(1)).cause().hasMessageContaining("closed");
    }

    private YcsbBinding binding(String store) {
        YcsbBinding binding = new YcsbBinding();
        binding.getProperties().putAll(Map.of("bench.store", store, "bench.dir", folder.toString()));
        return binding;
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
                new YcsbClient(store, mix, 2_000).operate(500);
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
