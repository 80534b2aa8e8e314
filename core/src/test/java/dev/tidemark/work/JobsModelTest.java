package dev.tidemark.work;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Store;
import dev.tidemark.TestStores;
import dev.tidemark.TidemarkException;
import dev.tidemark.concurrency.ChildJvm;
import dev.tidemark.sim.SimulatedDisk;
import java.io.BufferedReader;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.function.Consumer;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Runs the {@link JobsModel} through simulated power cuts, and through real kills. {@code -Dworker.kills=100} has more. */
@Timeout(900)
class JobsModelTest {
    private final JobsModel model = new JobsModel();

    /** The seed fixes the calls and the disk's luck, and not the order of the threads. */
    @ParameterizedTest(name = "seed {0}")
    @MethodSource("dev.tidemark.work.CrashingStore#seeds")
    void throughCrashesAndRacingCallsNoTimerIsLostOrDoubledAndTheLimitsHold(long seed) {
        SplittableRandom random = new SplittableRandom(seed);
        SimulatedDisk disk = new SimulatedDisk(seed);
        boolean isStrict = seed % 2 == 0;
        int crashes = 0;
        for (int life = 0; life < 4; life++) {
            Store store = disk.openStore();
            TimerQueue timers = JobsModel.open(store);
            model.check(store);
            disk.stopAfter(random.nextInt(100, 600));
            try (Worker worker = JobsModel.worker(timers, isStrict, life)) {
                worker.start(JobsModel.handler(timers, isStrict, life, model::read));
                for (int number = 0; number < 250; number++) {
                    JobsModel.call(timers, isStrict, life, number, random, model::read);
                }
            } catch (TidemarkException stopped) {
                crashes++;
            }
            disk = random.nextBoolean() ? disk.afterPowerCut() : disk.afterKill();
        }
        assertThat(crashes).isPositive();
        try (Store store = disk.openStore()) {
            model.finish(store, isStrict, 4);
        }
    }

    @ParameterizedTest(name = "strict order {0}")
    @ValueSource(booleans = {false, true})
    void norThroughRealKills(boolean isStrict, @TempDir Path dir) throws Exception {
        int kills = Integer.getInteger("worker.kills", 1);
        SplittableRandom random = new SplittableRandom(kills);
        int cutOff = 0;
        for (long life = 0; life < kills; life++) {
            List<String> command =
                    ChildJvm.command(List.of("-XX:TieredStopAtLevel=1"), Service.class, dir, isStrict, life);
            Process service = new ProcessBuilder(command)
                    .redirectError(ProcessBuilder.Redirect.DISCARD)
                    .start();
            try (BufferedReader lines = service.inputReader()) {
                int linesLeft = random.nextInt(20, 200);
                for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                    model.read(line);
                    // During a handler, unless the rate limit lets none start.
                    if (--linesLeft <= (line.startsWith("began") ? 0 : -100)) {
                        service.toHandle().destroyForcibly(); // Leaves the pipe open, with its last lines.
                    }
                }
                assertThat(linesLeft).as("the service lived until the kill").isNotPositive();
            } finally {
                service.destroyForcibly().waitFor();
            }
            try (Store store = Store.open(dir)) {
                model.check(store);
                cutOff += TimerReader.of(store, "q").running().size();
            }
        }
        try (Store store = Store.open(dir, TestStores.BUFFERED)) {
            System.out.println(
                    kills + " kills cut off " + cutOff + " attempts: " + model.finish(store, isStrict, kills));
        }
    }

    static final class Service {
        public static void main(String[] arguments) {
            boolean isStrict = Boolean.parseBoolean(arguments[1]);
            long life = Long.parseLong(arguments[2]);
            // One write, so that a kill leaves no half of a line.
            Consumer<String> out = line -> System.out.print(line + "\n");
            TimerQueue timers = JobsModel.open(Store.open(Path.of(arguments[0])));
            timers.resume();
            JobsModel.worker(timers, isStrict, life).start(JobsModel.handler(timers, isStrict, life, out));
            SplittableRandom random = new SplittableRandom(life);
            for (int number = 0; number < 1_000_000; number++) {
                JobsModel.call(timers, isStrict, life, number, random, out);
            }
        }
    }
}
