package dev.tidemark.races;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tidemark.FencedException;
import dev.tidemark.Key;
import dev.tidemark.races.World.Call;
import dev.tidemark.work.Backfill;
import dev.tidemark.work.BackfillReport;
import dev.tidemark.work.Outcome;
import dev.tidemark.work.Parent;
import dev.tidemark.work.Parents;
import dev.tidemark.work.ParentsFailedException;
import dev.tidemark.work.Slice;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.LongStream;

/**
 * A backfill over an index as backfill.md describes it. A slice has one worker, so each outcome takes effect as its
 * handler returns. Parents overlap because a handler has another thread run a slice.
 */
final class BackfillModel implements Model {
    private static final Parents PARENTS = Parents.inIndex(SharedRows.NAME);

    private final World world;
    private final SharedRows rows;
    private final Receipts receipts;
    /** The value that each parent's row had once its {@code DONE} was committed. */
    private final Map<Long, Long> doneAs = new HashMap<>();

    private final Map<Long, Key> positions = new HashMap<>();
    private final List<Turn> running = new ArrayList<>();
    private Backfill job;
    private int resets;
    private boolean isComplete;

    BackfillModel(World world) {
        this.world = world;
        rows = new SharedRows(world);
        receipts = new Receipts(world);
        takeOver();
    }

    private void takeOver() {
        world.note("a new owner opens the job");
        job = Backfill.open(world.store, world.store.acquire("shard"), "job");
    }

    private void reset() {
        world.note("reset");
        job.reset();
        resets++;
        doneAs.clear();
        positions.clear();
        isComplete = false;
    }

    private boolean needsATurn(long key) {
        Long value = rows.values.get(key);
        return positions.containsKey(key) || (value != null && !value.equals(doneAs.get(key)));
    }

    @Override
    public void step() {
        if (isComplete && world.oneIn(2)) {
            reset();
        } else if (world.oneIn(2)) {
            new Run(false).run();
        } else {
            usersCall(rows.anyKey());
        }
    }

    private void usersCall(long key) {
        world.makeOneOf(
                new Call("put", () -> rows.put(key)),
                new Call("delete", () -> unlessItUndoesAPut(() -> rows.delete(key))),
                new Call("clean up", () -> unlessItUndoesAPut(rows::cleanUp)),
                new Call("new owner", () -> world.rarely(this::takeOver)),
                new Call("reset", () -> world.rarely(this::reset)),
                new Call("overlapping slice", () -> {
                    if (running.size() < 3) {
                        new Run(false).run();
                    }
                }));
    }

    /** The manual leaves open whether a row that comes and goes again within one turn has changed. */
    private void unlessItUndoesAPut(Runnable deletion) {
        if (running.stream().noneMatch(turn -> turn.value == null && rows.values.containsKey(turn.key))) {
            deletion.run();
        }
    }

    /** One slice. In a quiet one, nothing interferes and every parent is done. */
    private final class Run {
        private final Backfill through = job;
        private final int resetsAtStart = resets;
        private final boolean isQuiet;
        private final Set<Key> failed = new TreeSet<>();
        private final Set<Long> setAside = new TreeSet<>();
        private long calls;
        private long done;
        private long kept;

        Run(boolean isQuiet) {
            this.isQuiet = isQuiet;
        }

        void run() {
            long limit = isQuiet ? SharedRows.KEYS + 1 : 1 + world.below(5);
            world.note("slice of", limit);
            try {
                check(through.run(
                        PARENTS, Slice.ofParents(limit), parent -> world.inHandler(new Turn(this, parent)::handle)));
                assertEquals(Set.of(), failed, "The failures that were not reported");
            } catch (ParentsFailedException e) {
                assertEquals(failed, e.failures().keySet(), "The parents that failed");
                check(e.report());
            } catch (FencedException | IllegalStateException e) {
                assertTrue(isOver(), () -> "The slice threw " + e);
            }
            assertTrue(calls <= limit, "A slice went over its limit");
        }

        boolean isOver() {
            return !through.equals(job) || resets != resetsAtStart;
        }

        private void check(BackfillReport report) {
            world.note("the slice reports", report);
            compare();
            assertFalse(isOver(), "A slice returned though it was fenced or reset");
            assertEquals(List.of(done, kept), List.of(report.done(), report.kept()), "Done and kept");
            if (report.complete() && !isComplete) {
                assertEquals(
                        List.of(),
                        LongStream.range(0, SharedRows.KEYS)
                                .filter(key -> needsATurn(key))
                                .boxed()
                                .toList(),
                        "The parents that a complete job has left");
                isComplete = true;
            }
        }
    }

    /** One call of the handler. */
    private final class Turn {
        private final Run slice;
        private final Parent parent;
        private final long key;
        /** The row's value at the start, or after the handler's last write. Null for no row. */
        private Long value;

        private boolean wasChanged;

        Turn(Run slice, Parent parent) {
            this.slice = slice;
            this.parent = parent;
            key = parent.key().getLong(0);
            value = rows.values.get(key);
        }

        Outcome handle() {
            compare();
            world.note("offered", key, "=", value);
            assertFalse(slice.isOver() || isComplete, "A handler started in a job that was fenced, reset or complete");
            assertTrue(needsATurn(key), "A parent that is done or cancelled was offered");
            assertFalse(slice.setAside.contains(key), "A slice offered again what was kept or had failed");
            assertFalse(
                    running.stream().anyMatch(turn -> turn.key == key && !turn.slice.isOver()),
                    "Two handlers were offered one parent");
            assertEquals(Optional.ofNullable(positions.get(key)), parent.position(), "The position");
            slice.calls++;
            running.add(this);
            try {
                for (int calls = slice.isQuiet ? 0 : world.below(4); calls > 0; calls--) {
                    long target = world.oneIn(2) ? key : rows.anyKey();
                    if (world.oneIn(2)) {
                        world.elsewhere(() -> usersCall(target));
                    } else if (!ownCall()) {
                        throw new World.Planned(); // Stands for the exception of the save, which is no failure.
                    }
                }
                return end();
            } finally {
                running.remove(this);
            }
        }

        private boolean isSuperseded() {
            return wasChanged || !Objects.equals(value, rows.values.get(key));
        }

        /** Returns false if a save was refused. */
        private boolean ownCall() {
            if (world.has("saves") && world.oneIn(2)) {
                return save();
            }
            if (world.has("own writes") && !slice.isOver()) {
                wasChanged = isSuperseded();
                world.note("the handler of", key, "itself:");
                world.makeOneOf(
                        new Call("own put", () -> rows.put(key)), new Call("own delete", () -> rows.delete(key)));
                value = rows.values.get(key);
            }
            return true;
        }

        private boolean save() {
            long number = world.nextNumber();
            boolean rewrites = world.oneIn(2);
            world.note("the handler of", key, "saves", number, rewrites ? "and rewrites its row" : "");
            Runnable save = () -> parent.save(Key.of(number), tx -> {
                Receipts.write(tx, number);
                if (rewrites) {
                    SharedRows.write(tx, key, number);
                }
            });
            if (slice.isOver() || isSuperseded()) {
                assertThrows(RuntimeException.class, save::run, "A save for work that has changed");
                return false;
            }
            save.run();
            positions.put(key, Key.of(number));
            receipts.expect(number);
            if (rewrites) {
                rows.expect(key, number);
                value = number;
            }
            return true;
        }

        private Outcome end() {
            long number = world.nextNumber();
            int luck = slice.isQuiet ? Integer.MAX_VALUE : world.below(10);
            boolean takesEffect = !slice.isOver() && !isSuperseded();
            world.note("turn", number, "of", key, "ends", takesEffect ? "unchanged" : "changed");
            if (luck == 0) {
                world.note("and throws");
                fail();
                throw new World.Planned();
            }
            if (luck == 1) {
                world.note("with writes that throw");
                if (takesEffect) {
                    fail();
                }
                return Outcome.DONE.with(tx -> {
                    Receipts.write(tx, number);
                    throw new World.Planned();
                });
            }
            boolean isDone = luck > 3;
            long rewrites =
                    !slice.isQuiet && world.has("outcomes rewrite others") && world.oneIn(3) ? rows.anyKey() : key;
            boolean writesARow = rewrites != key || world.oneIn(2);
            world.note("with", isDone ? "DONE" : "KEEP", writesARow ? "and a put of " + rewrites : "");
            if (!isDone) {
                slice.kept++;
                slice.setAside.add(key);
            }
            if (takesEffect) {
                receipts.expect(number);
                if (writesARow) {
                    rows.expect(rewrites, number);
                }
                if (isDone) {
                    slice.done++;
                    positions.remove(key);
                    doneAs.put(key, rows.values.get(key));
                }
            }
            return (isDone ? Outcome.DONE : Outcome.KEEP).with(tx -> {
                Receipts.write(tx, number);
                if (writesARow) {
                    SharedRows.write(tx, rewrites, number);
                }
            });
        }

        private void fail() {
            slice.failed.add(parent.key());
            slice.setAside.add(key);
        }
    }

    @Override
    public void compare() {
        rows.compare();
        receipts.compare();
    }

    @Override
    public void finish() {
        new Run(true).run();
        assertTrue(isComplete, "A quiet slice left the job running");
        assertEquals(Backfill.State.COMPLETE, job.state());
    }
}
