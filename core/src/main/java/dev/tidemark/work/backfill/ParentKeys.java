package dev.tidemark.work.backfill;

import dev.tidemark.Column;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.work.shared.Rows;
import java.util.Collections;
import java.util.List;
import java.util.NavigableSet;
import java.util.Optional;

/** The order of parents' keys, where a bound that is absent lies before them all. */
public final class ParentKeys {
    private ParentKeys() {}

    public static boolean isThrough(Key key, Optional<Key> bound) {
        return bound.isPresent() && key.compareTo(bound.get()) <= 0;
    }

    static Optional<Key> later(Optional<Key> one, Optional<Key> other) {
        return one.filter(key -> !isThrough(key, other)).or(() -> other);
    }

    public static Range past(Optional<Key> bound) {
        return bound.map(Range.all()::after).orElse(Range.all());
    }

    static Optional<Key> firstPast(NavigableSet<Key> keys, Optional<Key> bound) {
        return bound.isPresent()
                ? Optional.ofNullable(keys.higher(bound.get()))
                : keys.stream().findFirst();
    }

    /** How many of the sorted, distinct keys are at or below the bound. */
    static int countThrough(List<Key> sorted, Optional<Key> bound) {
        return bound.map(key -> Math.abs(Collections.binarySearch(sorted, key) + 1))
                .orElse(0);
    }

    /** The types of the parts of the first key. An empty list has none. */
    public static List<Column.Type> types(List<Key> keys) {
        return keys.isEmpty() ? List.of() : Rows.types(keys.get(0));
    }

    public static void requireSameTypes(Key one, Key other) {
        if (!Rows.types(one).equals(Rows.types(other))) {
            throw new IllegalArgumentException("Parents must have parts of the same types, but " + one + " has "
                    + Rows.types(one) + " and " + other + " has " + Rows.types(other));
        }
    }
}
