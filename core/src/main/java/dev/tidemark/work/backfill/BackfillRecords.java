package dev.tidemark.work.backfill;

import static dev.tidemark.work.backfill.ParentKeys.isThrough;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.Column;
import dev.tidemark.Key;
import dev.tidemark.Row;
import dev.tidemark.StoreReader;
import dev.tidemark.Transaction;
import dev.tidemark.UnsupportedFormatException;
import dev.tidemark.work.shared.Ledger;
import dev.tidemark.work.shared.Rows;
import dev.tidemark.work.shared.StoredName;
import dev.tidemark.work.shared.StoredValue;
import java.util.List;
import java.util.Optional;

/**
 * What a backfill stores. Every parent through the frontier is done unless it is owed, and none past it is done unless
 * it is finished. The watermark trails the frontier only while an owed parent lies between them.
 *
 * <pre>
 * watermark  main         doneThrough
 * watermark  frontier     the frontier, if that is past doneThrough
 * watermark  job          (version, the fields of Job)
 * watermark  checked      (row id): the source's rows with ids up to this have been searched for late parents
 * watermarks turn/...     first, owed, and numbers: (streak, freshIsNext)
 * table      owed         parent -> the parent before it, if known: kept, failed, overtaken or late
 * table      finished     parent: adopted or done, and not yet passed; or -> (row id): done, and still in the backlog
 * table      positions    parent -> the position inside it
 * table      started      parent: its handler was called and has not been heard of since
 * ledger     failed       how owed parents have failed
 * </pre>
 *
 * The tables are created once the types of the parents' keys are known.
 */
public final class BackfillRecords {
    private static final long JOB_VERSION = 1;

    public final String name;
    public final String main;
    final String checked;
    public final ParentTable owed;
    public final ParentTable finished;
    public final ParentTable positions;
    public final Ledger failed;
    public final ParentTable started;
    final ParentRoster roster;
    public final ParentBacklog backlog;
    private final String frontier;
    private final String job;
    private final String turn;

    /**
     * The job's state. The components are the stored fields, in order.
     *
     * @param hasRun whether a slice has run, and so fixed the source
     * @param resets tells a slice that the job was reset under it
     * @param source the index that parents come from, or the empty string if they come from outside
     */
    public record Job(boolean adopted, boolean hasRun, boolean complete, long resets, String source) {
        static final Job NEW = new Job(false, false, false, 0, "");

        public void requireSource(String name, String given) {
            if (hasRun && !source.equals(given)) {
                throw new IllegalArgumentException("Backfill '" + name + "' takes its parents from " + describe(source)
                        + ", not " + describe(given) + ". Reset it to change that");
            }
        }

        private static String describe(String source) {
            return source.isEmpty() ? "a list or a pager" : "index '" + source + "'";
        }
    }

    /**
     * Where the {@link Dispatcher} goes on. It stays {@link #NONE} while every parent finishes at its first try.
     *
     * @param first the parent that opens the next slice
     * @param streak how many slices in a row that parent has opened
     * @param lastOwed the last owed parent handed out
     */
    public record Turn(Optional<Key> first, long streak, Optional<Key> lastOwed, boolean freshIsNext) {
        public static final Turn NONE = new Turn(Optional.empty(), 0, Optional.empty(), false);
    }

    public BackfillRecords(String name) {
        this.name = name;
        this.main = StoredName.BACKFILL.of(name);
        this.checked = StoredName.BACKFILL_CHECKED.of(name);
        this.owed = new ParentTable(StoredName.BACKFILL_OWED.of(name));
        this.finished = new ParentTable(StoredName.BACKFILL_FINISHED.of(name));
        this.positions = new ParentTable(StoredName.BACKFILL_POSITIONS.of(name));
        this.failed = new Ledger(StoredName.BACKFILL_FAILED.of(name), false);
        this.started = new ParentTable(StoredName.BACKFILL_STARTED.of(name));
        this.roster = new ParentRoster(StoredName.BACKFILL_LIST.of(name));
        this.backlog = new ParentBacklog(owed.name());
        this.frontier = StoredName.BACKFILL_FRONTIER.of(name);
        this.job = StoredName.BACKFILL_JOB.of(name);
        this.turn = StoredName.BACKFILL_TURN.of(name);
    }

    public boolean knowsParents(StoreReader view) {
        return view.hasIndex(finished.name());
    }

    void requireTypes(StoreReader view, List<Column.Type> types) {
        List<Column.Type> known = knowsParents(view) ? Rows.types(view.index(finished.name())) : types;
        if (!types.isEmpty() && !known.equals(types)) {
            throw new IllegalArgumentException(
                    "Backfill '" + name + "' has parents of the types " + known + ", not " + types);
        }
    }

    /** Creates the tables, or checks that they are for keys of these types. */
    public void createForParents(Transaction tx, List<Column.Type> types) {
        requireTypes(tx, types);
        for (ParentTable table : tables()) {
            if (knowsParents(tx) || !types.isEmpty()) {
                tx.index(table.name(), Rows.columns(types.isEmpty() ? Rows.types(tx.index(finished.name())) : types));
                table.takeFromWatermarks(tx).forEach((parent, value) -> table.put(tx, parent, value));
            }
        }
    }

    private List<ParentTable> tables() {
        return List.of(owed, finished, positions, started);
    }

    public boolean isStored(StoreReader view) {
        return view.doneThrough(job).isPresent() || view.hasIndex(main);
    }

    public Job job(StoreReader view) {
        return view.doneThrough(job).map(this::toJob).or(() -> format1Job(view)).orElse(Job.NEW);
    }

    private Job toJob(Key fields) {
        if (fields.getLong(0) != JOB_VERSION) {
            throw new UnsupportedFormatException("Backfill '" + name + "' has format version " + fields.getLong(0)
                    + ", and this release reads version " + JOB_VERSION);
        }
        return new Job(
                fields.getLong(1) != 0,
                fields.getLong(2) != 0,
                fields.getLong(3) != 0,
                fields.getLong(4),
                fields.getText(5));
    }

    private Optional<Job> format1Job(StoreReader view) {
        return (view.hasIndex(main) ? view.index(main).get(Key.of("job")) : Optional.<Row>empty())
                .map(StoredValue::reader)
                .map(in -> new Job(in.flag(), in.flag(), in.flag(), in.number(), new String(in.bytes(), UTF_8)));
    }

    /** Also retires the index in which format 1 kept the job. There, a position was the only trace of a kept parent. */
    public void putJob(Transaction tx, Job to) {
        Key fields = Key.of(
                JOB_VERSION,
                number(to.adopted()),
                number(to.hasRun()),
                number(to.complete()),
                to.resets(),
                to.source());
        Rows.set(tx, job, Optional.of(fields));
        if (tx.dropIndex(main) && knowsParents(tx)) {
            tx.index(positions.name()).stream(ParentKeys.past(frontier(tx))).forEach(row -> owed.add(tx, row.key()));
        }
    }

    private static long number(boolean flag) {
        return flag ? 1 : 0;
    }

    public Optional<Key> doneThrough(StoreReader view) {
        return view.doneThrough(main);
    }

    public Optional<Key> frontier(StoreReader view) {
        return ParentKeys.later(view.doneThrough(frontier), doneThrough(view));
    }

    /** Moves each bound if it is behind. In order, the two are the same key, and only the watermark is written. */
    public void advance(Transaction tx, Optional<Key> doneThrough, Optional<Key> passed) {
        doneThrough.filter(key -> !isThrough(key, doneThrough(tx))).ifPresent(tx.watermark(main)::advance);
        passed.filter(key -> !isThrough(key, frontier(tx))).ifPresent(tx.watermark(frontier)::advance);
    }

    public boolean isUnfinished(StoreReader view, Key parent) {
        return isThrough(parent, frontier(view)) ? owed.contains(view, parent) : !finished.contains(view, parent);
    }

    /** Owes a parent that has turned up behind the frontier, unless it was adopted. */
    void addLate(Transaction tx, Key parent) {
        if (!finished.remove(tx, parent)) {
            owed.add(tx, parent);
        }
    }

    /** Forgets that a parent is owed, how it failed, and where it had got to. */
    public void discharge(Transaction tx, Key parent) {
        if (owed.remove(tx, parent)) {
            failed.remove(tx, parent);
        }
        positions.remove(tx, parent);
    }

    public Turn turn(StoreReader view) {
        Key numbers = view.doneThrough(turn + "/numbers").orElse(Key.of(0, 0));
        return new Turn(
                view.doneThrough(turn + "/first"),
                numbers.getLong(0),
                view.doneThrough(turn + "/owed"),
                numbers.getLong(1) != 0);
    }

    void putTurn(Transaction tx, Turn to) {
        Rows.set(tx, turn + "/first", to.first());
        Rows.set(tx, turn + "/owed", to.lastOwed());
        Rows.set(
                tx,
                turn + "/numbers",
                Optional.of(Key.of(to.streak(), number(to.freshIsNext()))).filter(key -> !to.equals(Turn.NONE)));
    }

    /** Forgets all progress. */
    public void restart(Transaction tx, long resets) {
        dropParents(tx);
        Rows.set(tx, main, Optional.empty());
        putJob(tx, new Job(false, false, false, resets, ""));
    }

    /** Leaves only the job and its {@code doneThrough}. */
    void dropParents(Transaction tx) {
        tables().forEach(table -> table.takeFromWatermarks(tx));
        tables().forEach(table -> tx.dropIndex(table.name()));
        tx.dropIndex(failed.name());
        roster.drop(tx);
        backlog.clear(tx);
        putTurn(tx, Turn.NONE);
        Rows.set(tx, frontier, Optional.empty());
        Rows.set(tx, checked, Optional.empty());
    }
}
