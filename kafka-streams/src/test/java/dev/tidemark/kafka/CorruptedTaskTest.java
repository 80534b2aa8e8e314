package dev.tidemark.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.Map;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.test.InternalMockProcessorContext;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Kafka gives a task up by committing its logged stores with no offset, closing them, and deleting their files. */
class CorruptedTaskTest {
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void abortedWritesDoNotOutliveAKillBeforeTheFilesAreDeleted(boolean isLogged, @TempDir Path directory) {
        StreamsConfig config = new StreamsConfig(Map.of(
                StreamsConfig.APPLICATION_ID_CONFIG,
                "test",
                StreamsConfig.BOOTSTRAP_SERVERS_CONFIG,
                "unused:0",
                StreamsConfig.PROCESSING_GUARANTEE_CONFIG,
                StreamsConfig.EXACTLY_ONCE_V2,
                StreamsConfig.TRANSACTIONAL_STATE_STORES_CONFIG,
                true));
        var context = new InternalMockProcessorContext<Object, Object>(directory.toFile(), config) {
            @Override
            public String changelogFor(String storeName) {
                return isLogged ? "changelog" : null;
            }
        };
        KeyValueStore<Bytes, byte[]> store = TidemarkStores.keyValueStore("s").get();
        Bytes key = Bytes.wrap(new byte[] {1});
        store.init(context, store);
        store.put(key, new byte[] {2});
        store.commit(Map.of());
        store.close();

        store.init(context, store);
        try {
            // Every commit of a store that is not logged looks like that, and it must keep its rows.
            assertThat(store.get(key)).isEqualTo(isLogged ? null : new byte[] {2});
        } finally {
            store.close();
        }
    }
}
