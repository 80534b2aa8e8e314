package dev.tidemark.work;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.Column;
import dev.tidemark.FencedException;
import dev.tidemark.Key;
import dev.tidemark.Owner;
import dev.tidemark.Range;
import dev.tidemark.Row;
import java.io.IOException;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import org.junit.jupiter.api.Test;

/** What operators see of the workflows, and how they mend them. */
class ReadersTest extends BackfillTestBase {
    private static final String RECORDS = "tidemark.drain/d";

    private static Handler<Row> failingOn(long number, String message) {
        return row -> {
            if (row.key().getLong(0) == number) {
                throw new IOException(message);
            }
            return Outcome.KEEP;
        };
    }

    private static <T> Outcome fail(T item) throws IOException {
        throw new IOException("down");
    }

    private long notedFailures() {
        return store.index(RECORDS).count(Range.all().prefix(Key.of(4)));
    }

    @Test
    void aDrainKeepsARowsFailuresThroughRestartsUntilItIsDone() {
        put("in", numbers(0, 3));
        Instant start = Instant.now();
        Drain.open(store, "d", "in").tick(Range.all(), 9, failingOn(1, "first"));
        Instant between = Instant.now();
        restart();
        Drain drain = Drain.open(store, "d", "in");
        drain.tick(Range.all(), 9, failingOn(1, "x".repeat(600)));

        DrainReader reader = DrainReader.of(store, "d");
        assertWritesNothing(() -> {
            FailedAttempts failed = reader.failing(9).get(0).failed().orElseThrow();
            assertThat(failed.count()).isEqualTo(2);
            assertThat(failed.firstAt()).isBetween(start, between);
            assertThat(failed.lastAt()).isAfterOrEqualTo(between);
            assertThat(failed.lastError()).startsWith("java.io.IOException: xx").hasSize(500);
            assertThat(reader.waiting(2))
                    .containsExactly(
                            new DrainReader.Waiting(Key.of(0), Optional.empty()),
                            new DrainReader.Waiting(Key.of(1), Optional.of(failed)));
            assertThat(List.of(reader.size(), reader.failingCount())).containsExactly(3L, 1L);
        });
        drain.tick(Range.all(), 9, row -> Outcome.DONE);
        assertThat(notedFailures()).isZero();
    }

    @Test
    void writesThatThrowAreFailuresTooAndAreStoredAsTheFormatSays() {
        Key longest = Key.of("k".repeat(Key.MAX_BYTES - 1));
        store.index("in", Column.text("k")).put(longest, EMPTY);
        Drain.open(store, "d", "in")
                .tick(
                        Range.all(),
                        9,
                        row -> Outcome.DONE.with(tx -> {
                            throw new ArithmeticException();
                        }));
        FailedAttempts failed =
                DrainReader.of(store, "d").waiting(1).get(0).failed().orElseThrow();
        Key noteKey = Key.of(4).concat(Range.all().prefix(longest).toKey());
        byte[] time = Key.of(failed.firstAt()).toBytes();
        assertThat(HexFormat.of()
                        .formatHex(
                                store.index(RECORDS).get(noteKey).orElseThrow().value()))
                .isEqualTo("01" + field(longest.toBytes()) + "0000000000000001" + field(time) + field(time)
                        + field("java.lang.ArithmeticException".getBytes(UTF_8)));
    }

    private static String field(byte[] bytes) {
        return HexFormat.of().toHexDigits(bytes.length) + HexFormat.of().formatHex(bytes);
    }

    @Test
    void anOutageNotesAThousandRowsAndDeletedOnesGiveWay() {
        put("in", numbers(0, 1100));
        Drain drain = Drain.open(store, "d", "in");
        DrainReader reader = DrainReader.of(store, "d");
        drain.tick(Range.all(), 2000, ReadersTest::fail);
        assertThat(notedFailures()).isEqualTo(1000);

        store.index("in").deleteRange(Range.all().before(Key.of(1000)));
        assertThat(reader.failingCount()).isZero();
        for (int tick = 0; tick < 12; tick++) {
            drain.tick(Range.all(), 2000, ReadersTest::fail);
        }
        assertThat(List.of(reader.failingCount(), notedFailures())).containsExactly(100L, 100L);
    }

    @Test
    void resettingADrainSendsEachRangeToItsFrontAndNeedsNoOwner() {
        put("in", numbers(0, 10));
        Drain drain = Drain.open(store, store.acquire("shard", "in"), "d", "in");
        Range upperHalf = Range.all().from(Key.of(5)).reversed();
        drain.tick(upperHalf, 2, failingOn(9, "down"));
        DrainReader reader = DrainReader.of(store, "d");
        assertThat(reader.positions(9))
                .containsExactly(new DrainReader.Position(Key.of(9), Key.of(5), true, Key.of(8), 5, 3));

        Drain.reset(store, "d");
        assertThat(drain.position(upperHalf)).isEmpty();
        assertThat(List.of(reader.size(), reader.failingCount())).containsExactly(10L, 0L);
        assertRefused(IllegalArgumentException.class, "The store has [d]", () -> Drain.reset(store, "e"));
    }

    @Test
    void aDrainWhoseIndexIsGoneOrHasOtherColumnsShowsNothingStale() {
        put("in", numbers(0, 10));
        Drain.open(store, "d", "in").tick(Range.all(), 2, ReadersTest::fail);
        DrainReader reader = DrainReader.of(store, "d");
        store.dropIndex("in");
        assertThat(reader.waiting(9)).isEmpty();
        store.index("in", Column.text("k")).put(Key.of("a"), EMPTY);
        assertThat(reader.positions(9)).isEmpty();
        assertThat(List.of(reader.size(), reader.failingCount())).containsExactly(1L, 0L);
    }

    @Test
    void aBackfillCountsEachUnfinishedParentOnceAndKeepsFailuresUntilTheyAreDone() {
        put("in", numbers(10, 20));
        job.adopt(keys(3, 18, 99));
        BackfillReader reader = BackfillReader.of(store, "job");
        Handler<Parent> troubled = parent -> {
            if (number(parent) == 11) {
                assertThat(reader.owed(9)).allMatch(owed -> owed.key().equals(Key.of(11)) && owed.isRunning());
                parent.save(Key.of("here"));
                return fail(parent);
            }
            return Outcome.DONE;
        };
        for (int slice = 0; slice < 2; slice++) {
            assertThatThrownBy(() -> job.run(Parents.inIndex("in"), Slice.ofParents(3), troubled))
                    .isInstanceOf(ParentsFailedException.class);
        }
        put("in", List.of(2L, 3L));
        restart();

        BackfillReader reopened = BackfillReader.of(store, "job");
        assertWritesNothing(() -> {
            // 10, 12, 13 and 14 ran, and 3 and 18 were adopted. That leaves 2, 15, 16, 17 and 19.
            assertThat(reopened.status())
                    .isEqualTo(new BackfillReader.Status(
                            Backfill.State.RUNNING,
                            Optional.of("in"),
                            Optional.of(Key.of(10)),
                            1,
                            1,
                            OptionalLong.of(5)));
            assertThat(reopened.owed(9))
                    .isEqualTo(reopened.failing(9))
                    .singleElement()
                    .satisfies(owed -> {
                        assertThat(owed.isRunning()).isFalse();
                        assertThat(owed.position()).contains(Key.of("here"));
                        assertThat(owed.failed().orElseThrow().count()).isEqualTo(2);
                        assertThat(owed.failed().orElseThrow().lastError()).isEqualTo("java.io.IOException: down");
                    });
        });
        job.run(Parents.inIndex("in"), Slice.all(), parent -> number(parent) == 19 ? Outcome.KEEP : note(parent));
        assertThat(ran).containsExactlyInAnyOrder(2L, 11L, 15L, 16L, 17L);
        assertThat(reopened.failing(9)).isEmpty();
        run(Parents.inIndex("in"), 9);
        assertThat(store.indexNames()).containsExactly("in");
        assertThat(reopened.status().untried()).hasValue(0);
    }

    @Test
    void takingAQueueOverByNameLeavesItsGuardAsItWas() {
        Owner shard = store.acquire("shard");
        TimerQueue queue = TimerQueue.open(store, shard, "q", Column.text("tenant"), Column.int64("n"));
        store.write(tx -> numbers(0, 2500)
                .forEach(n -> queue.schedule(tx, Key.of(n % 2 == 0 ? "acme" : "bolt", n), Instant.EPOCH, EMPTY)));

        TimerQueue taken = TimerQueue.takeOver(store, "q");
        assertThat(taken.cancelAll(Range.all().prefix(Key.of("acme")))).isEqualTo(1250);
        assertThat(taken.backlog(Instant.EPOCH)).isEqualTo(1250);
        assertThatThrownBy(() -> queue.cancel(Key.of("bolt", 1))).isInstanceOf(FencedException.class);
        assertThat(store.guardOf("tidemark.timers.due/q")).contains("shard");

        taken.owner().release();
        assertThat(TimerQueue.takeOver(store, "q").cancelAll(Range.all())).isEqualTo(1250);
        assertThat(store.guardOf("tidemark.timers.due/q")).isEmpty();
        assertRefused(IllegalArgumentException.class, "no timer queue", () -> TimerQueue.takeOver(store, "r"));
    }
}
