package dev.tidemark.work;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Column;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.work.worker.Attempt;
import dev.tidemark.work.worker.Rounds;
import dev.tidemark.work.worker.Verdicts;
import dev.tidemark.work.worker.WorkerSettings;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Who takes the blame for crashes under the default settings. The test plays the worker's thread, second by second. */
class WorkerSuspectsTest extends WorkerTestBase {
    private static final int HANGS = Integer.MAX_VALUE;
    private static final Key KILLER = Key.of("killer", 0);
    private static final Key LAST = Key.of("zeta", 3);

    private int crashes;

    /** One worker in one life of the process. */
    private final class Life {
        private final List<Attempt> running = new ArrayList<>();
        private final List<Long> startedAt = new ArrayList<>();
        private final Rounds rounds;
        private long second;

        Life(TimerQueue queue, int tenantColumns) {
            Verdicts verdicts = new Verdicts(queue, WorkerSettings.DEFAULTS.retry());
            rounds = new Rounds(queue, verdicts, clock::instant, () -> second * 1_000_000_000, tenantColumns);
            rounds.recover();
        }

        /** Each handler takes its seconds, or one. Returns false when the killer's are up. */
        boolean survivesASecond(Map<Key, Integer> seconds) {
            second++;
            List<Attempt> ended = new ArrayList<>();
            for (int i = running.size() - 1; i >= 0; i--) {
                Key identity = running.get(i).timer.identity();
                if (second - startedAt.get(i) >= seconds.getOrDefault(identity, 1)) {
                    ended.add(running.remove(i));
                    startedAt.remove(i);
                }
            }
            if (ended.stream().anyMatch(attempt -> attempt.timer.identity().equals(KILLER))) {
                return false;
            }
            ended.forEach(attempt -> attempt.run(WorkerSuspectsTest.this::succeed, () -> true));
            rounds.endOutlivedTrial();
            for (Attempt begun : rounds.next(ended, 8 - running.size(), running.size())) {
                running.add(begun);
                startedAt.add(second);
            }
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
    void theKillerIsConvictedAndItsNeighboursRun(int fairness, int killer, int neighbour, int expectedCrashes) {
        List.of(A, KILLER, LAST).forEach(this::scheduleNow);
        liveUntilCalm(fairness, Map.of(KILLER, killer, A, neighbour));
        assertOnlyTheKillerIsDead();
        assertThat(ran).map(ScheduledTimer::identity).containsExactlyInAnyOrder(A, LAST);
        assertThat(crashes).isEqualTo(expectedCrashes);
    }

    @ParameterizedTest(name = "fairness {0}")
    @CsvSource({"0, 4", "1, 7"})
    void aSuspectThatHangsIsNotBlamedAndHoldsBackNoOther(int fairness, int expectedCrashes) {
        List.of(A, KILLER, LAST).forEach(this::scheduleNow);
        liveUntilCalm(fairness, Map.of(A, HANGS));
        assertOnlyTheKillerIsDead();
        assertThat(ran).map(ScheduledTimer::identity).containsExactly(LAST);
        assertThat(crashes).isEqualTo(expectedCrashes);
    }

    @ParameterizedTest(name = "it takes {0} s")
    @CsvSource({"2", "100"})
    void theOnlyTimerOfAnotherQueueIsNotBlamed(int seconds) {
        scheduleNow(KILLER);
        otherQueue().schedule(A, clock.instant(), EMPTY);
        liveUntilCalm(0, Map.of(A, seconds));
        assertOnlyTheKillerIsDead();
        assertThat(ran).map(ScheduledTimer::identity).containsExactly(A);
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
