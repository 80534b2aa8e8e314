package dev.tidemark.work;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Column;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.work.worker.SteppedWorker;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Who takes the blame for crashes under the default settings. The test plays the worker's thread, second by second. */
class WorkerSuspectsTest extends WorkerTestBase {
    private static final int HANGS = Integer.MAX_VALUE;
    private static final Key KILLER = Key.of("killer", 0);
    private static final Key LAST = Key.of("zeta", 3);

    private final List<Key> finished = new ArrayList<>();
    private int concurrency = 8;
    private int crashes;

    /** One worker in one life of the process. */
    private final class Life {
        private final Map<Key, Long> startedAt = new TreeMap<>();
        private final SteppedWorker worker;
        private long second;

        Life(TimerQueue queue, int tenantColumns) {
            worker =
                    new SteppedWorker(queue.timetable, concurrency, tenantColumns, clock, () -> second * 1_000_000_000);
        }

        /** Each handler takes its seconds, or one. Returns false when the killer's are up. */
        boolean survivesASecond(Map<Key, Integer> seconds) {
            second++;
            List<Key> ended = startedAt.keySet().stream()
                    .filter(identity -> second - startedAt.get(identity) >= seconds.getOrDefault(identity, 1))
                    .toList();
            if (ended.contains(KILLER)) {
                return false;
            }
            ended.forEach(worker::finish);
            ended.forEach(startedAt::remove);
            finished.addAll(ended);
            worker.round().forEach(identity -> startedAt.put(identity, second));
            return true;
        }
    }

    private TimerQueue otherQueue() {
        return TimerQueue.open(store, "other", Column.text("tenant"), Column.int64("n"));
    }

    /** Restarts the process until it has lived for five minutes. */
    private void liveUntilCalm(int tenantColumns, Map<Key, Integer> seconds) {
        List<Life> lives = List.of(new Life(timers, tenantColumns), new Life(otherQueue(), tenantColumns));
        for (int second = 0; second < 300; second++) {
            clock.advance(ofSeconds(1));
            if (!lives.stream().allMatch(life -> life.survivesASecond(seconds))) {
                assertThat(++crashes).isLessThan(30);
                restart();
                liveUntilCalm(tenantColumns, seconds);
                return;
            }
        }
    }

    private void assertOnlyTheKillerIsDead() {
        assertThat(timers.deadLetters(Range.all(), 9).timers())
                .map(ScheduledTimer::identity)
                .containsExactly(KILLER);
    }

    @ParameterizedTest(name = "fairness {0}, the killer takes {1} s and a neighbour {2} s")
    @CsvSource({"0, 1, 1, 4", "1, 1, 1, 4", "0, 1, 100, 4", "0, 15, 100, 6", "0, 90, 1, 25"})
    void theKillerDiesAndItsNeighboursRun(int fairness, int killer, int neighbour, int expectedCrashes) {
        List.of(A, KILLER, LAST).forEach(this::scheduleNow);
        liveUntilCalm(fairness, Map.of(KILLER, killer, A, neighbour));
        assertOnlyTheKillerIsDead();
        assertThat(finished).containsExactlyInAnyOrder(A, LAST);
        assertThat(crashes).isEqualTo(expectedCrashes);
    }

    @ParameterizedTest(name = "fairness {0}")
    @CsvSource({"0, 4", "1, 7"})
    void aSuspectThatHangsIsNotBlamedAndHoldsBackNoOther(int fairness, int expectedCrashes) {
        List.of(A, KILLER, LAST).forEach(this::scheduleNow);
        liveUntilCalm(fairness, Map.of(A, HANGS));
        assertOnlyTheKillerIsDead();
        assertThat(finished).containsExactly(LAST);
        assertThat(crashes).isEqualTo(expectedCrashes);
    }

    @ParameterizedTest(name = "it takes {0} s")
    @CsvSource({"2", "100"})
    void theOnlyTimerOfAnotherQueueIsNotBlamed(int seconds) {
        scheduleNow(KILLER);
        otherQueue().schedule(A, clock.instant(), EMPTY);
        liveUntilCalm(0, Map.of(A, seconds));
        assertOnlyTheKillerIsDead();
        assertThat(finished).containsExactly(A);
    }

    @ParameterizedTest(name = "it is number {0} of 8")
    @ValueSource(ints = {0, 1, 2, 3, 4, 5, 6, 7})
    void aKillerCostsFourCrashesWhereverItStandsAmongItsNeighbours(int place) {
        scheduleMany("a", place, clock.instant());
        scheduleNow(KILLER);
        scheduleMany("z", 7 - place, clock.instant());

        liveUntilCalm(0, Map.of());

        assertOnlyTheKillerIsDead();
        assertThat(List.of(finished.size(), crashes)).containsExactly(7, 4);
    }

    @ParameterizedTest(name = "fairness {0}, {1} crashes")
    @CsvSource({"0, 2", "1, 2", "0, 3", "0, 6"})
    void twoHundredBystandersOfCrashesAreClearedInAFewGroups(int fairness, int crashesFromOutside) {
        concurrency = 200;
        numbers(0, 200).forEach(n -> scheduleNow(Key.of("tenant " + n % 7, n)));
        for (int crash = 0; crash < crashesFromOutside; crash++) {
            Life life = new Life(timers, fairness);
            // From the third on, each comes while the largest group is running.
            do {
                life.survivesASecond(Map.of());
            } while (life.startedAt.size() < 200 >> crash && life.second < 20);
            restart();
        }
        scheduleNow(LAST);

        Life life = new Life(timers, fairness);
        while (timers.size() > 0) {
            life.survivesASecond(Map.of());
        }

        assertThat(life.second)
                .as("handlers' lengths until all have run")
                .isLessThanOrEqualTo(crashesFromOutside == 2 ? 10 : 25);
        assertThat(List.of((long) finished.size(), timers.deadCount())).containsExactly(201L, 0L);
    }

    @Test
    void aSuspectThatHangsInItsQueuesOnlyPlaceKeepsNoOtherQueueOutOfQuarantine() {
        concurrency = 1;
        scheduleNow(A);
        otherQueue().schedule(B, clock.instant(), EMPTY);
        for (int crash = 0; crash < 2; crash++) {
            List.of(new Life(timers, 0), new Life(otherQueue(), 0)).forEach(life -> life.survivesASecond(Map.of()));
            restart();
        }

        liveUntilCalm(0, Map.of(A, HANGS));

        assertThat(finished).containsExactly(B);
    }

    @Test
    void anAttemptThatTheProcessSurvivesEndsTheSuspicion() {
        scheduleNow(A);
        for (int crash = 0; crash < 3; crash++) {
            new Life(timers, 0).survivesASecond(Map.of());
            restart();
        }
        worker().withRetry(AT_ONCE).runDue(this::fail);
        scheduleNow(B);
        new Life(timers, 0).survivesASecond(Map.of());
        assertThat(timers.running()).map(ScheduledTimer::attempt).containsExactly(5, 1);
    }
}
