package dev.tidemark.work;

import static java.time.Duration.ofHours;
import static java.time.Instant.EPOCH;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Key;
import dev.tidemark.Range;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A redrive revives the newest letter of an identity, and loses no other work. */
class TimerRedriveTest extends WorkerTestBase {
    private static final Recurrence HOURLY = Recurrence.every(ofHours(1));
    private static final Range ALL = Range.all();

    private void kill() {
        assertThat(worker().withRetry(AT_ONCE.atMost(1)).runDue(this::fail)).isOne();
        ran.clear();
    }

    private long killWithPayload(int payload) {
        long id = timers.schedule(A, EPOCH, new byte[] {(byte) payload}).id();
        kill();
        return id;
    }

    private List<Integer> payloadsRun() {
        worker().runDue(this::succeed);
        return ran.stream().map(timer -> (int) timer.payload()[0]).toList();
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void theNewestLetterIsRevivedAndTheOthersStay(boolean isReversed) {
        List.of(1, 2, 3).forEach(this::killWithPayload);
        assertThat(timers.redrive(isReversed ? ALL.reversed() : ALL)).isOne();
        assertThat(timers.redrive(ALL)).as("beside the revived one").isZero();
        assertThat(payloadsRun()).containsExactly(3);
        assertThat(timers.deadCount()).isEqualTo(2);
    }

    @Test
    void aRangeCanPickAnOlderLetter() {
        long first = killWithPayload(1);
        long second = killWithPayload(2);
        killWithPayload(3);
        assertThat(timers.redrive(ALL.idAtMost(second))).isOne();
        assertThat(payloadsRun()).containsExactly(2);
        assertThat(timers.redrive(ALL.prefix(A.concat(Key.of(first))))).isOne();
        assertThat(payloadsRun()).containsExactly(2, 1);
    }

    @Test
    void aRecurringLetterRunsWithThePayloadThatRepeatGaveItSince() {
        timers.repeat(A, HOURLY, new byte[] {1}, EPOCH);
        clock.advance(ofHours(1));
        kill();
        timers.repeat(A, HOURLY, new byte[] {2}, clock.instant());
        assertThat(timers.redrive(ALL)).isOne();
        assertThat(payloadsRun()).containsExactly(2);
        assertThat(timers.nextDue()).contains(EPOCH.plus(ofHours(2)));
        assertThat(timers.get(A).orElseThrow().payload()).containsExactly(2);
    }

    @Test
    void aRevivedOccurrenceDoesNotGiveWayToAnother() {
        ScheduledTimer scheduled = timers.repeat(A, HOURLY, EMPTY, EPOCH);
        for (int i = 0; i < 2; i++) {
            clock.advance(ofHours(1));
            kill();
        }
        assertThat(timers.redrive(ALL)).isOne();
        restart();
        assertThat(timers.redrive(ALL)).isZero();
        assertThat(timers.get(A).map(ScheduledTimer::firstDueAt)).contains(EPOCH.plus(ofHours(2)));
        assertThat(timers.cancel(scheduled)).isTrue();
    }

    @Test
    void anOccurrenceThatWasPutOffDoesNotGiveWay() {
        timers.repeat(A, HOURLY, EMPTY, EPOCH);
        clock.advance(ofHours(1));
        kill();
        clock.advance(ofHours(1));
        worker().runDue(timer -> Outcome.again(clock.instant().plusSeconds(5)));
        assertThat(timers.redrive(ALL)).isZero();
        assertThat(timers.nextDue()).contains(clock.instant().plusSeconds(5));
    }

    @Test
    void aCleanupSparesALetterThatWasRedrivenAfterItWasPlanned() {
        ScheduledTimer scheduled = scheduleNow(A);
        kill();
        TimerQueue.Cleanup cleanup = timers.planCleanup(EPOCH.plus(ofHours(1)));
        assertThat(timers.redrive(ALL)).isOne();
        worker().runDue(this::fail);
        assertThat(timers.cleanUp(cleanup)).isZero();
        assertThat(timers.cancel(scheduled)).isTrue();
    }
}
