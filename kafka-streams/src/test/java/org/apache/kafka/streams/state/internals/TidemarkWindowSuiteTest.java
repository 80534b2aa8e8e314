package org.apache.kafka.streams.state.internals;

import dev.tidemark.kafka.TidemarkStores;
import java.time.Duration;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.state.WindowStore;
import org.junit.jupiter.api.Disabled;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Kafka's own suite for window stores, which can be extended only from its package. */
class TidemarkWindowSuiteTest extends AbstractWindowBytesStoreTest {
    @RegisterExtension
    final SuiteStores stores = new SuiteStores();

    @Override
    <K, V> WindowStore<K, V> buildWindowStore(
            long retentionMs, long sizeMs, boolean retainDuplicates, Serde<K> keySerde, Serde<V> valueSerde) {
        return stores.add(Stores.windowStoreBuilder(
                        TidemarkStores.windowStore(
                                stores.nextName(),
                                Duration.ofMillis(retentionMs),
                                Duration.ofMillis(sizeMs),
                                retainDuplicates),
                        keySerde,
                        valueSerde)
                .build());
    }

    @Test
    @Disabled(TidemarkKeyValueSuiteTest.LOG_TEXT)
    @Override
    public void shouldNotThrowInvalidRangeExceptionWithNegativeFromKey() {}
}
