package dev.tidemark.work;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Store;
import dev.tidemark.concurrency.ChildJvm;
import java.io.BufferedReader;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Real processes that die while a worker runs. {@code -Dworker.kills=100} kills more of them. */
@Timeout(600)
class WorkerKillTest {
    private static final Retry RETRY = Retry.fixed(Duration.ZERO).atMost(8);
    private static final int HALTED = 9;
    private static final String STUCK = "stuck";

    @TempDir
    Path dir;

    private Process start(Class<?> main, Object... arguments) throws IOException {
        List<String> flags = List.of("-XX:TieredStopAtLevel=1");
        return new ProcessBuilder(ChildJvm.command(flags, main, arguments))
                .redirectError(ProcessBuilder.Redirect.DISCARD)
                .start();
    }

    @Test
    void sixteenHandlersLoseNoTimerDoubleNoEffectAndCountEveryAttempt() throws Exception {
        int kills = Integer.getInteger("worker.kills", 3);
        SplittableRandom random = new SplittableRandom(kills);
        WorkerLedger ledger = new WorkerLedger();
        for (long life = 0; life < kills; life++) {
            Process service = start(Service.class, dir, life * 1_000_000, 50 + random.nextInt(750));
            try (BufferedReader lines = service.inputReader()) {
                boolean isKilled = false;
                for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                    String[] fields = line.split(" ", -1);
                    if (line.equals(STUCK)) {
                        isKilled = service.toHandle().destroyForcibly(); // Leaves the pipe open, with its last lines.
                    } else if (fields.length == 1) {
                        ledger.scheduled(Long.parseLong(fields[0]));
                    } else {
                        ledger.began(Long.parseLong(fields[0]), Integer.parseInt(fields[1]));
                    }
                }
                assertThat(isKilled).as("the service lived until the kill").isTrue();
            } finally {
                service.destroyForcibly().waitFor();
            }
            try (Store store = Store.open(dir)) {
                ledger.check(store);
                assertThat(TimerReader.of(store, "q").running())
                        .as("attempts that the kill cut off")
                        .isNotEmpty();
                store.verify();
            }
        }
    }

    /**
     * Prints each timer's number once it is scheduled, and again with the attempt when it starts. After so many starts
     * one handler sticks, and asks for the kill while the others go on.
     */
    static final class Service {
        private static final FileOutputStream OUT = new FileOutputStream(FileDescriptor.out);

        public static void main(String[] arguments) throws IOException {
            TimerQueue timers = WorkerLedger.open(Store.open(Path.of(arguments[0])));
            AtomicInteger startsLeft = new AtomicInteger(Integer.parseInt(arguments[2]));
            Worker.on(timers).withConcurrency(16).withRetry(RETRY).start(timer -> {
                print(timer.identity().getLong(0) + " " + timer.attempt());
                if (startsLeft.decrementAndGet() == 0) {
                    print(STUCK);
                    new CountDownLatch(1).await();
                }
                LockSupport.parkNanos(ThreadLocalRandom.current().nextInt(3_000_000));
                return WorkerLedger.handle(timer);
            });
            for (long next = Long.parseLong(arguments[1]); ; next += 20) {
                long[] numbers = LongStream.range(next, next + 20).toArray();
                timers.owner()
                        .write(tx -> LongStream.of(numbers)
                                .forEach(n -> timers.schedule(tx, Key.of(n), Instant.now(), new byte[0])));
                for (long n : numbers) {
                    print(Long.toString(n));
                }
                while (timers.size() > 100) {
                    LockSupport.parkNanos(100_000);
                }
            }
        }

        /** One write, so that a kill leaves no half of a line. */
        private static void print(String line) throws IOException {
            OUT.write((line + "\n").getBytes(UTF_8));
        }
    }

    @Test
    void aHandlerThatKillsTheProcessEndsAsADeadLetterAndItsNeighboursDoNot() throws Exception {
        try (Store store = Store.open(dir)) {
            TimerQueue timers = WorkerLedger.open(store);
            LongStream.range(1, 4).forEach(n -> timers.schedule(Key.of(n), Instant.EPOCH, new byte[0]));
        }
        int halts = 0;
        while (start(Poisoned.class, dir).waitFor() == HALTED) {
            assertThat(++halts).isLessThanOrEqualTo(4);
        }
        try (Store store = Store.open(dir)) {
            assertThat(store.index("effects").stream(Range.all())
                            .map(row -> row.key().getLong(0)))
                    .containsExactly(1L, 3L);
            assertThat(TimerReader.of(store, "q").deadLetters(Range.all(), 9).timers())
                    .singleElement()
                    .satisfies(dead -> {
                        assertThat(List.of(dead.identity(), dead.attempt())).containsExactly(Key.of(2), 4);
                        assertThat(dead.lastError()).contains("The process ended during the attempt");
                    });
        }
    }

    /** Under the default settings timer 2 halts the JVM, while its neighbours are still at work if they run beside it. */
    static final class Poisoned {
        public static void main(String[] arguments) {
            try (Store store = Store.open(Path.of(arguments[0]));
                    Worker worker = Worker.on(WorkerLedger.open(store)).start(timer -> {
                        if (timer.identity().equals(Key.of(2))) {
                            Runtime.getRuntime().halt(HALTED);
                        }
                        WorkerTestBase.until(() -> TimerReader.of(store, "q").running().stream()
                                .noneMatch(other -> other.identity().equals(Key.of(2))));
                        return WorkerLedger.handle(timer);
                    })) {
                while (worker.backlog() > 0) {
                    LockSupport.parkNanos(1_000_000);
                }
            }
        }
    }
}
