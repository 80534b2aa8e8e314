package dev.tidemark.map;

import static java.util.Objects.requireNonNull;

import dev.tidemark.Row;
import java.util.AbstractCollection;
import java.util.Collection;
import java.util.Iterator;
import java.util.Spliterator;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** What a map's keys, values and entries share: one element for each row, and bulk removals as one change. */
abstract class RowCollection<K, V, E> extends AbstractCollection<E> {
    final Entries<K, V> entries;
    final IndexMap<K, V> map;

    RowCollection(Entries<K, V> entries) {
        this.entries = entries;
        this.map = new IndexMap<>(entries);
    }

    abstract E elementOf(Row row);

    @Override
    public final int size() {
        return map.size();
    }

    @Override
    public final void clear() {
        entries.clear();
    }

    @Override
    public final Iterator<E> iterator() {
        Iterator<Row> rows = entries.rows().iterator();
        return new Iterator<>() {
            private @Nullable Row last;

            @Override
            public boolean hasNext() {
                return rows.hasNext();
            }

            @Override
            public E next() {
                last = rows.next();
                return elementOf(last);
            }

            @Override
            public void remove() {
                if (last == null) {
                    throw new IllegalStateException("remove() must follow next(), once");
                }
                entries.delete(last);
                last = null;
            }
        };
    }

    /** It promises no size, since a writer may change that half way. */
    @Override
    public final Spliterator<E> spliterator() {
        return entries.rows().map(this::elementOf).spliterator();
    }

    @Override
    public final boolean removeIf(Predicate<? super E> filter) {
        requireNonNull(filter, "filter");
        return entries.compute(inside -> {
            boolean hasRemoved = false;
            for (Iterator<Row> rows = inside.rows().iterator(); rows.hasNext(); ) {
                Row row = rows.next();
                if (filter.test(elementOf(row))) {
                    inside.delete(row);
                    hasRemoved = true;
                }
            }
            return hasRemoved;
        });
    }

    @Override
    public boolean removeAll(Collection<?> doomed) {
        return removeIf(doomed::contains);
    }

    @Override
    public final boolean retainAll(Collection<?> kept) {
        requireNonNull(kept, "kept");
        return removeIf(element -> !kept.contains(element));
    }
}
