package dev.tidemark.races;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tidemark.FencedException;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.races.World.Call;
import dev.tidemark.work.Drain;
import dev.tidemark.work.DrainReport;
import dev.tidemark.work.Outcome;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/** A drain as drain.md describes it. A tick's outcomes take effect in order when it ends, each if its row is unchanged. */
final class DrainModel implements Model {
    private final World world;
    private final SharedRows rows;
    private final Receipts receipts;
    private final Range range;
    private final Set<Long> offeredInLap = new HashSet<>();
    private final List<Tick> running = new ArrayList<>();
    private Drain drain;
    private boolean wasAPageCutOff;

    private enum Ending {
        DONE,
        KEEP,
        THROWS,
        WRITES_THROW
    }

    /** Its writes are a receipt, and the turn's number as the value of {@code rewrites}, unless that is null. */
    private record Turn(long number, long key, long value, Ending ending, Long rewrites) {}

    DrainModel(World world) {
        this.world = world;
        rows = new SharedRows(world);
        receipts = new Receipts(world);
        range = world.oneIn(3) ? Range.all().reversed() : Range.all();
        takeOver();
    }

    private void takeOver() {
        world.note("a new owner opens the drain");
        wasAPageCutOff |= !running.isEmpty();
        drain = Drain.open(world.store, world.store.acquire("shard"), "drain", SharedRows.NAME);
    }

    @Override
    public void step() {
        if (world.oneIn(2)) {
            new Tick().run();
        } else {
            usersCall(rows.anyKey());
        }
    }

    private void usersCall(long key) {
        world.makeOneOf(
                new Call("put", () -> rows.put(key)),
                new Call("delete", () -> rows.delete(key)),
                new Call("clean up", rows::cleanUp),
                new Call("new owner", () -> world.rarely(this::takeOver)),
                new Call("reset", () -> Drain.reset(world.store, "drain")),
                new Call("overlapping tick", () -> {
                    if (running.size() < 3) {
                        new Tick().run();
                    }
                }));
    }

    private final class Tick {
        private final Drain through = drain;
        /** The turns that are not yet committed. */
        private final List<Turn> turns = new ArrayList<>();

        private long commitsAtLastTurn;
        private int offered;
        private int done;
        private int kept;
        private int superseded;

        void run() {
            int limit = 1 + world.below(5);
            world.note("tick of", limit);
            running.add(this);
            try {
                DrainReport report = through.tick(range, limit, row -> world.inHandler(() -> handle(row)));
                assertFalse(isFenced(), "A fenced tick returned");
                assertTrue(offered <= limit, "A tick went over its limit");
                world.note("the tick reports", report);
                commit();
                assertEquals(
                        List.of(done, kept, offered - done - kept, superseded),
                        List.of(report.done(), report.kept(), report.failures().size(), report.superseded()),
                        "Done, kept, failed and superseded");
                checkLap(report);
            } catch (FencedException e) {
                assertTrue(isFenced(), "The current owner was fenced");
                assertThrows(FencedException.class, () -> through.tick(range, 1, row -> Outcome.DONE));
            } finally {
                running.remove(this);
            }
        }

        private boolean isFenced() {
            return !through.equals(drain);
        }

        private Outcome handle(Row row) {
            long key = row.key().getLong(0);
            long value = SharedRows.valueOf(row);
            // A page that was cut off is offered, and committed, one row at a time.
            if (wasAPageCutOff && world.store.stats().commits() > commitsAtLastTurn) {
                commit();
            }
            world.note("offered", key, "=", value);
            offered++;
            assertFalse(isFenced(), "A fenced owner started a handler");
            assertEquals(rows.values.get(key), value, "The row that is offered");
            assertFalse(
                    running.stream()
                            .filter(tick -> !tick.isFenced())
                            .flatMap(tick -> tick.turns.stream())
                            .anyMatch(turn -> turn.key() == key),
                    "Two handlers were offered one row");
            Long rewrites = world.has("outcomes rewrite rows") && world.oneIn(3) ? rows.anyKey() : null;
            Ending ending = world.oneIn(2) ? Ending.DONE : world.anyOf(List.of(Ending.values()));
            Turn turn = new Turn(world.nextNumber(), key, value, ending, rewrites);
            turns.add(turn);
            offeredInLap.add(key);
            for (int calls = world.below(3); calls > 0; calls--) {
                long target = world.oneIn(2) ? key : rows.anyKey();
                world.elsewhere(() -> usersCall(target));
            }
            world.note("ends", turn);
            commitsAtLastTurn = world.store.stats().commits();
            if (ending == Ending.THROWS) {
                throw new World.Planned();
            }
            return (ending == Ending.KEEP ? Outcome.KEEP : Outcome.DONE).with(tx -> {
                Receipts.write(tx, turn.number());
                if (rewrites != null) {
                    SharedRows.write(tx, rewrites, turn.number());
                }
                if (ending == Ending.WRITES_THROW) {
                    throw new World.Planned();
                }
            });
        }

        private void commit() {
            for (Turn turn : turns) {
                boolean isUnchanged = Objects.equals(rows.values.get(turn.key()), turn.value());
                if (turn.ending() == Ending.THROWS || (turn.ending() == Ending.WRITES_THROW && isUnchanged)) {
                    continue;
                }
                kept += turn.ending() == Ending.KEEP ? 1 : 0;
                done += turn.ending() == Ending.KEEP ? 0 : 1;
                if (isUnchanged) {
                    apply(turn);
                } else {
                    superseded++;
                }
            }
            turns.clear();
        }

        private void apply(Turn turn) {
            if (turn.ending() == Ending.DONE) {
                rows.values.remove(turn.key());
            }
            receipts.expect(turn.number());
            if (turn.rewrites() != null) {
                rows.expect(turn.rewrites(), turn.number());
            }
        }

        /** Ticks that overlap also share their laps, so that no one report speaks for all. */
        private void checkLap(DrainReport report) {
            if (!report.truncated() && !world.has("overlapping tick")) {
                assertTrue(
                        offeredInLap.containsAll(rows.values.keySet()),
                        () -> "A complete lap offered only " + offeredInLap + " of " + rows.values.keySet());
            }
            if (report.lapEnded()) {
                offeredInLap.clear();
            }
        }
    }

    @Override
    public void compare() {
        rows.compare();
        receipts.compare();
    }

    /** The lap that is under way may have passed some rows, so it takes that one and one more. */
    @Override
    public void finish() {
        world.note("two quiet laps");
        for (int laps = 0, ticks = 0; laps < 2; ticks++) {
            assertTrue(ticks <= 2 * SharedRows.KEYS, "The laps do not end");
            DrainReport report = drain.tick(range, 3, row -> {
                assertEquals(rows.values.remove(row.key().getLong(0)), SharedRows.valueOf(row));
                return Outcome.DONE;
            });
            laps += report.lapEnded() ? 1 : 0;
        }
        assertEquals(Set.of(), rows.values.keySet(), "The rows that were never offered");
    }
}
