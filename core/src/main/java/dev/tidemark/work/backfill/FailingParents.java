package dev.tidemark.work.backfill;

import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.work.FailedAttempts;
import dev.tidemark.work.backfill.BackfillView.Writing;
import dev.tidemark.work.shared.Rows;
import dev.tidemark.work.shared.StoredValue;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The failures of a backfill's owed parents, in an index that the first creates. They are only for people to look at.
 *
 * <pre>
 * (parent)  ->  the FailedAttempts
 * </pre>
 */
public record FailingParents(String name) {
    public Optional<FailedAttempts> of(BackfillView view, Key parent) {
        return view.hasIndex(name)
                ? view.index(name).get(parent).map(StoredValue::reader).map(FailedAttempts::read)
                : Optional.empty();
    }

    public Stream<Key> parents(BackfillView view) {
        return view.hasIndex(name) ? view.index(name).stream(Range.all()).map(Row::key) : Stream.empty();
    }

    public long count(BackfillView view) {
        return view.hasIndex(name) ? view.index(name).count(Range.all()) : 0;
    }

    public void add(Writing view, Key parent, FailedAttempts failure) {
        FailedAttempts all = failure.after(of(view, parent));
        view.tx()
                .index(name, ParentKeys.columns(Rows.types(parent)))
                .put(parent, all.writeTo(StoredValue.writer()).toBytes());
    }

    public void remove(Writing view, Key parent) {
        if (view.hasIndex(name)) {
            view.tx().index(name).delete(parent);
        }
    }
}
