package dev.tidemark.kafka;

import static dev.tidemark.kafka.StoreFixtures.CHANGELOG;
import static dev.tidemark.kafka.StoreFixtures.bytes;
import static dev.tidemark.kafka.StoreFixtures.key;
import static dev.tidemark.kafka.StoreFixtures.values;
import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tidemark.CorruptStoreException;
import dev.tidemark.StoreFullException;
import dev.tidemark.StoreLockedException;
import dev.tidemark.kafka.StoreFixtures.Context;
import dev.tidemark.kafka.StoreFixtures.Mode;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.TestInputTopic;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.errors.LogAndContinueProcessingExceptionHandler;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.apache.kafka.streams.errors.StreamsException;
import org.apache.kafka.streams.errors.TaskCorruptedException;
import org.apache.kafka.streams.errors.TaskMigratedException;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.internals.Task.TaskType;
import org.apache.kafka.streams.state.KeyValueStore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** A failure makes Kafka rebuild the store or stop. Files with no changelog behind them are never thrown away. */
class StoreFailureTest {
    private static final String MARKED = "the value to damage";

    @TempDir
    Path directory;

    private final KeyValueStore<Bytes, byte[]> store =
            TidemarkStores.keyValueStore("s").get();

    @AfterEach
    void closeStore() {
        store.close();
    }

    private Context written(boolean isLogged) {
        return written(new Context(directory, Mode.AT_LEAST_ONCE), isLogged);
    }

    private Context written(Context context, boolean isLogged) {
        context.isLogged = isLogged;
        context.open(store);
        for (int row = 0; row < 1000; row++) {
            store.put(key("k" + row), bytes(row == 500 ? MARKED : "value"));
        }
        store.commit(Map.of(CHANGELOG, 999L));
        store.close();
        return context;
    }

    private void rewriteFiles(UnaryOperator<String> damage) throws IOException {
        try (Stream<Path> files = Files.list(directory.resolve("s/s-tidemark"))) {
            for (Path file : files.toList()) {
                Files.writeString(file, damage.apply(Files.readString(file, ISO_8859_1)), ISO_8859_1);
            }
        }
    }

    private void assertReadyToRestore(KeyValueStore<Bytes, byte[]> opened) {
        assertThat(opened.committedOffset(CHANGELOG)).isNull();
        assertThat(values(opened.all())).isEmpty();
        opened.close();
    }

    @Test
    void damageThatAReadFindsCorruptsTheTaskAndEmptiesTheStore() throws IOException {
        Context context = written(true);
        rewriteFiles(bytes -> bytes.replace(MARKED, MARKED.replace('d', 'x')));
        context.open(store);

        assertThatThrownBy(() -> store.get(key("k500")))
                .isInstanceOfSatisfying(
                        TaskCorruptedException.class,
                        thrown -> assertThat(thrown.corruptedTasks()).containsExactly(context.taskId()))
                .hasRootCauseInstanceOf(CorruptStoreException.class);
        assertThatThrownBy(() -> store.put(key("k1"), bytes("v"))).isInstanceOf(TaskCorruptedException.class);
        store.close();
        assertReadyToRestore(context.open(store));
    }

    /** Kafka answers a corrupted task by committing the open transaction. {@code cluster.Cases} shows the totals. */
    @ParameterizedTest
    @EnumSource(names = {"EXACTLY_ONCE", "TRANSACTIONAL"})
    void damageUnderExactlyOnceAbortsTheTransactionAndEmptiesTheStore(Mode mode) throws IOException {
        Context context = written(new Context(directory, mode), true);
        rewriteFiles(bytes -> bytes.replace(MARKED, MARKED.replace('d', 'x')));
        context.open(store);

        assertThatThrownBy(() -> store.get(key("k500")))
                .isInstanceOf(TaskMigratedException.class)
                .hasRootCauseInstanceOf(CorruptStoreException.class);
        assertThatThrownBy(() -> store.commit(Map.of(CHANGELOG, 1000L))).isInstanceOf(TaskMigratedException.class);
        store.close();
        assertReadyToRestore(context.open(store));
    }

    /** Kafka gives up only the active tasks of a thread that has lost its place. */
    @Test
    void damageInAStandbyCorruptsItsTask() throws IOException {
        Context standby = new Context(directory, Mode.TRANSACTIONAL) {
            @Override
            public TaskType taskType() {
                return TaskType.STANDBY;
            }
        };
        written(standby, true);
        rewriteFiles(bytes -> bytes.replace(MARKED, MARKED.replace('d', 'x')));
        standby.open(store);

        assertThatThrownBy(() -> store.get(key("k500"))).isInstanceOf(TaskCorruptedException.class);
    }

    @Test
    void damageThatOpeningFindsEmptiesTheStore() throws IOException {
        Context context = written(true);
        rewriteFiles(bytes -> bytes.substring(0, Math.min(bytes.length(), 8192)));
        assertReadyToRestore(context.open(store));
    }

    @Test
    void damageWithoutAChangelogStopsKafkaAndKeepsTheFiles() throws IOException {
        Context context = written(false);
        rewriteFiles(bytes -> bytes.replace(MARKED, MARKED.replace('d', 'x')));
        context.open(store);
        assertThatThrownBy(() -> store.get(key("k500")))
                .isNotInstanceOf(TaskCorruptedException.class)
                .hasCauseInstanceOf(ProcessorStateException.class);
        assertThat(context.open(store).get(key("k1"))).isEqualTo(bytes("value"));
        store.close();

        rewriteFiles(bytes -> bytes.substring(0, Math.min(bytes.length(), 8192)));
        assertThatThrownBy(() -> context.open(store))
                .isInstanceOf(ProcessorStateException.class)
                .hasMessageContaining("no changelog");
    }

    @Test
    void anotherFormatIsRebuiltOrRefusedAndNeverMisread() {
        Context context = written(false);
        KeyValueStore<Bytes, byte[]> timestamped =
                TidemarkStores.timestampedKeyValueStore("s").get();
        assertThatThrownBy(() -> context.open(timestamped))
                .isInstanceOf(ProcessorStateException.class)
                .hasMessageContainingAll("PLAIN", "TIMESTAMPED");
        context.isLogged = true;
        assertReadyToRestore(context.open(timestamped));
    }

    @Test
    void aLockedDirectoryStopsTheSecondOpenerAndSparesTheFirst() {
        Context context = written(true);
        context.open(store);
        assertThatThrownBy(() -> context.open(TidemarkStores.keyValueStore("s").get()))
                .isInstanceOf(ProcessorStateException.class)
                .hasCauseInstanceOf(StoreLockedException.class);
        assertThat(values(store.all())).hasSize(1000);
    }

    @Test
    void aFullDiskStopsKafkaEvenIfItSkipsBadRecords() throws Exception {
        assumeTrue(
                succeeds("mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", directory.toString()),
                "A real full disk needs the right to mount a tmpfs");
        try {
            StreamsBuilder builder = new StreamsBuilder();
            builder.table(
                    "input",
                    Materialized.<Object, Object, KeyValueStore<Bytes, byte[]>>as("s")
                            .withCachingDisabled());
            Map<String, ?> skipping = Map.of(
                    StreamsConfig.PROCESSING_EXCEPTION_HANDLER_CLASS_CONFIG,
                    LogAndContinueProcessingExceptionHandler.class);
            TopologyTestDriver driver =
                    Topologies.drive(builder, Topologies.config(directory, Mode.TRANSACTIONAL, skipping));
            TestInputTopic<String, String> input = Topologies.input(driver, "input");
            assertThatThrownBy(() -> input.pipeInput("large", "v".repeat(16 << 20)))
                    .isInstanceOf(StreamsException.class)
                    .hasStackTraceContaining(StoreFullException.class.getName());
            assertThatThrownBy(() -> input.pipeInput("small", "v"))
                    .hasCauseInstanceOf(ProcessorStateException.class)
                    .hasMessageContaining("No space left");
            StateStore failed = driver.getAllStateStores().get("s");
            assertThatThrownBy(driver::close).hasStackTraceContaining("No space left");
            failed.close();

        } finally {
            assertThat(succeeds("umount", "-l", directory.toString())).isTrue();
        }
    }

    private static boolean succeeds(String... command) throws InterruptedException {
        try {
            return new ProcessBuilder(command).start().waitFor() == 0;
        } catch (IOException noSuchCommand) {
            return false;
        }
    }
}
