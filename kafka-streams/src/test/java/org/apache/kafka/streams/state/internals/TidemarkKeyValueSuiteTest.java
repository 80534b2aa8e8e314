package org.apache.kafka.streams.state.internals;

import dev.tidemark.kafka.TidemarkStores;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.Disabled;
import org.junit.jupiter.api.Test;

/** Kafka's own suite for key-value stores. */
class TidemarkKeyValueSuiteTest extends AbstractKeyValueStoreTest {
    static final String LOG_TEXT = "Asserts Kafka's own log text. StoreModelTest covers reversed bounds.";

    @Override
    @SuppressWarnings("unchecked")
    protected <K, V> KeyValueStore<K, V> createKeyValueStore(StateStoreContext context) {
        KeyValueStore<K, V> created = Stores.keyValueStoreBuilder(
                        TidemarkStores.keyValueStore("my-store"), (Serde<K>) context.keySerde(), (Serde<V>)
                                context.valueSerde())
                .build();
        created.init(context, created);
        return created;
    }

    @Test
    @Disabled(LOG_TEXT)
    @Override
    public void shouldNotThrowInvalidRangeExceptionWithNegativeFromKey() {}

    @Test
    @Disabled(LOG_TEXT)
    @Override
    public void shouldNotThrowInvalidReverseRangeExceptionWithNegativeFromKey() {}

    @Test
    @Disabled(LOG_TEXT)
    @Override
    public void shouldNotThrowInvalidRangeExceptionWithFromLargerThanTo() {}

    @Test
    @Disabled(LOG_TEXT)
    @Override
    public void shouldNotThrowInvalidReverseRangeExceptionWithFromLargerThanTo() {}
}
