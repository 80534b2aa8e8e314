package dev.tidemark.format;

import static dev.tidemark.format.SampleWorkflows.FIRST_TENANT;
import static dev.tidemark.format.SampleWorkflows.REQUEST;
import static dev.tidemark.format.SampleWorkflows.SECOND_TENANT;
import static dev.tidemark.format.SampleWorkflows.SESSION;
import static dev.tidemark.format.SampleWorkflows.START;
import static dev.tidemark.format.SampleWorkflows.THIRD_TENANT_BACKWARDS;
import static dev.tidemark.format.SampleWorkflows.keys;
import static dev.tidemark.format.SampleWorkflows.payload;
import static dev.tidemark.format.SampleWorkflows.tens;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.Column;
import dev.tidemark.FencedException;
import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.Options;
import dev.tidemark.Owner;
import dev.tidemark.PageToken;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.Store;
import dev.tidemark.work.Backfill;
import dev.tidemark.work.BackfillReader;
import dev.tidemark.work.Drain;
import dev.tidemark.work.DrainReader;
import dev.tidemark.work.Outcome;
import dev.tidemark.work.Parents;
import dev.tidemark.work.Retry;
import dev.tidemark.work.ScheduledTimer;
import dev.tidemark.work.Slice;
import dev.tidemark.work.TimerQueue;
import dev.tidemark.work.Worker;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Properties;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Every release must go on with the workflows that {@link SampleWorkflows} saved with release 0.1.0. */
class SavedWorkflowsTest {
    @Nested
    class Killed extends Checks {
        Killed() {
            super("killed");
        }
    }

    @Nested
    class Closed extends Checks {
        Closed() {
            super("closed");
        }
    }

    abstract static class Checks {
        private static final String SAVED = "/stores/format-1-workflows/";

        private final String ending;
        private final Properties saved = new Properties();
        private Store store;

        Checks(String ending) {
            this.ending = ending;
        }

        @BeforeEach
        void openACopy(@TempDir Path directory) throws IOException {
            for (String name : List.of("tidemark.data", "tidemark.log")) {
                try (InputStream in = getClass().getResourceAsStream(SAVED + ending + "/" + name)) {
                    Files.copy(in, directory.resolve(name));
                }
            }
            try (InputStream in = getClass().getResourceAsStream(SAVED + "saved.properties")) {
                saved.load(in);
            }
            store = Store.open(directory, Options.defaults().withCreateIfMissing(false));
            store.verify();
        }

        @AfterEach
        void verifyAndClose() {
            try (Store closing = store) {
                closing.verify();
            }
        }

        @Test
        void timersKeepTheirTimesPayloadsAndIdsAndTheLapGoesOn() {
            TimerQueue sessions = TimerQueue.open(store, "sessions", SESSION);
            assertThat(sessions.size()).isEqualTo(9);
            assertThat(sessions.nextDue()).contains(START);
            assertThat(sessions.backlog(START.plusSeconds(7))).isEqualTo(6);
            ScheduledTimer moved = sessions.get(Key.of("ada", 5)).orElseThrow();
            assertThat(moved.dueAt()).isEqualTo(START.plusSeconds(3600));
            assertThat(moved.payload()).isEqualTo(payload(55));
            assertThat(sessions.get(Key.of("ada", 9)).orElseThrow().id()).isEqualTo(savedNumber("timerId"));

            List<ScheduledTimer> fired = new ArrayList<>();
            for (int tick = 0; tick < 2; tick++) {
                sessions.fire(START.plusSeconds(7), 4, timer -> fired.add(timer) ? Outcome.DONE : Outcome.KEEP);
            }
            assertThat(fired)
                    .map(ScheduledTimer::payload)
                    .containsExactly(payload(3), payload(6), payload(100), payload(7), payload(0), payload(2));
            assertThat(fired).allMatch(timer -> sessions.get(timer.identity()).isEmpty());
            assertThat(sessions.size()).isEqualTo(3);
        }

        @Test
        void aWorkerRunsTheSavedTimersAndKeepsTheIdOfOneThatDies() {
            TimerQueue sessions = TimerQueue.open(store, "sessions", SESSION);
            Worker worker = Worker.on(sessions)
                    .withClock(Clock.fixed(START.plusSeconds(3600), ZoneOffset.UTC))
                    .withFairness(1)
                    .withRetry(Retry.fixed(Duration.ZERO).atMost(1));
            worker.runDue(timer -> timer.identity().equals(Key.of("ada", 9)) ? null : Outcome.DONE);
            assertThat(List.of(worker.done(), sessions.size())).containsExactly(8L, 0L);
            assertThat(sessions.deadLetters(Range.all(), 9).timers())
                    .map(ScheduledTimer::id)
                    .containsExactly(savedNumber("timerId"));
        }

        @Test
        void theSavedCleanupSparesWhatWasScheduledAfterIt() {
            TimerQueue sessions = TimerQueue.open(store, "sessions", SESSION);
            sessions.schedule(Key.of("cy", 0), START, payload(0));
            Instant before = Instant.parse(saved.getProperty("cleanupBefore"));
            assertThat(sessions.cleanUp(new TimerQueue.Cleanup(before, savedNumber("cleanupIdAtMost"))))
                    .isEqualTo(4);
            assertThat(sessions.get(Key.of("bo", 0))).isPresent();
            assertThat(sessions.get(Key.of("cy", 0))).isPresent();
        }

        @Test
        void theShardStillGuardsItsQueueAndItsDrain() {
            assertThatThrownBy(() -> store.index("leases").delete(Key.of(0))).isInstanceOf(FencedException.class);
            assertThatThrownBy(() -> TimerQueue.open(store, "retries", Column.uuid("request")))
                    .isInstanceOf(FencedException.class);
            Owner shard = store.acquire("shard");
            assertThat(shard.epoch()).isGreaterThan(2);

            TimerQueue retries = TimerQueue.open(store, shard, "retries", Column.uuid("request"));
            assertThat(retries.get(Key.of(REQUEST)).orElseThrow().dueAt()).isEqualTo(START);
            assertThat(retries.fire(START, 9, timer -> Outcome.DONE).done()).isOne();
            assertThat(offered(Drain.open(store, shard, "sweeper", "leases"), Range.all()))
                    .containsExactly(1L, 2L, 3L);
        }

        @Test
        void eachRangeAndDirectionOfADrainResumesItsOwnLap() {
            Drain mailer = Drain.open(store, "mailer", "outbox");
            assertThat(mailer.position(FIRST_TENANT)).contains(Key.of("acme", 1));
            assertThat(offered(mailer, SECOND_TENANT)).containsExactly(3L, 4L, 5L);
            assertThat(offered(mailer, FIRST_TENANT.reversed())).containsExactly(4L, 3L, 2L, 1L, 0L);
            assertThat(offered(mailer, THIRD_TENANT_BACKWARDS)).containsExactly(3L, 2L, 1L, 0L);
            assertThat(offered(mailer, FIRST_TENANT)).containsExactly(2L, 3L, 4L, 5L);
            assertThat(offered(mailer, SECOND_TENANT)).containsExactly(1L, 2L, 3L, 4L, 5L);
        }

        @Test
        void backfillsOverAListRunExactlyWhatWasLeft() {
            assertThat(Backfill.open(store, "in-order").doneThrough()).contains(Key.of(40));
            assertThat(finish("in-order", tens())).containsExactly("50", "60", "70");
            assertThat(finish("gaps", tens())).containsExactlyInAnyOrder("20 at (\"inside\", 20)", "40", "60", "70");
            assertThat(Backfill.open(store, "adopted").adopt(keys(40))).isFalse();
            assertThat(finish("adopted", tens())).containsExactly("40", "60", "70");
        }

        @Test
        void aBackfillOverAnIndexRunsItsKeptLateAndUnseenParents() {
            assertThatThrownBy(() -> finish("indexed", tens())).hasMessageContaining("index 'tenants'");
            assertThat(finish("indexed", Parents.inIndex("tenants")))
                    .containsExactlyInAnyOrder("5 at (\"inside\", 5)", "15", "25", "40 at (\"inside\", 40)", "60");
        }

        @Test
        void readersShowWhatIsLeftBeforeAnyWorkflowIsOpened() {
            assertThat(BackfillReader.names(store))
                    .containsExactly("adopted", "complete", "gaps", "in-order", "indexed", "reset", "unstarted");
            BackfillReader.Status indexed = BackfillReader.of(store, "indexed").status();
            assertThat(indexed.owed() + indexed.untried().orElseThrow()).isEqualTo(5);
            assertThat(BackfillReader.of(store, "gaps").owed(9))
                    .map(BackfillReader.Owed::position)
                    .contains(Optional.of(Key.of("inside", 20)));
            for (String name : BackfillReader.names(store)) {
                assertThat(BackfillReader.of(store, name).status().state())
                        .isEqualTo(Backfill.open(store, name).state());
            }

            DrainReader mailer = DrainReader.of(store, "mailer");
            assertThat(mailer.waiting(99)).hasSize(17);
            assertThat(mailer.failingCount()).isZero();
            assertThat(mailer.positions(9))
                    .map(DrainReader.Position::after)
                    .containsExactlyInAnyOrder(
                            Key.of("acme", 1), Key.of("bolt", 2), Key.of("core", 4), Key.of("acme", 5));
            Drain.reset(store, "mailer");
            assertThat(offered(Drain.open(store, "mailer", "outbox"), FIRST_TENANT))
                    .hasSize(6);
        }

        @Test
        void idleBackfillsKeepTheirStates() {
            assertThat(Backfill.open(store, "complete").state()).isEqualTo(Backfill.State.COMPLETE);
            assertThat(finish("complete", Parents.of(keys(99)))).isEmpty();
            assertThat(Backfill.open(store, "unstarted").state()).isEqualTo(Backfill.State.NOT_STARTED);
            assertThat(Backfill.open(store, "reset").adopt(keys(10))).isFalse();
            assertThat(finish("reset", tens())).hasSize(7);
        }

        @Test
        void theSavedTokenAndRangesMeanWhatTheyDid() {
            Index outbox = store.index("outbox");
            assertThat(outbox.stream(Range.all()))
                    .hasSize(17)
                    .allSatisfy(row ->
                            assertThat(row.value()).isEqualTo(payload(row.key().getLong(1))));
            assertThat(outbox.page(Range.all(), PageToken.parse(saved.getProperty("token")), 3)
                            .rows())
                    .map(Row::key)
                    .containsExactly(Key.of("acme", 4), Key.of("acme", 5), Key.of("bolt", 1));
            outbox.put(Key.of("acme", 1), payload(1));
            outbox.put(Key.of("bolt", 1), payload(1));
            assertThat(outbox.deleteRange(savedRange("covered")).deleted()).isEqualTo(3);
            assertThat(outbox.deleteRange(savedRange("planned")).deleted()).isEqualTo(4);
        }

        /** The last key part of each row that one tick offers. */
        private static List<Long> offered(Drain drain, Range range) {
            List<Long> offered = new ArrayList<>();
            drain.tick(range, 99, row -> {
                offered.add(row.key().getLong(row.key().size() - 1));
                return Outcome.KEEP;
            });
            return offered;
        }

        /** Runs a job to its end, and lists each parent with any position that it was shown. */
        private List<String> finish(String name, Parents parents) {
            List<String> ran = new ArrayList<>();
            Backfill job = Backfill.open(store, name);
            job.run(parents, Slice.all(), parent -> {
                ran.add(parent.key().getLong(0)
                        + parent.position().map(at -> " at " + at).orElse(""));
                return Outcome.DONE;
            });
            assertThat(job.state()).isEqualTo(Backfill.State.COMPLETE);
            return ran;
        }

        private long savedNumber(String name) {
            return Long.parseLong(saved.getProperty(name));
        }

        private Range savedRange(String name) {
            return Range.fromBytes(HexFormat.of().parseHex(saved.getProperty(name)));
        }
    }
}
