package dev.tidemark.work.backfill;

import dev.tidemark.Column;
import dev.tidemark.IndexReader;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.RowWatch;
import dev.tidemark.Store;
import dev.tidemark.StoreReader;
import dev.tidemark.Transaction;
import dev.tidemark.work.shared.Rows;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Parents that are the rows of an index. */
public record ParentIndex(BackfillRecords records, String name, List<Column.Type> types) implements ParentSource {
    @Override
    public boolean isAsBegun(StoreReader view) {
        return !Rows.any(view.index(name), unchecked(view));
    }

    /** Notes many late rows as one range, which takes the same room however many they are. */
    @Override
    public void begin(Transaction tx) {
        Optional<Key> frontier = records.frontier(tx);
        if (frontier.isPresent()
                && records.backlog.range(tx).isEmpty()
                && tx.index(name).count(unchecked(tx).through(frontier.get())) > ParentBacklog.FEW) {
            long lastId = tx.index(name).lastId();
            records.backlog.put(tx, frontier.get(), checkedId(tx), lastId);
            tx.watermark(records.checked).advance(Key.of(lastId));
        }
    }

    private long checkedId(StoreReader view) {
        return view.doneThrough(records.checked).map(id -> id.getLong(0)).orElse(0L);
    }

    /** The rows that have not been searched for late parents. */
    public Range unchecked(StoreReader view) {
        return Range.all().idAbove(checkedId(view));
    }

    @Override
    public Optional<Key> firstPast(StoreReader view, Optional<Key> bound) {
        return Rows.first(view.index(name), ParentKeys.past(bound)).map(Row::key);
    }

    @Override
    public boolean covers(Key parent) {
        return true;
    }

    @Override
    public boolean readMore() {
        return false;
    }

    /** This runs before a parent is recorded as done, so one whose handler rewrote its row does not look late. */
    @Override
    public void findLate(Transaction tx) {
        IndexReader index = tx.index(name);
        Range written = unchecked(tx);
        if (Rows.any(index, written)) {
            records.frontier(tx)
                    .ifPresent(frontier ->
                            index.stream(written.through(frontier)).forEach(row -> addLate(tx, row.key(), row.id())));
            tx.watermark(records.checked).advance(Key.of(index.lastId()));
        }
    }

    @Override
    public void listBacklog(Transaction tx, int most) {
        records.backlog.range(tx).filter(range -> most > 0).ifPresent(range -> {
            List<Key> late = new ArrayList<>();
            tx.index(name).stream(range).limit(most).forEach(row -> {
                addLate(tx, row.key(), row.id());
                late.add(row.key());
            });
            if (late.size() < most) {
                records.backlog.clear(tx);
            } else {
                records.backlog.listedThrough(tx, late.get(most - 1));
            }
        });
    }

    private void addLate(Transaction tx, Key parent, long rowId) {
        if (records.finished
                .value(tx, parent)
                .filter(done -> done.getLong(0) != rowId)
                .isPresent()) {
            records.finished.remove(tx, parent);
        }
        records.addLate(tx, parent);
    }

    /** An owed parent can have its turn before the backlog lists it, which must not then owe the same row again. */
    @Override
    public void noteDone(Transaction tx, Key parent) {
        records.backlog
                .range(tx)
                .flatMap(backlog -> Rows.first(tx.index(name), backlog.prefix(parent)))
                .ifPresent(row -> records.finished.put(tx, parent, Optional.of(Key.of(row.id()))));
    }

    @Override
    public Optional<RowWatch> watch(Store store, Key parent) {
        return Optional.of(store.watch(name, parent));
    }

    @Override
    public boolean mayEnd(StoreReader view) {
        return records.backlog.range(view).isEmpty();
    }

    /** Deleting its row cancels a parent, unless that is half done. */
    @Override
    public boolean isCancelled(StoreReader view, Key parent) {
        return view.index(name).count(Range.all().prefix(parent)) == 0 && !records.positions.contains(view, parent);
    }
}
