package dev.tidemark.kafka;

import dev.tidemark.kafka.Layout.Values;
import java.time.Duration;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.SessionBytesStoreSupplier;
import org.apache.kafka.streams.state.WindowBytesStoreSupplier;

/**
 * Suppliers of single stores. Each method stands in for the {@code persistent…} method of Kafka's {@code Stores} with the
 * same ending, and goes with the same builder.
 *
 * <pre>{@code
 * builder.addStateStore(
 *     Stores.keyValueStoreBuilder(TidemarkStores.keyValueStore("totals"), Serdes.String(), Serdes.Long()));
 * }</pre>
 *
 * A negative duration, or a window longer than its retention, throws {@code IllegalArgumentException}.
 */
public final class TidemarkStores {
    private TidemarkStores() {}

    /** For {@code Stores.keyValueStoreBuilder}. */
    public static KeyValueBytesStoreSupplier keyValueStore(String name) {
        KafkaRelease.require();
        return Suppliers.keyValue(name, Values.PLAIN);
    }

    /** For {@code Stores.timestampedKeyValueStoreBuilder} and {@code Materialized.as}. */
    public static KeyValueBytesStoreSupplier timestampedKeyValueStore(String name) {
        KafkaRelease.require();
        return Suppliers.keyValue(name, Values.TIMESTAMPED);
    }

    /** For {@code Stores.timestampedKeyValueStoreWithHeadersBuilder} and {@code Materialized.as}. */
    public static KeyValueBytesStoreSupplier timestampedKeyValueStoreWithHeaders(String name) {
        KafkaRelease.require();
        return Suppliers.keyValue(name, Values.HEADERS);
    }

    /** For {@code Stores.windowStoreBuilder} and {@code StreamJoined.with}. */
    public static WindowBytesStoreSupplier windowStore(
            String name, Duration retentionPeriod, Duration windowSize, boolean retainDuplicates) {
        KafkaRelease.require();
        return Suppliers.window(name, Values.PLAIN, retentionPeriod, windowSize, retainDuplicates, false);
    }

    /** For {@code Stores.timestampedWindowStoreBuilder} and {@code Materialized.as}. */
    public static WindowBytesStoreSupplier timestampedWindowStore(
            String name, Duration retentionPeriod, Duration windowSize, boolean retainDuplicates) {
        KafkaRelease.require();
        return Suppliers.window(name, Values.TIMESTAMPED, retentionPeriod, windowSize, retainDuplicates, false);
    }

    /** For {@code Stores.timestampedWindowStoreWithHeadersBuilder} and {@code Materialized.as}. */
    public static WindowBytesStoreSupplier timestampedWindowStoreWithHeaders(
            String name, Duration retentionPeriod, Duration windowSize, boolean retainDuplicates) {
        KafkaRelease.require();
        return Suppliers.window(name, Values.HEADERS, retentionPeriod, windowSize, retainDuplicates, false);
    }

    /** For {@code Stores.sessionStoreBuilder} and {@code Materialized.as}. */
    public static SessionBytesStoreSupplier sessionStore(String name, Duration retentionPeriod) {
        KafkaRelease.require();
        return Suppliers.session(name, Values.PLAIN, retentionPeriod, false);
    }

    /** For {@code Stores.sessionStoreWithHeadersBuilder} and {@code Materialized.as}. */
    public static SessionBytesStoreSupplier sessionStoreWithHeaders(String name, Duration retentionPeriod) {
        KafkaRelease.require();
        return Suppliers.session(name, Values.HEADERS, retentionPeriod, false);
    }
}
