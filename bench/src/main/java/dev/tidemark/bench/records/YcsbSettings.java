package dev.tidemark.bench.records;

import static java.util.stream.Collectors.joining;

import dev.tidemark.bench.stores.StoreKind;
import java.nio.file.Path;
import java.util.Properties;

/** What a user's properties ask of {@link YcsbBinding}. */
record YcsbSettings(StoreKind store, Path folder) {
    /** With "user" before it, a key then fits LMDB's 511 bytes. */
    private static final int MAX_ZERO_PADDING = 507;

    /** @throws IllegalArgumentException naming a property that is missing, or that the binding cannot honour */
    static YcsbSettings of(Properties properties) {
        allowOnly(properties, "threadcount", "1", "each store is set up for one thread, so leave out -threads");
        allowOnly(properties, "workload", "site.ycsb.workloads.CoreWorkload", "the binding knows only its records");
        allowOnly(properties, "fieldlengthdistribution", "constant", "a record stores no lengths");
        allowOnly(properties, "table", "usertable", "a folder holds one table");
        allowOnly(
                properties,
                "exporter",
                "site.ycsb.measurements.exporter.TextMeasurementsExporter",
                "the jar lacks the library of the JSON exporters");
        if (Double.parseDouble(properties.getProperty("deleteproportion", "0")) != 0) {
            throw new IllegalArgumentException("deleteproportion must be 0: YCSB's CoreWorkload never deletes");
        }
        if (Integer.parseInt(properties.getProperty("zeropadding", "1")) > MAX_ZERO_PADDING) {
            throw new IllegalArgumentException("zeropadding must be at most " + MAX_ZERO_PADDING);
        }
        String name = properties.getProperty("bench.store", "").strip();
        StoreKind store = RecordStore.STORES.stream()
                .filter(kind -> kind.label().equalsIgnoreCase(name))
                .findFirst()
                .orElseThrow(() -> new IllegalArgumentException("bench.store is "
                        + (name.isEmpty() ? "missing" : "'" + name + "'") + "; choose from "
                        + RecordStore.STORES.stream().map(StoreKind::label).collect(joining(", "))));
        String folder = properties.getProperty("bench.dir", "").strip();
        if (folder.isEmpty()) {
            throw new IllegalArgumentException("bench.dir is missing; name the store's folder with -p bench.dir=DIR");
        }
        return new YcsbSettings(store, Path.of(folder));
    }

    private static void allowOnly(Properties properties, String name, String allowed, String reason) {
        String value = properties.getProperty(name, allowed);
        if (!value.equals(allowed)) {
            throw new IllegalArgumentException(name + " must be " + allowed + ", not '" + value + "': " + reason);
        }
    }
}
