package dev.tidemark.kafka;

import static dev.tidemark.kafka.StoreFixtures.CHANGELOG;
import static dev.tidemark.kafka.StoreFixtures.bytes;
import static dev.tidemark.kafka.StoreFixtures.drain;
import static dev.tidemark.kafka.StoreFixtures.key;
import static dev.tidemark.kafka.StoreFixtures.values;
import static dev.tidemark.kafka.Topologies.MINUTE;
import static org.apache.kafka.common.IsolationLevel.READ_COMMITTED;
import static org.apache.kafka.streams.StreamsConfig.TRANSACTIONAL_STATE_STORES_CONFIG;
import static org.apache.kafka.streams.StreamsConfig.UPGRADE_FROM_CONFIG;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.kafka.StoreFixtures.Context;
import dev.tidemark.kafka.StoreFixtures.Mode;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BiFunction;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.apache.kafka.streams.kstream.Windowed;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.SessionStore;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.state.WindowStore;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A store that is closed and opened again gives what RocksDB's gives, or refuses to open. */
class RestartEquivalenceTest {
    private static final long NOW = 1_700_000_040_000L;

    @TempDir
    Path directory;

    /** Runs the calls on each engine, in a folder of its own, and returns the result that they agree on. */
    private <S, R> R onBoth(S rocksDb, S tidemark, BiFunction<Path, S, R> calls) {
        R expected = calls.apply(folder("rocks"), rocksDb);
        assertThat(calls.apply(folder("tidemark"), tidemark)).isEqualTo(expected);
        return expected;
    }

    private Path folder(String name) {
        assertThat(directory.resolve(name).toFile().mkdir()).isTrue();
        return directory.resolve(name);
    }

    @ParameterizedTest
    @ValueSource(longs = {50 * 60_000, Long.MAX_VALUE / 2})
    void aWindowFarAheadHidesNoCurrentOneAfterARestart(long ahead) {
        List<String> counts = onBoth(
                Stores.persistentWindowStore("s", MINUTE, MINUTE, false),
                TidemarkStores.windowStore("s", MINUTE, MINUTE, false),
                (folder, supplier) -> {
                    WindowStore<Bytes, byte[]> store = new Context(folder, Mode.AT_LEAST_ONCE).open(supplier.get());
                    store.put(key("k"), bytes("ahead"), NOW + ahead);
                    store.commit(Map.of(CHANGELOG, 0L));
                    store.close();

                    store = new Context(folder, Mode.AT_LEAST_ONCE).open(supplier.get());
                    List<String> seen = new ArrayList<>(values(store.all()));
                    for (int record = 0; record < 5; record++) {
                        byte[] count = store.fetch(key("k"), NOW);
                        byte[] next = {(byte) (count == null ? '1' : count[0] + 1)};
                        store.put(key("k"), next, NOW);
                        seen.add(Character.toString(next[0]));
                    }
                    seen.addAll(values(store.backwardFetch(key("k"), 0, Long.MAX_VALUE)));
                    store.close();
                    return seen;
                });
        assertThat(counts).containsExactly("ahead", "1", "2", "3", "4", "5", "ahead", "5");
    }

    @ParameterizedTest
    @MethodSource("dev.tidemark.kafka.StoreFixtures#seeds")
    void sessionsExpireAsInRocksDbThoughTimeJumpsBetweenRestarts(long seed) {
        List<Object> answers = onBoth(
                Stores.persistentSessionStore("s", MINUTE),
                TidemarkStores.sessionStore("s", MINUTE),
                (folder, supplier) -> {
                    Random random = new Random(seed);
                    List<Object> seen = new ArrayList<>();
                    for (int minutesAhead : new int[] {50, 20, 0, 21}) {
                        SessionStore<Bytes, byte[]> store =
                                new Context(folder, Mode.AT_LEAST_ONCE).open(supplier.get());
                        for (int step = 0; step < 20; step++) {
                            long end = NOW + minutesAhead * 60_000L + random.nextInt(100_000);
                            Bytes key = key("k" + random.nextInt(3));
                            seen.addAll(drain(store.findSessions(key, end - 30_000, Long.MAX_VALUE)));
                            seen.addAll(drain(store.backwardFetch(key("k0"), key("k2"))));
                            store.put(new Windowed<>(key, KafkaInternals.sessionWindow(end, end)), bytes("v" + step));
                        }
                        store.commit(Map.of(CHANGELOG, 0L));
                        store.close();
                    }
                    return seen;
                });
        assertThat(answers).hasSizeGreaterThan(1_000);
    }

    @ParameterizedTest
    @CsvSource({
        "AT_LEAST_ONCE, false, true",
        "EXACTLY_ONCE, false, true",
        "AT_LEAST_ONCE, true, false",
        "EXACTLY_ONCE, true, false"
    })
    void aWriteAfterTheLastCommitIsKeptWithoutAChangelog(Mode mode, boolean isTransactional, boolean isKept) {
        Map<String, Boolean> flag = Map.of(TRANSACTIONAL_STATE_STORES_CONFIG, isTransactional);
        List<String> rows = onKeyValueStores((folder, supplier) -> {
            Context context = new Context(folder, mode, flag);
            context.isLogged = false;
            KeyValueStore<Bytes, byte[]> store = context.open(supplier.get());
            store.put(key("a"), bytes("in process"));
            store.commit(Map.of());
            store.put(key("b"), bytes("in close"));
            store.close();

            store = context.open(supplier.get());
            List<String> found = values(store.all());
            store.close();
            return found;
        });
        assertThat(rows).isEqualTo(isKept ? List.of("in process", "in close") : List.of("in process"));
    }

    @ParameterizedTest
    @CsvSource({"AT_LEAST_ONCE, false", "EXACTLY_ONCE, false", "AT_LEAST_ONCE, true", "EXACTLY_ONCE, true"})
    void onlyTheFlagHidesWritesFromACommittedRead(Mode mode, boolean isTransactional) {
        Map<String, Boolean> flag = Map.of(TRANSACTIONAL_STATE_STORES_CONFIG, isTransactional);
        List<String> rows = onKeyValueStores((folder, supplier) -> {
            KeyValueStore<Bytes, byte[]> store = new Context(folder, mode, flag).open(supplier.get());
            store.put(key("a"), bytes("uncommitted"));
            List<String> found = values(store.readOnly(READ_COMMITTED).all());
            store.close();
            return found;
        });
        assertThat(rows).hasSize(isTransactional ? 0 : 1);
    }

    private List<String> onKeyValueStores(BiFunction<Path, KeyValueBytesStoreSupplier, List<String>> calls) {
        return onBoth(Stores.persistentKeyValueStore("s"), TidemarkStores.keyValueStore("s"), calls);
    }

    /** Kafka would write this store's offsets to a file on closing, and RocksDB would take them for its own. */
    @ParameterizedTest
    @ValueSource(strings = {"2.4", "3.9", "4.2"})
    void aSettingThatWouldHandOurOffsetsToRocksDbIsRefused(String release) {
        Context context = new Context(directory, Mode.AT_LEAST_ONCE, Map.of(UPGRADE_FROM_CONFIG, release));
        assertThatThrownBy(() -> context.open(TidemarkStores.keyValueStore("s").get()))
                .isInstanceOf(ProcessorStateException.class)
                .hasMessageContainingAll("upgrade.from=" + release, "RocksDB");
        assertThat(directory).isEmptyDirectory();
    }

    @ParameterizedTest
    @CsvSource({"4.3, true", "3.9, false"})
    void thatSettingIsAcceptedWhereKafkaWritesNoOffsets(String release, boolean isLogged) {
        Context context = new Context(directory, Mode.AT_LEAST_ONCE, Map.of(UPGRADE_FROM_CONFIG, release));
        context.isLogged = isLogged;
        KeyValueStore<Bytes, byte[]> store =
                context.open(TidemarkStores.keyValueStore("s").get());
        assertThat(store.isOpen()).isTrue();
        store.close();
    }
}
