package dev.tidemark.work;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Instant.EPOCH;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Range;
import java.time.DayOfWeek;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.temporal.TemporalAdjusters;
import java.util.List;
import java.util.TreeSet;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class RecurrenceTest extends WorkerTestBase {
    private static final Recurrence DAILY = Recurrence.every(ofDays(1));

    private static final ZoneId OSLO = ZoneId.of("Europe/Oslo");

    private void repeat(Recurrence recurrence) {
        timers.repeat(A, recurrence, EMPTY, clock.instant());
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aMonthAwayFiresOnceAndKeepsTheBeat(boolean byWorker) {
        repeat(DAILY);
        restart();
        clock.advance(ofDays(31).plusHours(5));
        for (int i = 0; i < 3; i++) {
            if (byWorker) {
                worker().runDue(this::succeed);
            } else {
                timers.fire(clock.instant(), 50, this::succeed);
            }
        }
        assertThat(ran).hasSize(1);
        assertThat(timers.nextDue()).contains(EPOCH.plus(ofDays(32)));
    }

    @ParameterizedTest
    @CsvSource({
        "09:00, 2030-03-30T09:00+01:00, 2030-03-31T09:00+02:00, 2030-04-01T09:00+02:00",
        "02:30, 2030-03-30T02:30+01:00, 2030-03-31T03:30+02:00, 2030-04-01T02:30+02:00",
        "02:30, 2030-10-26T02:30+02:00, 2030-10-27T02:30+02:00, 2030-10-28T02:30+01:00"
    })
    void aDailyTimerKeepsItsLocalTimeAcrossClockChanges(
            LocalTime time, OffsetDateTime first, OffsetDateTime second, OffsetDateTime third) {
        clock.set(first.toInstant().minusSeconds(1));
        repeat(Recurrence.daily(time, ZoneId.of("Europe/Oslo")));
        restart();
        while (ran.size() < 3) {
            clock.set(timers.nextDue().orElseThrow());
            worker().runDue(this::succeed);
        }
        assertThat(ran)
                .map(ScheduledTimer::dueAt)
                .containsExactly(first.toInstant(), second.toInstant(), third.toInstant());
    }

    @Test
    void registeringAgainDoesNotMoveItButAnotherRuleDoes() {
        repeat(DAILY);
        clock.advance(ofDays(2));
        assertWritesNothing(() -> repeat(Recurrence.every(ofHours(24))));
        timers.repeat(A, DAILY, new byte[] {2}, clock.instant());
        assertThat(timers.nextDue()).contains(EPOCH.plus(ofDays(1)));
        assertThat(timers.get(A).orElseThrow().payload()).containsExactly(2);

        repeat(Recurrence.every(ofHours(1)));
        assertThat(timers.nextDue()).contains(clock.instant().plus(ofHours(1)));
    }

    @Test
    void aRunThatFailsForGoodLeavesALetterAndTheNextOccurrence() {
        repeat(DAILY);
        clock.advance(ofDays(1));
        Worker worker = worker().withRetry(Retry.fixed(ofMinutes(7)).atMost(2));
        worker.runDue(this::fail);
        clock.advance(ofMinutes(7));
        worker.runDue(this::fail);
        assertThat(timers.deadCount()).isOne();
        assertThat(timers.nextDue()).contains(EPOCH.plus(ofDays(2)));
        assertThat(timers.get(A).orElseThrow().attempt()).isOne();

        assertThat(timers.redrive(Range.all())).isOne();
        assertThat(worker.runDue(this::succeed)).isOne();
        assertThat(timers.nextDue()).contains(EPOCH.plus(ofDays(2)));
    }

    @Test
    void puttingOneOccurrenceOffKeepsTheBeat() {
        repeat(DAILY);
        clock.advance(ofDays(1));
        worker().runDue(timer -> Outcome.again(clock.instant().plusSeconds(7)));
        repeat(DAILY);
        clock.set(timers.nextDue().orElseThrow());
        assertThat(clock.instant()).isEqualTo(EPOCH.plus(ofDays(1)).plusSeconds(7));
        worker().runDue(this::succeed);
        assertThat(timers.nextDue()).contains(EPOCH.plus(ofDays(2)));
    }

    @Test
    void aClockThatGoesBackRepeatsNoOccurrence() {
        repeat(Recurrence.daily(LocalTime.NOON, ZoneId.of("UTC")));
        clock.advance(ofHours(12));
        try (Worker worker = worker().start(timer -> {
            clock.set(EPOCH);
            return Outcome.DONE;
        })) {
            until(() -> worker.done() == 1);
        }
        assertThat(timers.nextDue()).contains(EPOCH.plus(ofHours(36)));
    }

    @Test
    void aFunctionThatIsNotRegisteredAfterARestartRunsOnceAndWaitsForIt() {
        Recurrence function = after -> after.plusSeconds(60);
        repeat(function);
        restart();
        clock.advance(ofHours(1));
        assertThat(worker().runDue(this::succeed)).isOne();
        assertThat(timers.nextDue()).contains(Instant.MAX);

        repeat(function);
        clock.advance(ofMinutes(1));
        assertThat(worker().runDue(this::succeed)).isOne();
        assertThat(timers.nextDue()).contains(EPOCH.plus(ofMinutes(62)));
    }

    @Test
    void aChangedFunctionDoesNotWaitForTheOldOnesNextTime() {
        repeat(after -> after.plus(ofDays(365)));
        restart();
        repeat(after -> after.plus(ofHours(1)));
        assertThat(timers.nextDue()).contains(EPOCH.plus(ofHours(1)));

        clock.advance(ofMinutes(10));
        assertWritesNothing(() -> repeat(after -> after.plus(ofHours(1))));
    }

    private static Recurrence weekly(DayOfWeek day) {
        return Recurrence.local(
                "0 9 * * " + day,
                OSLO,
                after -> after.with(TemporalAdjusters.next(day)).with(LocalTime.of(9, 0)));
    }

    @ParameterizedTest
    @ValueSource(booleans = {true, false})
    void aRetryNeverWaitsPastTheNextOccurrence(boolean fails) {
        repeat(Recurrence.every(ofMinutes(1)));
        while (clock.instant().isBefore(EPOCH.plus(ofHours(2)))) {
            Instant next = timers.nextDue().orElseThrow();
            assertThat(Duration.between(clock.instant(), next)).isLessThanOrEqualTo(ofMinutes(1));
            clock.set(next);
            worker().runDue(timer -> fails ? fail(timer) : Outcome.KEEP);
        }
    }

    @ParameterizedTest
    @CsvSource({"every, false", "every, true", "daily, false", "local, false", "function, false", "function, true"})
    void aRunUnderAClockThatWasAYearFastIsMendedByRepeat(String kind, boolean fails) {
        Recurrence recurrence = switch (kind) {
            case "every" -> DAILY;
            case "daily" -> Recurrence.daily(LocalTime.NOON, OSLO);
            case "local" -> Recurrence.local("each day", OSLO, after -> after.plusDays(1));
            default -> after -> after.plus(ofDays(1));
        };
        ScheduledTimer scheduled = timers.repeat(A, recurrence, EMPTY, EPOCH);
        clock.advance(ofDays(365));
        worker().runDue(fails ? this::fail : this::succeed);
        clock.set(EPOCH.plus(ofDays(2)));
        restart();

        repeat(recurrence);

        assertThat(timers.nextDue().orElseThrow())
                .isBetween(clock.instant(), clock.instant().plus(ofDays(1)));
        assertThat(timers.cancel(scheduled)).isTrue();
    }

    @Test
    void aClockThatIsSetBackALittleBeforeRepeatRepeatsNoRun() {
        Recurrence noon = Recurrence.daily(LocalTime.NOON, ZoneId.of("UTC"));
        repeat(noon);
        clock.advance(ofHours(12));
        worker().runDue(this::succeed);
        clock.advance(ofMinutes(-1));

        assertWritesNothing(() -> repeat(noon));
    }

    @Test
    void aLocalRuleThatMovesFromTuesdayToFridayRunsOnFridayOnly() {
        clock.set(Instant.parse("2029-12-31T12:00:00Z"));
        repeat(weekly(DayOfWeek.TUESDAY));
        restart();
        assertWritesNothing(() -> repeat(weekly(DayOfWeek.TUESDAY)));
        repeat(weekly(DayOfWeek.FRIDAY));
        for (int day = 0; day < 12; day++) {
            clock.advance(ofDays(1));
            worker().runDue(this::succeed);
        }

        assertThat(ran)
                .map(timer -> timer.dueAt().toString())
                .containsExactly("2030-01-04T08:00:00Z", "2030-01-11T08:00:00Z");
        assertThat(ran.element().recurrence()).contains("local Europe/Oslo 0 9 * * FRIDAY");
    }

    /** The reference maps every local time of the rule to its instant, and sorts them. */
    @ParameterizedTest
    @CsvSource({
        "Europe/Oslo, 2030-03-31",
        "Europe/Oslo, 2030-10-27",
        "Australia/Lord_Howe, 2030-10-06",
        "America/Santiago, 2030-09-08",
        "Pacific/Apia, 2011-12-30"
    })
    void aLocalRuleTreatsClockChangesAsDailyDoes(ZoneId zone, LocalDate day) {
        LocalDateTime origin = day.minusDays(4).atTime(2, 30);
        for (int minutes : new int[] {25, 60, 24 * 60}) {
            Recurrence rule = Recurrence.local(
                    "r",
                    zone,
                    after -> origin.plusMinutes((Duration.between(origin, after).toMinutes() / minutes + 1) * minutes));
            TreeSet<Instant> all = new TreeSet<>();
            LongStream.range(0, 9 * 24 * 60 / minutes)
                    .forEach(n ->
                            all.add(origin.plusMinutes(n * minutes).atZone(zone).toInstant()));
            for (int step = 0; step < 4 * 24 * 12; step++) {
                Instant after = day.minusDays(2).atStartOfDay(zone).toInstant().plus(ofMinutes(5L * step));
                assertThat(rule.next(after)).as("after %s", after).isEqualTo(all.higher(after));
                if (minutes == 24 * 60) {
                    assertThat(Recurrence.daily(LocalTime.of(2, 30), zone).next(after))
                            .isEqualTo(all.higher(after));
                }
            }
        }
    }

    @Test
    void aLocalRuleMayHaveALastOccurrence() {
        LocalDateTime once = LocalDateTime.of(1970, 2, 1, 0, 0);
        repeat(Recurrence.local("once", ZoneOffset.UTC, after -> after.isBefore(once) ? once : null));
        clock.advance(ofDays(31));

        assertThat(worker().runDue(this::succeed)).isOne();
        assertThat(timers.nextDue()).contains(Instant.MAX);
    }

    @Test
    void cancellingOrSchedulingEndsIt() {
        repeat(DAILY);
        timers.repeat(B, DAILY, EMPTY, EPOCH);
        timers.cancel(A);
        scheduleNow(B);
        worker().runDue(this::succeed);
        assertThat(List.of((long) ran.size(), timers.size())).containsExactly(1L, 0L);
    }

    @Test
    void aFunctionThatDoesNotMoveOnIsRefused() {
        assertRefused(IllegalArgumentException.class, "later than", () -> repeat(after -> after));
    }
}
