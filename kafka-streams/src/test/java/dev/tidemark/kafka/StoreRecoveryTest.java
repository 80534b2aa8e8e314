package dev.tidemark.kafka;

import static dev.tidemark.kafka.StoreFixtures.CHANGELOG;
import static dev.tidemark.kafka.StoreFixtures.bytes;
import static dev.tidemark.kafka.StoreFixtures.key;
import static dev.tidemark.kafka.StoreFixtures.values;
import static org.apache.kafka.common.IsolationLevel.READ_COMMITTED;
import static org.apache.kafka.common.IsolationLevel.READ_UNCOMMITTED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.Range;
import dev.tidemark.Store;
import dev.tidemark.kafka.StoreFixtures.Context;
import dev.tidemark.kafka.StoreFixtures.Mode;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.header.internals.RecordHeaders;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.errors.InvalidStateStoreException;
import org.apache.kafka.streams.processor.internals.ProcessorRecordContext;
import org.apache.kafka.streams.query.KeyQuery;
import org.apache.kafka.streams.query.Position;
import org.apache.kafka.streams.query.PositionBound;
import org.apache.kafka.streams.query.QueryConfig;
import org.apache.kafka.streams.query.QueryResult;
import org.apache.kafka.streams.state.KeyValueIterator;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.Stores;
import org.apache.kafka.streams.state.WindowBytesStoreSupplier;
import org.apache.kafka.streams.state.WindowStore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Rows, offsets and positions stay in step through commits, restores and unclean ends. */
@Timeout(240)
class StoreRecoveryTest {
    private static final Duration MINUTE = Duration.ofMinutes(1);

    @TempDir
    Path directory;

    private final KeyValueStore<Bytes, byte[]> store =
            TidemarkStores.keyValueStore("s").get();

    @AfterEach
    void closeStore() {
        store.close();
    }

    private Context open(Mode mode) {
        store.close();
        Context context = new Context(directory, mode);
        context.open(store);
        return context;
    }

    private void process(Context context, long offset, String key) {
        context.setRecordContext(new ProcessorRecordContext(0, offset, 0, "input", new RecordHeaders()));
        store.put(key(key), bytes(key));
    }

    private static Position inputAt(long offset) {
        return Position.emptyPosition().withComponent("input", 0, offset);
    }

    @ParameterizedTest
    @EnumSource(names = {"AT_LEAST_ONCE", "TRANSACTIONAL"})
    void anUncleanEndLeavesTheLastCommit(Mode mode) {
        Context context = open(mode);
        process(context, 1, "committed");
        store.commit(Map.of(CHANGELOG, 7L));
        process(context, 2, "staged");
        store.delete(key("committed"));

        open(mode);
        assertThat(values(store.all())).containsExactly("committed");
        assertThat(store.committedOffset(CHANGELOG)).isEqualTo(7);
        assertThat(store.getPosition()).isEqualTo(inputAt(1));
    }

    @ParameterizedTest
    @EnumSource
    void withoutTheFlagAnUncleanEndLeavesNothingWhateverModeOpensIt(Mode next) throws InterruptedException {
        Context context = open(Mode.EXACTLY_ONCE);
        process(context, 1, "committed");
        store.commit(Map.of(CHANGELOG, 7L));
        context = open(Mode.EXACTLY_ONCE);
        assertThat(store.committedOffset(CHANGELOG)).isEqualTo(7);
        process(context, 2, "uncommitted");
        awaitRowsInFiles(2);

        open(next);
        assertThat(values(store.all())).isEmpty();
        assertThat(store.committedOffset(CHANGELOG)).isNull();
    }

    /** Kafka wipes a whole task, with its stores that have no changelog, if one of its stores has lost its offset. */
    @Test
    void withoutTheFlagAWriteWhileClosingLeavesTheLastCommit() {
        Context context = open(Mode.EXACTLY_ONCE);
        process(context, 1, "committed");
        store.commit(Map.of(CHANGELOG, 7L));
        synchronized (((AbstractStore) store).view().storage()) { // Holds back the slice.
            process(context, 1, "in close");
            store.close();
        }

        open(Mode.EXACTLY_ONCE);
        assertThat(values(store.all())).containsExactly("committed");
        assertThat(store.committedOffset(CHANGELOG)).isEqualTo(7);
    }

    @Test
    void withoutTheFlagWritesLeaveMemoryThoughKafkaNeverCommits() throws InterruptedException {
        process(open(Mode.EXACTLY_ONCE), 1, "a");
        awaitRowsInFiles(1);
        store.commit(Map.of(CHANGELOG, 0L));
        open(Mode.EXACTLY_ONCE);
        assertThat(values(store.all())).containsExactly("a");
    }

    private void awaitRowsInFiles(long count) throws InterruptedException {
        for (long rows = 0; rows < count; Thread.sleep(50)) {
            try (Store files = Store.openReadOnly(directory.resolve("s/s-tidemark"))) {
                rows = files.index("rows").count(Range.all());
            }
        }
    }

    @Test
    void offsetsAreKeptAsGivenAndClearedOnRequest() {
        TopicPartition other = new TopicPartition("changelog", 1);
        open(Mode.AT_LEAST_ONCE);
        store.commit(Map.of(CHANGELOG, -4L, other, 9L));
        open(Mode.AT_LEAST_ONCE);
        assertThat(store.committedOffset(CHANGELOG)).isEqualTo(-4);

        store.commit(Collections.singletonMap(CHANGELOG, null));
        open(Mode.AT_LEAST_ONCE);
        assertThat(store.committedOffset(CHANGELOG)).isNull();
        assertThat(store.committedOffset(other)).isEqualTo(9);

        store.commit(Map.of());
        open(Mode.AT_LEAST_ONCE);
        assertThat(store.committedOffset(other)).isNull();
    }

    @ParameterizedTest
    @EnumSource
    void aStandbyResumesItsRestoreAndIsPromotedOnAnotherThread(Mode mode) {
        open(mode).restore(3, bytes("a"), "a");
        Context context = open(mode);
        assertThat(store.committedOffset(CHANGELOG)).isEqualTo(3);
        CompletableFuture.runAsync(() -> context.restore(4, bytes("b"), "b")).join();
        CompletableFuture.runAsync(() -> process(context, 1, "c")).join();
        assertThat(values(store.readOnly(READ_COMMITTED).all())).startsWith("a", "b");
        store.commit(Map.of(CHANGELOG, 5L));
        CompletableFuture.runAsync(store::close).join();

        open(mode);
        assertThat(values(store.all())).containsExactly("a", "b", "c");
    }

    @Test
    void aRestoreFromTheBeginningDropsRowsWhoseDeletesMayBeGone() {
        process(open(Mode.AT_LEAST_ONCE), 1, "stale");
        store.commit(Map.of());
        open(Mode.AT_LEAST_ONCE).restore(100, bytes("a"), "a");
        assertThat(values(store.all())).containsExactly("a");
    }

    @Test
    void offsetsThatAnOlderKafkaKeptForRocksDbAreNotTakenForOurs() throws IOException {
        Path file = Files.createFile(directory.resolve(".checkpoint"));
        open(Mode.AT_LEAST_ONCE);
        store.commit(Map.of(CHANGELOG, 1000L));
        Files.delete(file);
        assertThat(store.committedOffset(CHANGELOG)).isNull();
    }

    @Test
    void aWindowStoreSharesItsFolderWithRocksDbInBothDirections() {
        WindowBytesStoreSupplier rocks = Stores.persistentWindowStore("w", MINUTE, MINUTE, false);
        WindowBytesStoreSupplier ours = TidemarkStores.windowStore("w", MINUTE, MINUTE, false);
        for (long turn = 0; turn < 4; turn++) {
            WindowStore<Bytes, byte[]> windows =
                    new Context(directory, Mode.AT_LEAST_ONCE).open((turn % 2 == 0 ? rocks : ours).get());
            assertThat(windows.committedOffset(CHANGELOG)).isEqualTo(turn < 2 ? null : turn - 2);
            windows.put(key("k" + turn), bytes("v"), 0);
            assertThat(values(windows.all())).hasSize(turn < 2 ? 1 : 2);
            windows.commit(Map.of(CHANGELOG, turn));
            windows.close();
        }
    }

    @Test
    void duplicatesSurviveRestartsAndASequenceThatStartsAgain() {
        WindowStore<Bytes, byte[]> windows =
                TidemarkStores.windowStore("w", MINUTE, MINUTE, true).get();
        Context context = new Context(directory, Mode.TRANSACTIONAL);
        byte[] logged = ByteBuffer.allocate(13)
                .put(bytes("k"))
                .putLong(70_000)
                .putInt(1)
                .array();
        context.open(windows);
        context.restore(0, logged, "1");
        context.restore(1, logged, "2");
        context.restore(2, logged, null);
        windows.close();

        context.open(windows);
        assertThat(values(windows.all())).containsExactly("1", "2");
        windows.put(key("k"), bytes("3"), 70_000);
        windows.put(key("k"), null, 70_000);
        assertThat(values(windows.all())).containsExactly("1", "2", "3");
        assertThat(windows.fetch(key("k"), 70_000)).isEqualTo(bytes("3"));
        windows.close();
    }

    @Test
    void committedQueriesSeeNoStagedRowOrPosition() {
        Context context = open(Mode.TRANSACTIONAL);
        process(context, 1, "a");
        store.commit(Map.of(CHANGELOG, 0L));
        assertThat(store.approximateNumUncommittedBytes()).isZero();
        process(context, 2, "b");
        assertThat(store.approximateNumUncommittedBytes()).isEqualTo(2);

        assertThat(values(store.readOnly(READ_COMMITTED).all())).containsExactly("a");
        assertThat(values(store.readOnly(READ_UNCOMMITTED).all())).containsExactly("a", "b");
        KeyQuery<Bytes, byte[]> query = KeyQuery.withKey(key("b"));
        QueryResult<byte[]> committed =
                store.query(query, PositionBound.unbounded(), new QueryConfig(false, READ_COMMITTED));
        assertThat(committed.getResult()).isNull();
        assertThat(committed.getPosition()).isEqualTo(inputAt(1));
        PositionBound second = PositionBound.at(inputAt(2));
        assertThat(store.query(query, second, new QueryConfig(false, READ_COMMITTED))
                        .isFailure())
                .isTrue();
        assertThat(store.query(query, second, new QueryConfig(false, READ_UNCOMMITTED))
                        .getResult())
                .isEqualTo(bytes("b"));
    }

    @Test
    void aQueryBesideTheWriterSeesOnlyCommittedValues() {
        open(Mode.TRANSACTIONAL);
        AtomicBoolean isWriting = new AtomicBoolean(true);
        CompletableFuture<Void> reader = CompletableFuture.runAsync(() -> {
            do {
                assertThat(values(store.readOnly(READ_COMMITTED).all())).doesNotContain("staged");
            } while (isWriting.get());
        });
        for (long round = 0; round < 100; round++) {
            for (String value : List.of("staged", "final")) {
                for (int row = 0; row < 40; row++) {
                    store.put(key("k".repeat(row * 20)), bytes(value));
                }
            }
            store.commit(Map.of(CHANGELOG, round));
        }
        isWriting.set(false);
        reader.join();
        assertThat(values(store.readOnly(READ_COMMITTED).all())).hasSize(40);
    }

    @Test
    void aClosedStoreAndItsIteratorsSaySo() {
        process(open(Mode.AT_LEAST_ONCE), 1, "a");
        KeyValueIterator<Bytes, byte[]> rows = store.all();
        store.close();
        assertThat(store.isOpen()).isFalse();
        assertThatThrownBy(() -> store.get(key("a"))).isInstanceOf(InvalidStateStoreException.class);
        open(Mode.AT_LEAST_ONCE);
        assertThatThrownBy(rows::hasNext).isInstanceOf(InvalidStateStoreException.class);
    }
}
