package dev.tidemark.kafka;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.kafka.Timers.Timer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.MockProcessorContext;
import org.apache.kafka.streams.state.internals.InMemoryKeyValueStore;
import org.junit.jupiter.api.Test;

/** Timers under {@code at_least_once}, where the test decides when Kafka commits and where the changelog ends. */
class TimersCrashTest {
    private long nanos;
    private long nanosPerTimer;

    @Test
    void aFiringIsRepeatedUnlessItsOutputWasCommitted() {
        Task task = new Task(List.of());
        task.timers.schedule("ada", 10, "x");
        task.step(10);
        task.step(500);
        assertThat(task.fired).hasSize(1);
        assertThat(task.context.committed()).isFalse();
        assertThat(new Task(task.changelog).step(500)).isEqualTo(task.fired);

        task.step(1_010);
        assertThat(task.context.committed()).isTrue();
        assertThat(new Task(task.changelog).step(1_010)).isEqualTo(task.fired);

        task.commit();
        assertThat(task.step(1_100)).hasSize(1);
        assertThat(new Task(task.changelog).step(1_100)).isEmpty();
    }

    @Test
    void aRepeatedFiringSparesTheKeysNextTimer() {
        Task task = new Task(List.of());
        task.timers.schedule("ada", 10, "first");
        task.step(10);
        task.timers.schedule("ada", 20, "second");

        Task successor = new Task(task.changelog);
        assertThat(successor.step(10)).containsExactly(new Timer<>("ada", 10, "first"));
        assertThat(successor.timers.get("ada")).contains(new Timer<>("ada", 20, "second"));
    }

    @Test
    void replayingTheInputMendsAChangelogThatEndsAnywhere() {
        Consumer<Timers<String, String>> input = timers -> {
            timers.schedule("ada", 10, "a");
            timers.schedule("bo", 10, "b");
            timers.schedule("ada", 30, "c");
            timers.schedule("ada", 20, "d");
            timers.cancel("bo");
        };
        Task task = new Task(List.of());
        input.accept(task.timers);

        for (int end = 0; end <= task.changelog.size(); end++) {
            Task successor = new Task(task.changelog.subList(0, end));
            input.accept(successor.timers);
            assertThat(successor.step(100)).as("cut at %d", end).containsExactly(new Timer<>("ada", 20, "d"));
        }
    }

    @Test
    void firingWaitsWhileTooManyTimersAwaitACommit() {
        Task task = new Task(List.of());
        task.schedule(FiredRows.MAX_ROWS + 5);

        task.step(0);
        assertThat(task.step(100)).hasSize(FiredRows.MAX_ROWS);
        assertThat(task.context.committed()).isTrue();
        task.commit();
        assertThat(task.step(200)).hasSize(FiredRows.MAX_ROWS + 5).doesNotHaveDuplicates();
    }

    @Test
    void theBacklogsOfAThreadsTasksShareOneAllowance() {
        nanosPerTimer = Duration.ofMillis(1).toNanos();
        List<Task> tasks = Stream.generate(() -> new Task(List.of())).limit(200).toList();
        tasks.forEach(task -> task.schedule(260));

        tasks.forEach(task -> task.step(0));
        long firstPass = nanos;
        tasks.forEach(task -> task.step(100));

        // Only the first pass finds out how many they are. In each, a step may overrun by one timer.
        long allowance = StepBudget.ALLOWANCE.toNanos();
        assertThat(firstPass).isLessThan(6 * allowance + 200 * nanosPerTimer);
        assertThat(nanos - firstPass).isBetween(200 * nanosPerTimer, allowance + 200 * nanosPerTimer);
        nanosPerTimer = 0;
        assertThat(tasks).allMatch(task -> task.step(200).size() == 260);
    }

    private final class Task {
        final List<KeyValue<Bytes, byte[]>> changelog = new ArrayList<>();
        final List<Timer<String, String>> fired = new ArrayList<>();
        final MockProcessorContext<Void, Void> context = new MockProcessorContext<>();
        final CommitCounter counter = CommitCounter.builder("timers").build();
        final Timers<String, String> timers;

        Task(List<KeyValue<Bytes, byte[]>> restored) {
            var store = new InMemoryKeyValueStore("timers") {
                @Override
                public synchronized void put(Bytes key, byte[] value) {
                    super.put(key, value);
                    changelog.add(KeyValue.pair(key, value));
                }
            };
            store.init(context.getStateStoreContext(), store);
            restored.forEach(row -> store.put(row.key, row.value));
            context.addStateStore(counter);
            Consumer<Timer<String, String>> handler = timer -> {
                fired.add(timer);
                nanos += nanosPerTimer;
            };
            timers = new Timers<>(
                            context,
                            "timers",
                            PunctuationType.WALL_CLOCK_TIME,
                            Serdes.String(),
                            Serdes.String(),
                            handler,
                            () -> nanos)
                    .start();
        }

        void schedule(int count) {
            IntStream.range(0, count).forEach(i -> timers.schedule("key" + i, 0, null));
        }

        List<Timer<String, String>> step(long now) {
            context.setCurrentSystemTimeMs(now);
            context.scheduledPunctuators().get(0).getPunctuator().punctuate(now);
            return fired;
        }

        void commit() {
            counter.commit(Map.of());
            context.resetCommit();
        }
    }
}
