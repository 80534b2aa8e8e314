package dev.tidemark.work.backfill;

import static java.util.Comparator.naturalOrder;

import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.work.backfill.BackfillView.Writing;
import dev.tidemark.work.shared.Rows;
import dev.tidemark.work.shared.StoredValue;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * A set of parents, each with an optional key. They are the rows of an index. Release 0.2.0 put some into {@link
 * ParentSlots} of the same name while the disk was full, and those are read there until they are rewritten or removed.
 */
public record ParentTable(String name, ParentSlots slots) {
    private static final byte[] NO_FIELDS = StoredValue.writer().toBytes();

    public ParentTable(String name) {
        this(name, new ParentSlots(name));
    }

    public boolean contains(BackfillView view, Key parent) {
        return view.index(name).get(parent).isPresent() || slots.parents(view).contains(parent);
    }

    public Optional<Key> value(BackfillView view, Key parent) {
        int slot = slots.parents(view).indexOf(parent);
        if (slot >= 0) {
            return slots.value(view, slot);
        }
        return view.index(name)
                .get(parent)
                .filter(row -> row.value().length > NO_FIELDS.length)
                .map(row -> StoredValue.reader(row).key());
    }

    Optional<Key> firstPast(BackfillView view, Optional<Key> bound, Predicate<Key> wanted) {
        Optional<Key> row = Rows.firstKey(view.index(name), ParentKeys.past(bound), wanted);
        return Stream.concat(
                        row.stream(),
                        slots.parents(view).stream()
                                .filter(parent -> !ParentKeys.isThrough(parent, bound) && wanted.test(parent)))
                .min(naturalOrder());
    }

    /** In key order, but for those in slots, which come first. */
    public Stream<Key> parents(BackfillView view) {
        return Stream.concat(
                slots.parents(view).stream(),
                view.index(name).stream(Range.all()).map(Row::key));
    }

    public void add(Writing view, Key parent) {
        if (!contains(view, parent)) {
            put(view, parent, Optional.empty());
        }
    }

    public void put(Writing view, Key parent, Optional<Key> value) {
        slots.remove(view, parent);
        byte[] fields =
                value.map(key -> StoredValue.writer().key(key).toBytes()).orElse(NO_FIELDS);
        view.tx().index(name).put(parent, fields);
    }

    public boolean remove(Writing view, Key parent) {
        return view.tx().index(name).delete(parent) || slots.remove(view, parent);
    }

    public void drop(Writing view) {
        view.tx().dropIndex(name);
        slots.clear(view);
    }
}
