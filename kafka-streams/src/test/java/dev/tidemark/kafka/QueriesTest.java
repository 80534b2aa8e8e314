package dev.tidemark.kafka;

import static dev.tidemark.kafka.Topologies.MINUTE;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.kafka.StoreFixtures.Mode;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.TestInputTopic;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.kstream.EmitStrategy;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.query.KeyQuery;
import org.apache.kafka.streams.query.PositionBound;
import org.apache.kafka.streams.query.Query;
import org.apache.kafka.streams.query.QueryConfig;
import org.apache.kafka.streams.query.QueryResult;
import org.apache.kafka.streams.query.RangeQuery;
import org.apache.kafka.streams.query.TimestampedKeyQuery;
import org.apache.kafka.streams.query.TimestampedRangeQuery;
import org.apache.kafka.streams.query.WindowKeyQuery;
import org.apache.kafka.streams.query.WindowRangeQuery;
import org.apache.kafka.streams.state.BuiltInDslStoreSuppliers.RocksDBDslStoreSuppliers;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.Stores;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Queries through Kafka's wrappers and cache get the answers and positions that RocksDB gives. */
class QueriesTest {
    private static final Instant FROM = Instant.ofEpochSecond(20);
    private static final Instant TO = Instant.ofEpochSecond(170);

    @TempDir
    Path directory;

    @ParameterizedTest
    @ValueSource(strings = {"default", "headers"})
    void answersAreTheSameAsWithRocksDb(String format) {
        List<Object> expected = ask(format, RocksDBDslStoreSuppliers.class, Stores.persistentKeyValueStore("plain"));
        List<Object> actual = ask(format, TidemarkDslStoreSuppliers.class, TidemarkStores.keyValueStore("plain"));
        for (int query = 0; query < expected.size(); query++) {
            assertThat(actual.get(query)).as("query %d", query).isEqualTo(expected.get(query));
        }
    }

    private List<Object> ask(String format, Class<?> suppliers, KeyValueBytesStoreSupplier plain) {
        StreamsBuilder builder = new StreamsBuilder();
        KGroupedStream<String, String> grouped =
                builder.<String, String>stream("input").groupByKey();
        TimeWindows seconds = TimeWindows.ofSizeAndGrace(Duration.ofSeconds(1), MINUTE.multipliedBy(4));
        grouped.count(Materialized.as("counts"));
        grouped.count(Materialized.as(plain));
        grouped.windowedBy(seconds).count(Materialized.as("windows"));
        grouped.windowedBy(seconds).emitStrategy(EmitStrategy.onWindowClose()).count(Materialized.as("closing"));
        grouped.windowedBy(SessionWindows.ofInactivityGapAndGrace(Duration.ofSeconds(3), MINUTE))
                .count(Materialized.as("sessions"));
        Map<String, ?> settings = Map.of(
                StreamsConfig.DSL_STORE_SUPPLIERS_CLASS_CONFIG,
                suppliers,
                StreamsConfig.DSL_STORE_FORMAT_CONFIG,
                format);
        try (TopologyTestDriver driver =
                Topologies.drive(builder, Topologies.config(directory, Mode.TRANSACTIONAL, settings))) {
            TestInputTopic<String, String> input = Topologies.input(driver, "input");
            Random random = new Random(0);
            for (long second = 0; second < 200; second++) {
                input.pipeInput("k".repeat(random.nextInt(5)), "v", 1000 * second);
            }
            List<Object> answers = new ArrayList<>();
            for (String name : List.of("counts", "plain")) {
                answers.add(query(driver, name, KeyQuery.withKey("k")));
                answers.add(query(driver, name, RangeQuery.withRange("", "kk")));
                answers.add(query(driver, name, RangeQuery.withNoBounds().withDescendingKeys()));
                answers.add(rows(driver.getKeyValueStore(name).reverseRange("", "kk")));
            }
            answers.add(query(driver, "counts", TimestampedKeyQuery.withKey("")));
            answers.add(query(driver, "counts", TimestampedRangeQuery.withLowerBound("kk")));
            answers.add(query(driver, "windows", WindowKeyQuery.withKeyAndWindowStartRange("k", FROM, TO)));
            answers.add(query(driver, "windows", WindowRangeQuery.withWindowStartRange(FROM, TO)));
            answers.add(query(driver, "sessions", WindowRangeQuery.withKey("kk")));
            answers.add(rows(driver.getWindowStore("windows").backwardFetch("k", "kkk", FROM, TO)));
            answers.add(rows(driver.getSessionStore("sessions").fetch("", "kk")));
            for (Instant to : List.of(FROM.plusSeconds(9), TO)) {
                assertThat(rows(driver.getWindowStore("closing").backwardFetchAll(FROM, to)))
                        .containsExactlyInAnyOrderElementsOf(
                                rows(driver.getWindowStore("windows").fetchAll(FROM, to)));
            }
            return answers;
        }
    }

    private static List<Object> query(TopologyTestDriver driver, String store, Query<?> query) {
        QueryResult<?> result =
                driver.getAllStateStores().get(store).query(query, PositionBound.unbounded(), new QueryConfig(false));
        Object answer = result.getResult() instanceof KeyValueIterator<?, ?> found ? rows(found) : result.getResult();
        return List.of(answer, result.getPosition());
    }

    private static List<Object> rows(KeyValueIterator<?, ?> found) {
        try (found) {
            List<Object> rows = new ArrayList<>();
            found.forEachRemaining(rows::add);
            assertThat(rows).isNotEmpty();
            return rows;
        }
    }
}
