package dev.tidemark.work;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.Column;
import dev.tidemark.IndexReader;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.Transaction;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * What a backfill stores, and how.
 *
 * <pre>
 * watermark  main        doneThrough
 * watermark  checked     (row id): rows through doneThrough with ids up to this are done, or are listed as late
 * index      main        ("job")  -> the fields of Job
 *                        ("turn") -> the fields of Turn
 * index      finished    (parent) -> no fields: done, but past doneThrough
 * index      late        (parent) -> no fields: not done, though at or below doneThrough
 * index      positions   (parent) -> key: the position inside that parent
 * </pre>
 *
 * The last three are created once the types of the parents' keys are known.
 */
record BackfillRecords(String name, String main, String checked, String finished, String late, String positions) {
    private static final Key JOB = Key.of("job");
    private static final Key TURN = Key.of("turn");

    /**
     * The job's state. The components are the stored fields, in order.
     *
     * @param hasRun whether a slice has run, and so fixed the source
     * @param resets tells a slice that the job was reset under it
     * @param source the index that parents come from, or the empty string for a list
     */
    record Job(boolean adopted, boolean hasRun, boolean complete, long resets, String source) {
        static final Job NEW = new Job(false, false, false, 0, "");

        Backfill.State state() {
            if (complete) {
                return Backfill.State.COMPLETE;
            }
            return adopted || hasRun ? Backfill.State.RUNNING : Backfill.State.NOT_STARTED;
        }
    }

    /**
     * Whose turn is next, so that parents which never finish cannot starve the rest through restarts either. The
     * components are the stored fields, in order.
     *
     * @param frontier the last parent handed out past the one that holds the watermark
     * @param lastLate the last late parent handed out
     * @param stuckSlices how many slices in a row got no further than the parent that holds the watermark
     */
    record Turn(Optional<Key> frontier, Optional<Key> lastLate, boolean lateGoesFirst, long stuckSlices) {
        static final Turn FIRST = new Turn(Optional.empty(), Optional.empty(), true, 0);
    }

    static BackfillRecords of(String name) {
        return new BackfillRecords(
                name,
                StoredName.BACKFILL.of(name),
                StoredName.BACKFILL_CHECKED.of(name),
                StoredName.BACKFILL_FINISHED.of(name),
                StoredName.BACKFILL_OWED.of(name),
                StoredName.BACKFILL_POSITIONS.of(name));
    }

    void create(Transaction tx) {
        tx.index(main, Column.text("record"));
    }

    /** Creates the indexes that are keyed by parent, or checks that they are for keys of these types. */
    void createForParents(Transaction tx, List<Column.Type> types) {
        if (types.isEmpty()) {
            return;
        }
        if (knowsParents(tx) && !Rows.types(tx.index(finished)).equals(types)) {
            throw new IllegalArgumentException("Backfill '" + name + "' has parents of the types "
                    + Rows.types(tx.index(finished)) + ", not " + types);
        }
        Column[] columns = IntStream.range(0, types.size())
                .mapToObj(i -> new Column("part" + i, types.get(i)))
                .toArray(Column[]::new);
        keyedByParent().forEach(index -> tx.index(index, columns));
    }

    boolean knowsParents(Transaction tx) {
        return tx.indexNames().contains(finished);
    }

    private List<String> keyedByParent() {
        return List.of(finished, late, positions);
    }

    Job job(Function<String, ? extends IndexReader> indexes) {
        return indexes.apply(main)
                .get(JOB)
                .map(StoredValue::reader)
                .map(in -> new Job(in.flag(), in.flag(), in.flag(), in.number(), new String(in.bytes(), UTF_8)))
                .orElse(Job.NEW);
    }

    void putJob(Transaction tx, Job job) {
        StoredValue.Writer out = StoredValue.writer()
                .flag(job.adopted())
                .flag(job.hasRun())
                .flag(job.complete())
                .number(job.resets())
                .bytes(job.source().getBytes(UTF_8));
        tx.index(main).put(JOB, out.toBytes());
    }

    Turn turn(Function<String, ? extends IndexReader> indexes) {
        return indexes.apply(main)
                .get(TURN)
                .map(StoredValue::reader)
                .map(in -> new Turn(in.optionalKey(), in.optionalKey(), in.flag(), in.number()))
                .orElse(Turn.FIRST);
    }

    void putTurn(Transaction tx, Turn turn) {
        StoredValue.Writer out = StoredValue.writer()
                .optionalKey(turn.frontier())
                .optionalKey(turn.lastLate())
                .flag(turn.lateGoesFirst())
                .number(turn.stuckSlices());
        tx.index(main).put(TURN, out.toBytes());
    }

    long checkedId(Transaction tx) {
        return tx.watermark(checked).doneThrough().map(key -> key.getLong(0)).orElse(0L);
    }

    void advanceCheckedId(Transaction tx, long id) {
        tx.watermark(checked).advance(Key.of(id));
    }

    /** Lists a parent in the finished or the late index. */
    void list(Transaction tx, String index, Key parent) {
        tx.index(index).putIfAbsent(parent, StoredValue.writer().toBytes());
    }

    Optional<Key> position(Function<String, ? extends IndexReader> indexes, Key parent) {
        Optional<Row> row = indexes.apply(positions).get(parent);
        return row.map(found -> StoredValue.reader(found).key());
    }

    void putPosition(Transaction tx, Key parent, Key position) {
        tx.index(positions).put(parent, StoredValue.writer().key(position).toBytes());
    }

    /** Drops what is kept for parents in a range that the watermark has passed. Most passes have nothing to drop. */
    void dropPassed(Transaction tx, Range passed) {
        for (String index : List.of(finished, positions)) {
            if (tx.index(index).count(passed) > 0) {
                tx.index(index).deleteRange(passed);
            }
        }
    }

    /** Leaves only the job's record and its watermarks. */
    void dropParents(Transaction tx) {
        keyedByParent().forEach(tx::dropIndex);
        tx.index(main).delete(TURN);
    }
}
