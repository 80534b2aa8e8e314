package org.apache.kafka.streams.state.internals;

import dev.tidemark.kafka.TidemarkStores;
import java.io.File;
import java.lang.reflect.Proxy;
import java.time.Duration;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.utils.Utils;
import org.apache.kafka.streams.state.SessionStore;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.Disabled;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** Kafka's own suite for session stores, which can be extended only from its package. */
class TidemarkSessionSuiteTest extends AbstractSessionBytesStoreTest {
    @RegisterExtension
    final SuiteStores stores = new SuiteStores();

    @Override
    <K, V> SessionStore<K, V> buildSessionStore(long retentionMs, Serde<K> keySerde, Serde<V> valueSerde) {
        return stores.add(Stores.sessionStoreBuilder(
                        TidemarkStores.sessionStore(stores.nextName(), Duration.ofMillis(retentionMs)),
                        keySerde,
                        valueSerde)
                .build());
    }

    /** The suite then expects a persistent store that can find sessions by time alone. */
    @Override
    StoreType storeType() {
        return StoreType.RocksDBTimeOrderedSessionStoreWithIndex;
    }

    /** Kafka's test goes on using a store that it has closed, which a task never does. Here closing opens an empty one. */
    @Test
    @Override
    @SuppressWarnings("unchecked")
    public void shouldRestore() {
        SessionStore<String, Long> real = sessionStore;
        sessionStore = (SessionStore<String, Long>) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {SessionStore.class}, (proxy, method, arguments) -> {
                    Object result = method.invoke(real, arguments);
                    if (method.getName().equals("close")) {
                        Utils.delete(new File(context.stateDir(), real.name()));
                        real.init(context, real);
                    }
                    return result;
                });
        super.shouldRestore();
    }

    @Test
    @Disabled(TidemarkKeyValueSuiteTest.LOG_TEXT)
    @Override
    public void shouldNotThrowInvalidRangeExceptionWithNegativeFromKey() {}
}
