package dev.tidemark.kafka;

import static org.apache.kafka.streams.StreamsConfig.AT_LEAST_ONCE;
import static org.apache.kafka.streams.StreamsConfig.EXACTLY_ONCE_V2;
import static org.apache.kafka.streams.processor.PunctuationType.STREAM_TIME;
import static org.apache.kafka.streams.processor.PunctuationType.WALL_CLOCK_TIME;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.fixtures.NullArguments;
import dev.tidemark.kafka.Timers.Timer;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Properties;
import java.util.Random;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.MockConsumer;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.TopologyTestDriver;
import org.apache.kafka.streams.errors.LogAndContinueProcessingExceptionHandler;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.ProcessorSupplier;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.processor.internals.InternalProcessorContext;
import org.apache.kafka.streams.processor.internals.StreamTask;
import org.apache.kafka.streams.state.StoreBuilder;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Timers in a real task, under Kafka's test driver. */
class TimersTest {
    private static final String NAME = "timers";

    @TempDir
    Path dir;

    private final Properties config = new Properties();
    private final List<Timer<String, String>> fired = new ArrayList<>();
    private Consumer<Timer<String, String>> handler = fired::add;
    private Timers<String, String> timers;
    private ProcessorContext<Void, Void> task;
    private Runnable onInit = () -> {};
    private Runnable onRecord;
    private long nanos;
    private TopologyTestDriver driver;

    @AfterEach
    void close() {
        driver.close();
    }

    @ParameterizedTest
    @ValueSource(strings = {EXACTLY_ONCE_V2, AT_LEAST_ONCE})
    void timersAreScheduledReplacedAndCancelledByKey(String guarantee) {
        start(WALL_CLOCK_TIME, guarantee);
        process(0, () -> {
            timers.schedule("ada", 1_000, "first");
            timers.schedule("bo", 1_000, null);
            timers.schedule("cy", 900, "cancelled");
            timers.schedule("di", 1_001, "");
            timers.schedule("ada", 5_000, "second");
            assertThat(timers.cancel("cy")).isTrue();
            assertThat(timers.cancel("cy")).isFalse();
            assertThat(timers.get("ada")).contains(new Timer<>("ada", 5_000, "second"));
        });

        advance(1_000);
        assertThat(fired).containsExactly(new Timer<>("bo", 1_000, null));
        process(0, () -> assertThat(timers.get("bo")).isEmpty());
        advance(4_000);
        advance(100);

        assertThat(fired.subList(1, fired.size()))
                .containsExactly(new Timer<>("di", 1_001, ""), new Timer<>("ada", 5_000, "second"));
        assertThat(rows()).isZero();
    }

    @Test
    void aSecondOpeningTakesOverSoThatEachTimerFiresOnce() {
        List<Timers<String, String>> second = new ArrayList<>();
        onInit = () -> second.add(Timers.open(task, NAME, WALL_CLOCK_TIME, Serdes.String(), Serdes.String(), handler));
        start(WALL_CLOCK_TIME, AT_LEAST_ONCE);
        process(0, () -> {
            second.get(0).schedule("ada", 50, null);
            assertThatThrownBy(() -> timers.cancel("ada")).hasMessageContaining("opened again");
        });
        advance(100);

        assertThat(fired).hasSize(1);
    }

    @Test
    void streamTimeMovesWithRecordsAlone() {
        start(STREAM_TIME, EXACTLY_ONCE_V2);
        process(10, () -> timers.schedule("ada", 150, "x"));
        advance(60_000);
        process(149, () -> {});
        assertThat(fired).isEmpty();

        process(150, () -> {});
        assertThat(fired).hasSize(1);
    }

    @Test
    void aBacklogOnStreamTimeIsFiredInStepsWithoutMoreInput() {
        start(STREAM_TIME, EXACTLY_ONCE_V2);
        handler = handler.andThen(timer -> nanos += StepBudget.ALLOWANCE.toNanos() / 10);
        process(0, () -> IntStream.range(0, 25).forEach(i -> timers.schedule("key" + i, 50, null)));

        process(50, () -> {});
        assertThat(fired).hasSize(10);
        advance(100);
        assertThat(fired).hasSize(20);
        advance(100);
        assertThat(fired).hasSize(25);
    }

    @Test
    void aStepThatEndsWithItsLastTimerGivesUpItsShareOfTheThread() {
        start(WALL_CLOCK_TIME, EXACTLY_ONCE_V2);
        handler = timer -> nanos += StepBudget.ALLOWANCE.toNanos();
        process(0, () -> timers.schedule("ada", 0, null));
        advance(100);
        advance(100);

        StepBudget ofAnotherTask = new StepBudget(() -> 0);
        long allowance = ofAnotherTask.begin();
        ofAnotherTask.caughtUp();
        assertThat(allowance).isEqualTo(StepBudget.ALLOWANCE.toNanos());
    }

    @Test
    void aHandlerThatAlwaysSchedulesForNowCannotHoldTheThread() {
        start(WALL_CLOCK_TIME, AT_LEAST_ONCE);
        handler = handler.andThen(timer -> {
            nanos += StepBudget.ALLOWANCE.toNanos() / 10;
            timers.schedule(timer.key(), timer.dueAtMs(), null);
        });
        process(0, () -> timers.schedule("ada", 0, null));

        advance(100);
        advance(100);
        assertThat(fired).hasSize(20);
        handler = timer -> {};
        advance(100);
    }

    @Test
    void keysOfAnyLengthAndTimesOfAnySignKeepTheirOrder() {
        start(STREAM_TIME, EXACTLY_ONCE_V2);
        List<Timer<String, String>> expected = new ArrayList<>();
        for (long due : new long[] {Long.MIN_VALUE, -1, 0, 1, Long.MAX_VALUE}) {
            for (int length : new int[] {0, 1, 503, 1_014, 1_015, 1_024, 100_000}) {
                expected.add(new Timer<>("\0".repeat(length) + expected.size(), due, "p".repeat(length)));
            }
        }
        expected.add(0, new Timer<>("", Long.MIN_VALUE, "the empty key"));
        process(0, () -> expected.forEach(timer -> timers.schedule(timer.key(), timer.dueAtMs(), timer.payload())));
        process(Long.MAX_VALUE - 1, () -> {});

        assertThat(fired)
                .isSortedAccordingTo(Comparator.comparingLong(Timer::dueAtMs))
                .containsExactlyInAnyOrderElementsOf(expected.subList(0, expected.size() - 7));
        assertThat(rows()).isEqualTo(2 * 7);
    }

    /** The broker refuses a former owner by them. {@code cluster.Zombie} shows the duplicate that follows otherwise. */
    @Test
    void aFiringCommitsTheInputOffsetsThoughNoRecordWasRead() throws ReflectiveOperationException {
        onInit = () -> task.schedule(Duration.ofMillis(10), WALL_CLOCK_TIME, now -> timers.schedule("ada", 0, null));
        start(WALL_CLOCK_TIME, EXACTLY_ONCE_V2);
        StreamTask running = driverField("task", StreamTask.class);

        punctuates(100);

        assertThat(fired).hasSize(1);
        assertThat(running.prepareCommit(true)).containsOnlyKeys(new TopicPartition("in", 0));
        running.postCommit(true);
    }

    /** A consumer that resumes from an offset without its leader's epoch cannot tell that the log was cut. */
    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aFiringKeepsTheLeaderEpochOfTheInputOffsets(boolean hasPolled) throws ReflectiveOperationException {
        onInit = () -> timers.schedule("ada", 0, null);
        start(WALL_CLOCK_TIME, EXACTLY_ONCE_V2);
        StreamTask running = driverField("task", StreamTask.class);
        TopicPartition input = new TopicPartition("in", 0);
        OffsetAndMetadata next = new OffsetAndMetadata(0, Optional.of(7), "");
        if (hasPolled) {
            running.updateNextOffsets(input, next);
        } else {
            running.updateNextOffsets(input, new OffsetAndMetadata(99)); // From before the task was revived.
            MockConsumer<?, ?> consumer = driverField("consumer", MockConsumer.class);
            consumer.commitSync(Map.of(input, next));
        }

        punctuates(100);

        assertThat(fired).hasSize(1);
        assertThat(running.prepareCommit(true).get(input))
                .extracting(OffsetAndMetadata::offset, OffsetAndMetadata::leaderEpoch)
                .containsExactly(0L, Optional.of(7));
        running.postCommit(true);
    }

    /** Kafka commits after every punctuation, whatever it did. */
    @ParameterizedTest
    @CsvSource({
        "WALL_CLOCK_TIME, exactly_once_v2",
        "WALL_CLOCK_TIME, at_least_once",
        "STREAM_TIME, exactly_once_v2",
        "STREAM_TIME, at_least_once"
    })
    void timersThatAreNotDueCauseNoCommit(PunctuationType clock, String guarantee) throws ReflectiveOperationException {
        start(clock, guarantee);
        advance(100);
        assertThat(punctuationsIn(50)).as("with no timer").isZero();

        process(10, () -> {
            timers.schedule("soon", 5, null);
            timers.schedule("later", 60_000, null);
            timers.schedule("never", Long.MAX_VALUE, null);
        });
        IntStream.range(0, 3).forEach(i -> advance(100));
        assertThat(fired).hasSize(1);
        assertThat(punctuationsIn(50)).as("with timers ahead").isZero();

        process(60_000, () -> {});
        advance(50_000);
        assertThat(fired).extracting(Timer::key).containsExactly("soon", "later");
    }

    @Test
    void timersSetEverEarlierAllFireAndLeaveFewPunctuators() throws ReflectiveOperationException {
        start(WALL_CLOCK_TIME, EXACTLY_ONCE_V2);
        advance(100);
        process(
                0,
                () -> IntStream.range(0, 1_000).forEach(i -> timers.schedule("key" + i, 1_000L * (1_000 - i), null)));

        Object queue = field(driverField("task", StreamTask.class), "systemTimePunctuationQueue");
        assertThat((Collection<?>) field(queue, "pq")).hasSizeLessThan(50);
        advance(899);
        assertThat(fired).isEmpty();
        for (int second = 1; second <= 100; second++) {
            advance(100 + 1);
            assertThat(fired).hasSize(10 * second - 9);
            advance(10_000 - 101);
        }
    }

    /** A punctuator's records go to the children of the processor that was current when it was scheduled. */
    @Test
    void aTimerSetFromAnotherProcessorFiresInItsOwn() {
        List<String> nodes = new ArrayList<>();
        handler = timer ->
                nodes.add(((InternalProcessorContext<?, ?>) task).currentNode().name());
        start(WALL_CLOCK_TIME, EXACTLY_ONCE_V2);
        advance(100);
        timers.schedule("ada", 500, null);
        advance(400);

        assertThat(nodes).containsExactly("timed");
    }

    @Test
    void everyPublicMethodOfTheModuleRefusesANullByName() {
        start(WALL_CLOCK_TIME, EXACTLY_ONCE_V2);
        process(0, () -> {
            NullArguments nulls = new NullArguments(
                            NAME, Duration.ofSeconds(1), Serdes.String(), task, timers, new TidemarkDslStoreSuppliers())
                    .sweep(Timers.class)
                    .sweep(Timer.class)
                    .sweep(TidemarkStores.class)
                    .sweep(TidemarkDslStoreSuppliers.class);
            assertThat(nulls.faults()).isEmpty();
            assertThat(nulls.calls()).isGreaterThan(25);
        });
        assertThat(rows()).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {EXACTLY_ONCE_V2, AT_LEAST_ONCE})
    void aFailureThatTheApplicationSkipsDoesNotBlockLaterTimers(String guarantee) {
        config.put(
                StreamsConfig.PROCESSING_EXCEPTION_HANDLER_CLASS_CONFIG,
                LogAndContinueProcessingExceptionHandler.class);
        start(WALL_CLOCK_TIME, guarantee);
        handler = handler.andThen(timer -> Integer.parseInt(timer.key()));
        process(0, () -> {
            timers.schedule("poison", 1, null);
            timers.schedule("2", 2, null);
        });

        IntStream.range(0, 3).forEach(i -> advance(100));
        assertThat(fired).extracting(Timer::key).containsExactly("poison", "2");
        assertThat(rows()).isZero();
    }

    @ParameterizedTest
    @ValueSource(strings = {EXACTLY_ONCE_V2, AT_LEAST_ONCE})
    void randomChangesAlsoFromTheHandlerAgreeWithAMap(String guarantee) {
        start(WALL_CLOCK_TIME, guarantee);
        Random random = new Random(15);
        Map<String, Timer<String, String>> model = new HashMap<>();
        long[] now = {0};
        Runnable change = () -> {
            String key = "k".repeat(random.nextInt(20) == 0 ? 2_000 : 1) + random.nextInt(300);
            assertThat(timers.get(key)).isEqualTo(Optional.ofNullable(model.get(key)));
            if (random.nextInt(4) == 0) {
                assertThat(timers.cancel(key)).isEqualTo(model.remove(key) != null);
            } else {
                model.put(key, new Timer<>(key, now[0] + 50L * random.nextInt(-4, 5), "p" + random.nextInt()));
                timers.schedule(key, model.get(key).dueAtMs(), model.get(key).payload());
            }
        };
        handler = handler.andThen(timer -> {
            assertThat(model.remove(timer.key())).isEqualTo(timer);
            assertThat(timer.dueAtMs()).isLessThanOrEqualTo(now[0]);
            assertThat(model.values().stream().noneMatch(other -> other.dueAtMs() < timer.dueAtMs()))
                    .isTrue();
            change.run();
        });

        for (int round = 0; round < 40; round++) {
            process(0, () -> IntStream.range(0, 200).forEach(i -> change.run()));
            now[0] += 100;
            advance(100);
            assertThat(model.values()).noneMatch(timer -> timer.dueAtMs() <= now[0]);
        }
        assertThat(fired).hasSizeGreaterThan(5_000);
        handler = timer -> {};
        advance(1_000);
        advance(100);
        assertThat(rows()).isZero();
    }

    private void start(PunctuationType clock, String guarantee) {
        config.put(StreamsConfig.STATE_DIR_CONFIG, dir.toString());
        config.put(StreamsConfig.PROCESSING_GUARANTEE_CONFIG, guarantee);
        Topology topology = new Topology()
                .addSource("in", Serdes.String().deserializer(), Serdes.String().deserializer(), "in")
                .addProcessor("timed", supplier(clock), "in");
        driver = new TopologyTestDriver(topology, config, Instant.EPOCH);
    }

    private ProcessorSupplier<String, String, Void, Void> supplier(PunctuationType clock) {
        return new ProcessorSupplier<>() {
            @Override
            public Set<StoreBuilder<?>> stores() {
                return Timers.stores(NAME);
            }

            @Override
            public Processor<String, String, Void, Void> get() {
                return new Processor<>() {
                    @Override
                    public void init(ProcessorContext<Void, Void> context) {
                        task = context;
                        timers = new Timers<>(
                                        context,
                                        NAME,
                                        clock,
                                        Serdes.String(),
                                        Serdes.String(),
                                        timer -> handler.accept(timer),
                                        () -> nanos)
                                .start();
                        onInit.run();
                    }

                    @Override
                    public void process(Record<String, String> record) {
                        onRecord.run();
                    }
                };
            }
        };
    }

    private void process(long timestamp, Runnable action) {
        onRecord = action;
        driver.createInputTopic(
                        "in", Serdes.String().serializer(), Serdes.String().serializer())
                .pipeInput("key", "value", timestamp);
    }

    private <T> T driverField(String name, Class<T> type) throws ReflectiveOperationException {
        return type.cast(field(driver, name));
    }

    private static Object field(Object owner, String name) throws ReflectiveOperationException {
        var field = owner.getClass().getDeclaredField(name);
        field.setAccessible(true);
        return field.get(owner);
    }

    /** Moves the wall clock, without the commit that the driver would make. */
    private boolean punctuates(long millis) throws ReflectiveOperationException {
        driverField("mockWallClockTime", Time.class).sleep(millis);
        return driverField("task", StreamTask.class).maybePunctuateSystemTime();
    }

    private int punctuationsIn(int ticks) throws ReflectiveOperationException {
        int count = 0;
        for (int tick = 0; tick < ticks; tick++) {
            count += punctuates(100) ? 1 : 0;
            advance(0);
        }
        return count;
    }

    private void advance(long millis) {
        driver.advanceWallClockTime(Duration.ofMillis(millis));
    }

    private int rows() {
        int count = 0;
        try (var rows = driver.getKeyValueStore(NAME).all()) {
            for (; rows.hasNext(); rows.next()) {
                count++;
            }
        }
        return count;
    }
}
