package dev.tidemark.kafka;

import static java.util.Objects.requireNonNull;

import dev.tidemark.kafka.Layout.Values;
import org.apache.kafka.streams.DslStoreFormat;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.state.DslKeyValueParams;
import org.apache.kafka.streams.state.DslSessionParams;
import org.apache.kafka.streams.state.DslStoreSuppliers;
import org.apache.kafka.streams.state.DslWindowParams;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.SessionBytesStoreSupplier;
import org.apache.kafka.streams.state.WindowBytesStoreSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes Tidemark the store of a DSL application.
 *
 * <pre>
 * dsl.store.suppliers.class=dev.tidemark.kafka.TidemarkDslStoreSuppliers
 * </pre>
 *
 * For one operator, pass an instance to {@code Materialized.withStoreType} or {@code StreamJoined.withDslStoreSuppliers}.
 */
public final class TidemarkDslStoreSuppliers implements DslStoreSuppliers {
    /** @throws IllegalStateException if Kafka Streams is older than 4.4 */
    public TidemarkDslStoreSuppliers() {
        KafkaRelease.require();
    }

    @Override
    public KeyValueBytesStoreSupplier keyValueStore(DslKeyValueParams params) {
        requireNonNull(params, "params");
        return Suppliers.keyValue(params.name(), valuesOf(params.dslStoreFormat()));
    }

    @Override
    public WindowBytesStoreSupplier windowStore(DslWindowParams params) {
        requireNonNull(params, "params");
        return Suppliers.window(
                params.name(),
                valuesOf(params.dslStoreFormat()),
                params.retentionPeriod(),
                params.windowSize(),
                params.retainDuplicates(),
                emitsOnClose(params.emitStrategy()));
    }

    @Override
    public SessionBytesStoreSupplier sessionStore(DslSessionParams params) {
        requireNonNull(params, "params");
        Values values = params.storeFormat() == DslStoreFormat.HEADERS ? Values.HEADERS : Values.PLAIN;
        return Suppliers.session(params.name(), values, params.retentionPeriod(), emitsOnClose(params.emitStrategy()));
    }

    private static Values valuesOf(@Nullable DslStoreFormat format) {
        return switch (format == null ? DslStoreFormat.TIMESTAMPED : format) {
            case PLAIN -> Values.PLAIN;
            case TIMESTAMPED -> Values.TIMESTAMPED;
            case HEADERS -> Values.HEADERS;
        };
    }

    private static boolean emitsOnClose(EmitStrategy strategy) {
        return strategy.type() == EmitStrategy.StrategyType.ON_WINDOW_CLOSE;
    }
}
