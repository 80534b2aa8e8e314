package dev.tidemark.bench.queues;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.bench.stores.StoreKind;
import dev.tidemark.fixtures.Values;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.UUID;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class DueQueueTest {
    private static final long SEED = 20_270_104;
    private static final int IDENTITIES = 600;
    private static final long SPAN_NANOS = 1L << 40;

    private final SplittableRandom random = new SplittableRandom(SEED);
    private final Map<UUID, Timer> model = new HashMap<>();

    @TempDir
    Path scratch;

    static List<StoreKind> stores() {
        return DueQueue.STORES;
    }

    @ParameterizedTest
    @MethodSource("stores")
    void everyQueueFiresEachIdentitysLatestTimerOnceAndInOrder(StoreKind kind) throws Exception {
        Path compacted = Files.createDirectory(scratch.resolve("compacted"));
        try (DueQueue queue = DueQueue.open(kind, Files.createDirectory(scratch.resolve("queue")))) {
            for (int round = 1; round <= 40; round++) {
                // Each round is due after all that fired before it, as in the benchmark.
                scheduleSome(queue, round * SPAN_NANOS);
                fireAndCheck(queue, round * SPAN_NANOS, 20);
            }
            queue.compactInto(compacted);
        }
        try (DueQueue queue = DueQueue.open(kind, compacted)) {
            queue.warm();
            assertThat(model).hasSizeGreaterThan(100);
            fireAndCheck(queue, 100 * SPAN_NANOS, IDENTITIES);
            fireAndCheck(queue, 100 * SPAN_NANOS, IDENTITIES);
        }
    }

    private void scheduleSome(DueQueue queue, long fromNanos) throws Exception {
        List<Timer> timers = random.ints(0, IDENTITIES)
                .distinct()
                .limit(50)
                .mapToObj(number -> new Timer(
                        new UUID(-number, number),
                        fromNanos + random.nextLong(10 * SPAN_NANOS),
                        Values.fill(new byte[Values.BYTES], random.nextLong())))
                .toList();
        queue.schedule(timers);
        timers.forEach(timer -> model.put(timer.identity(), timer));
    }

    private void fireAndCheck(DueQueue queue, long nowNanos, int limit) throws Exception {
        List<Timer> expected = model.values().stream()
                .filter(timer -> timer.dueNanos() <= nowNanos)
                .sorted(Comparator.comparingLong(Timer::dueNanos))
                .limit(limit)
                .toList();
        expected.forEach(timer -> model.remove(timer.identity()));
        List<Timer> fired = new ArrayList<>();
        assertThat(queue.fire(nowNanos, limit, fired::add)).as("seed %d", SEED).isEqualTo(expected.size());
        assertThat(shown(fired)).as("seed %d", SEED).isEqualTo(shown(expected));
    }

    private static List<String> shown(List<Timer> timers) {
        return timers.stream()
                .map(timer -> timer.identity() + " " + timer.dueNanos() + " "
                        + HexFormat.of().formatHex(timer.payload()))
                .toList();
    }
}
