package dev.tidemark.work;

import static java.util.stream.Collectors.toCollection;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Column;
import dev.tidemark.FencedException;
import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.Options;
import dev.tidemark.Owner;
import dev.tidemark.Range;
import dev.tidemark.Row;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.SplittableRandom;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Random arrivals, rewrites, failures, takeovers and crashes, against a record of what each lap owes. */
class DrainPropertyTest {
    private static final byte[] EMPTY = new byte[0];

    private SplittableRandom random;
    private CrashingStore world;
    private Owner owner;
    private Drain drain;
    private int limit;
    private boolean reversed;
    private long now;

    /** The id of the last acknowledged write of each key. */
    private final Map<Key, Long> written = new HashMap<>();

    /** The ids of rows that were there when the lap began, and that no committed tick has offered. */
    private Set<Long> owed = new HashSet<>();

    /** The ids of rows that the lap moved past in advance, just before a crash kept them from their handler. */
    private final Set<Long> passedOver = new HashSet<>();

    private long ticksLeftInLap;
    private int laps;
    private final List<Row> offered = new ArrayList<>();
    private DrainReport report;

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("dev.tidemark.work.CrashingStore#seeds")
    void noRowStarvesOrIsLostAndNoWriteCommitsTwice(long seed) {
        random = new SplittableRandom(seed);
        limit = 2 + random.nextInt(6);
        reversed = random.nextInt(3) == 0;
        world = new CrashingStore(seed, Options.defaults());
        world.store().index("jobs", Column.int64("time"), Column.int64("n"));
        world.store().index("receipts", Column.int64("rowId"));
        takeOver();

        for (now = 0; now < 150; now++) {
            boolean overloaded = now % 50 < 15;
            world.attempt(() -> arrive(random.nextInt(overloaded ? 3 * limit : 2)), this::takeOver);
            tickAndCheck();
        }
        assertThat(laps).as("laps, seed %d", seed).isGreaterThan(2);
        assertThat(world.crashes()).isPositive();

        // The first tick ends the lap that is under way, and the second finishes what that lap had kept.
        drain.tick(Range.all(), Integer.MAX_VALUE, this::finish);
        drain.tick(Range.all(), Integer.MAX_VALUE, this::finish);
        assertThat(jobs().count(Range.all())).isZero();
        // A later write of the key may have lasted without being acknowledged, and then has the receipt.
        Map<Key, Long> finished = new HashMap<>();
        world.store().index("receipts").stream(Range.all())
                .forEach(row ->
                        finished.put(Key.fromBytes(row.value()), row.key().getLong(0)));
        written.forEach((key, id) -> assertThat(finished.get(key)).as("%s", key).isGreaterThanOrEqualTo(id));
        world.store().verify();
    }

    private void takeOver() {
        owner = world.store().acquire("shard", "jobs");
        drain = Drain.open(world.store(), owner, "worker", "jobs");
    }

    private Index jobs() {
        return world.store().index("jobs");
    }

    /** Rows land behind the position, ahead of it and in the future, and some land on a row that is there. */
    private void arrive(int count) {
        Map<Key, Long> ids = new HashMap<>();
        owner.write(tx -> {
            for (int i = 0; i < count; i++) {
                Key key = Key.of(now + random.nextInt(-30, 10), random.nextInt(20));
                ids.put(key, tx.index("jobs").put(key, EMPTY));
            }
        });
        written.putAll(ids);
    }

    private void tickAndCheck() {
        Range due = Range.all().through(Key.of(now));
        Range range = reversed ? due.reversed() : due;
        Optional<Key> before = drain.position(range);
        Set<Long> present = ids(range);
        offered.clear();
        report = null;
        world.attempt(() -> tick(range), this::takeOver);
        offered.forEach(row -> passedOver.remove(row.id()));
        if (report == null && !drain.position(range).equals(before)) {
            drain.position(range)
                    .filter(key -> offered.stream().noneMatch(row -> row.key().equals(key)))
                    .flatMap(jobs()::get)
                    .ifPresent(row -> {
                        offered.add(row);
                        passedOver.add(row.id());
                    });
        }
        if (offered.isEmpty() || (report == null && drain.position(range).equals(before))) {
            return;
        }

        assertThat(offered).hasSizeLessThanOrEqualTo(limit);
        assertThat(offered).extracting(Row::key).isSortedAccordingTo(this::compareInLapOrder);
        if (before.isEmpty() || compareInLapOrder(offered.get(0).key(), before.get()) <= 0) {
            assertThat(owed).as("rows that the last lap passed over").noneMatch(present::contains);
            owed = present;
            ticksLeftInLap = present.size() + 2L * (present.size() / limit + 1);
            laps++;
        }
        offered.forEach(row -> owed.remove(row.id()));
        assertThat(ticksLeftInLap--).as("ticks left to end the lap").isPositive();
        if (report != null && !report.truncated()) {
            assertThat(owed).as("rows owed after a complete drain").noneMatch(ids(range)::contains);
            assertThat(passedOver).as("rows missed by a complete drain").noneMatch(ids(range)::contains);
        }
    }

    private int compareInLapOrder(Key one, Key other) {
        return reversed ? other.compareTo(one) : one.compareTo(other);
    }

    private Set<Long> ids(Range range) {
        return jobs().stream(range).map(Row::id).collect(toCollection(HashSet::new));
    }

    private void tick(Range range) {
        try {
            report = drain.tick(range, limit, this::handle);
        } catch (FencedException e) {
            takeOver();
        }
    }

    private Outcome handle(Row row) throws IOException {
        offered.add(row);
        int luck = random.nextInt(100);
        if (luck < 1) {
            takeOver();
        } else if (luck < 6) {
            written.put(row.key(), owner.compute(tx -> tx.index("jobs").put(row.key(), EMPTY)));
        } else if (luck < 12) {
            throw new IOException("down");
        } else if (luck < 16) {
            return finish(row).with(tx -> tx.index("missing"));
        }
        return row.key().getLong(1) == 0 ? Outcome.KEEP : finish(row);
    }

    private Outcome finish(Row row) {
        return Outcome.DONE.with(tx -> assertThat(tx.index("receipts")
                        .putIfAbsent(Key.of(row.id()), row.key().toBytes()))
                .as("the first receipt for %s", row)
                .isPresent());
    }
}
