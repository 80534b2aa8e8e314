package dev.tidemark.work.backfill;

import dev.tidemark.Column;
import dev.tidemark.IndexReader;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.RowWatch;
import dev.tidemark.Store;
import dev.tidemark.work.backfill.BackfillView.Writing;
import dev.tidemark.work.shared.Rows;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** Parents that are the rows of an index. */
public record ParentIndex(BackfillRecords records, String name, List<Column.Type> types) implements ParentSource {
    @Override
    public boolean isAsBegun(BackfillView view) {
        return !Rows.any(view.index(name), unchecked(view));
    }

    /** Notes many late rows as one range, which takes the same room however many they are. */
    @Override
    public void begin(Writing view) {
        Optional<Key> frontier = records.frontier(view);
        if (frontier.isPresent()
                && records.backlog.range(view).isEmpty()
                && view.index(name).count(unchecked(view).through(frontier.get())) > ParentBacklog.FEW) {
            long lastId = view.index(name).lastId();
            records.backlog.put(view, frontier.get(), checkedId(view), lastId);
            view.tx().watermark(records.checked).advance(Key.of(lastId));
        }
    }

    private long checkedId(BackfillView view) {
        return view.watermark(records.checked).map(id -> id.getLong(0)).orElse(0L);
    }

    /** The rows that have not been searched for late parents. */
    public Range unchecked(BackfillView view) {
        return Range.all().idAbove(checkedId(view));
    }

    @Override
    public Optional<Key> firstPast(BackfillView view, Optional<Key> bound) {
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
    public void findLate(Writing view) {
        IndexReader index = view.index(name);
        Range written = unchecked(view);
        if (Rows.any(index, written)) {
            records.frontier(view)
                    .ifPresent(frontier ->
                            index.stream(written.through(frontier)).forEach(row -> addLate(view, row.key(), row.id())));
            view.tx().watermark(records.checked).advance(Key.of(index.lastId()));
        }
    }

    @Override
    public void listBacklog(Writing view, int most) {
        records.backlog.range(view).filter(range -> most > 0).ifPresent(range -> {
            List<Key> late = new ArrayList<>();
            view.index(name).stream(range).limit(most).forEach(row -> {
                addLate(view, row.key(), row.id());
                late.add(row.key());
            });
            if (late.size() < most) {
                records.backlog.clear(view);
            } else {
                records.backlog.listedThrough(view, late.get(most - 1));
            }
        });
    }

    private void addLate(Writing view, Key parent, long rowId) {
        if (records.finished
                .value(view, parent)
                .filter(done -> done.getLong(0) != rowId)
                .isPresent()) {
            records.finished.remove(view, parent);
        }
        records.addLate(view, parent);
    }

    /** An owed parent can have its turn before the backlog lists it, which must not then owe the same row again. */
    @Override
    public void noteDone(Writing view, Key parent) {
        records.backlog
                .range(view)
                .flatMap(backlog -> Rows.first(view.index(name), backlog.prefix(parent)))
                .ifPresent(row -> records.finished.put(view, parent, Optional.of(Key.of(row.id()))));
    }

    @Override
    public Optional<RowWatch> watch(Store store, Key parent) {
        return Optional.of(store.watch(name, parent));
    }

    @Override
    public boolean mayEnd(BackfillView view) {
        return records.backlog.range(view).isEmpty();
    }

    /** Deleting its row cancels a parent, unless that is half done. */
    @Override
    public boolean isCancelled(BackfillView view, Key parent) {
        return view.index(name).count(Range.all().prefix(parent)) == 0 && !records.positions.contains(view, parent);
    }
}
