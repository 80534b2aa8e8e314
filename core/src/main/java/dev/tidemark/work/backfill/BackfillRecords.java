package dev.tidemark.work.backfill;

import static dev.tidemark.work.backfill.ParentKeys.isThrough;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Comparator.comparing;

import dev.tidemark.Column;
import dev.tidemark.Key;
import dev.tidemark.Row;
import dev.tidemark.UnsupportedFormatException;
import dev.tidemark.work.Backfill;
import dev.tidemark.work.backfill.BackfillView.Writing;
import dev.tidemark.work.shared.Rows;
import dev.tidemark.work.shared.StoredName;
import dev.tidemark.work.shared.StoredValue;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;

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
 * index      failed       owed parent -> how it has failed
 * slots      started      parent -> (its place in line): its handler was called and has not been heard of since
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
    public final FailingParents failed;
    public final ParentSlots started;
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

        public Backfill.State state() {
            if (complete) {
                return Backfill.State.COMPLETE;
            }
            return adopted || hasRun ? Backfill.State.RUNNING : Backfill.State.NOT_STARTED;
        }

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
        this.failed = new FailingParents(StoredName.BACKFILL_FAILED.of(name));
        this.started = new ParentSlots(StoredName.BACKFILL_STARTED.of(name));
        this.roster = new ParentRoster(StoredName.BACKFILL_LIST.of(name));
        this.backlog = new ParentBacklog(owed.name());
        this.frontier = StoredName.BACKFILL_FRONTIER.of(name);
        this.job = StoredName.BACKFILL_JOB.of(name);
        this.turn = StoredName.BACKFILL_TURN.of(name);
    }

    public boolean knowsParents(BackfillView view) {
        return view.hasIndex(finished.name());
    }

    void requireTypes(BackfillView view, List<Column.Type> types) {
        List<Column.Type> known = knowsParents(view) ? Rows.types(view.index(finished.name())) : types;
        if (!types.isEmpty() && !known.equals(types)) {
            throw new IllegalArgumentException(
                    "Backfill '" + name + "' has parents of the types " + known + ", not " + types);
        }
    }

    /** Creates the tables, or checks that they are for keys of these types. */
    public void createForParents(Writing view, List<Column.Type> types) {
        requireTypes(view, types);
        if (!types.isEmpty()) {
            tables().forEach(table -> view.tx().index(table.name(), ParentKeys.columns(types)));
        }
    }

    private List<ParentTable> tables() {
        return List.of(owed, finished, positions);
    }

    public boolean isStored(BackfillView view) {
        return view.watermark(job).isPresent() || view.hasIndex(main);
    }

    public Job job(BackfillView view) {
        return view.watermark(job).map(this::toJob).or(() -> format1Job(view)).orElse(Job.NEW);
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

    private Optional<Job> format1Job(BackfillView view) {
        return (view.hasIndex(main) ? view.index(main).get(Key.of("job")) : Optional.<Row>empty())
                .map(StoredValue::reader)
                .map(in -> new Job(in.flag(), in.flag(), in.flag(), in.number(), new String(in.bytes(), UTF_8)));
    }

    /** Also retires the index in which format 1 kept the job. There, a position was the only trace of a kept parent. */
    public void putJob(Writing view, Job to) {
        Key fields = Key.of(
                JOB_VERSION,
                number(to.adopted()),
                number(to.hasRun()),
                number(to.complete()),
                to.resets(),
                to.source());
        view.set(job, Optional.of(fields));
        if (view.tx().dropIndex(main) && knowsParents(view)) {
            view.index(positions.name()).stream(ParentKeys.past(frontier(view)))
                    .forEach(row -> owed.add(view, row.key()));
        }
    }

    private static long number(boolean flag) {
        return flag ? 1 : 0;
    }

    public Optional<Key> doneThrough(BackfillView view) {
        return view.watermark(main);
    }

    public Optional<Key> frontier(BackfillView view) {
        return ParentKeys.later(view.watermark(frontier), doneThrough(view));
    }

    /** Moves each bound if it is behind. In order, the two are the same key, and only the watermark is written. */
    public void advance(Writing view, Optional<Key> doneThrough, Optional<Key> passed) {
        doneThrough
                .filter(key -> !isThrough(key, doneThrough(view)))
                .ifPresent(view.tx().watermark(main)::advance);
        passed.filter(key -> !isThrough(key, frontier(view)))
                .ifPresent(view.tx().watermark(frontier)::advance);
    }

    public boolean isUnfinished(BackfillView view, Key parent) {
        return isThrough(parent, frontier(view)) ? owed.contains(view, parent) : !finished.contains(view, parent);
    }

    /** Owes a parent that has turned up behind the frontier, unless it was adopted. */
    void addLate(Writing view, Key parent) {
        if (!finished.remove(view, parent)) {
            owed.add(view, parent);
        }
    }

    /** Forgets that a parent is owed, how it failed, and where it had got to. */
    public void discharge(Writing view, Key parent) {
        if (owed.remove(view, parent)) {
            failed.remove(view, parent);
        }
        positions.remove(view, parent);
    }

    /** The parents that are marked as started, the earliest first. */
    List<Key> startedInOrder(BackfillView view) {
        List<Key> parents = started.parents(view);
        return IntStream.range(0, parents.size())
                .boxed()
                .sorted(comparing(slot -> started.value(view, slot).orElseThrow()))
                .map(parents::get)
                .toList();
    }

    void markStarted(Writing view, Key parent) {
        long lastPlace = IntStream.range(0, started.parents(view).size())
                .mapToLong(slot -> started.value(view, slot).orElseThrow().getLong(0))
                .max()
                .orElse(0);
        started.put(view, parent, Optional.of(Key.of(lastPlace + 1)));
    }

    public Turn turn(BackfillView view) {
        Key numbers = view.watermark(turn + "/numbers").orElse(Key.of(0, 0));
        return new Turn(
                view.watermark(turn + "/first"),
                numbers.getLong(0),
                view.watermark(turn + "/owed"),
                numbers.getLong(1) != 0);
    }

    void putTurn(Writing view, Turn to) {
        view.set(turn + "/first", to.first());
        view.set(turn + "/owed", to.lastOwed());
        view.set(
                turn + "/numbers",
                Optional.of(Key.of(to.streak(), number(to.freshIsNext()))).filter(key -> !to.equals(Turn.NONE)));
    }

    /** Leaves only the job and its {@code doneThrough}. */
    public void dropParents(Writing view) {
        tables().forEach(table -> table.drop(view));
        view.tx().dropIndex(failed.name());
        started.clear(view);
        roster.drop(view);
        backlog.clear(view);
        putTurn(view, Turn.NONE);
        view.set(frontier, Optional.empty());
        view.set(checked, Optional.empty());
    }
}
