package dev.tidemark.work.drain;

import dev.tidemark.IndexReader;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.Transaction;
import dev.tidemark.work.shared.Rows;
import dev.tidemark.work.shared.StoredValue;
import dev.tidemark.work.shared.WorkflowCommitter;
import java.util.Collections;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;

/**
 * Keeps a row that kills the process from starving the rest of its page, and all that follows.
 *
 * <p>A tick stores a note of its page before the first handler starts, and removes it with the outcomes. So a note that
 * is there at opening marks a page that the process did not survive. Its rows are <em>suspects</em>, which are handled
 * one at a time, with the position moved past each beforehand.
 *
 * <pre>
 * (3, the page's range)  ->  key: the lowest row; key: the highest
 * </pre>
 */
final class PageNotes {
    private static final int MAX_SURVIVORS = 10_000;

    private final String index;
    private final List<Note> suspects = new CopyOnWriteArrayList<>();
    /** The ids of rows that were kept without harm. They need no note, so polling a few of them writes nothing. */
    private final Set<Long> survivors = new LinkedHashSet<>();

    record Note(Key lowest, Key highest) {
        static Note of(Batch batch) {
            List<Key> ends = List.of(batch.rows().get(0).key(), batch.last().key());
            return new Note(Collections.min(ends), Collections.max(ends));
        }

        private Range range() {
            return Range.all().from(lowest).through(highest);
        }

        private boolean covers(Row row) {
            return lowest.compareTo(row.key()) <= 0 && row.key().compareTo(highest) <= 0;
        }

        private boolean holdsRowsOf(IndexReader drained, Range range) {
            return Rows.fits(lowest, drained)
                    && drained.count(range.from(lowest).through(highest)) > 0;
        }
    }

    PageNotes(WorkflowCommitter committer, DrainRecords records) {
        index = records.name();
        IndexReader drained = committer.store().index(records.drainedIndex());
        for (Row row : committer.store().index(index).stream(DrainRecords.NOTES).toList()) {
            StoredValue.Reader in = StoredValue.reader(row);
            Note note = new Note(in.key(), in.key());
            if (note.holdsRowsOf(drained, Range.all())) {
                suspects.add(note);
            } else {
                committer.keepBooksIfRoom(tx -> remove(tx, note));
            }
        }
    }

    boolean hasSuspects() {
        return !suspects.isEmpty();
    }

    boolean isSuspect(Row row) {
        return suspects.stream().anyMatch(note -> note.covers(row));
    }

    /** Cuts a batch short, so that it is one suspect or has none. */
    Batch isolateSuspect(Batch batch) {
        for (int i = 0; hasSuspects() && i < batch.rows().size(); i++) {
            if (isSuspect(batch.rows().get(i))) {
                return batch.first(Math.max(1, i));
            }
        }
        return batch;
    }

    /** The suspect pages whose last row in the range this is. */
    List<Note> endingAt(IndexReader drained, Range range, Row row) {
        return suspects.stream()
                .filter(note -> note.covers(row) && !note.holdsRowsOf(drained, Rows.past(range, row.key())))
                .toList();
    }

    /** Another thread can have moved the position past a page that was never finished. */
    boolean anySuspectIn(IndexReader drained, Range range, List<Note> except) {
        return suspects.stream().anyMatch(note -> !except.contains(note) && note.holdsRowsOf(drained, range));
    }

    void forget(List<Note> notes) {
        suspects.removeAll(notes);
    }

    void add(Transaction tx, Note note) {
        tx.index(index)
                .put(
                        DrainRecords.noteKey(note.range()),
                        StoredValue.writer()
                                .key(note.lowest())
                                .key(note.highest())
                                .toBytes());
    }

    void remove(Transaction tx, Note note) {
        tx.index(index).delete(DrainRecords.noteKey(note.range()));
    }

    synchronized boolean allSurvived(List<Row> rows) {
        return rows.stream().allMatch(row -> survivors.contains(row.id()));
    }

    synchronized void survived(Row row) {
        survivors.add(row.id());
        if (survivors.size() > MAX_SURVIVORS) {
            survivors.remove(survivors.iterator().next());
        }
    }
}
