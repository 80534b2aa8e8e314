package dev.tidemark.kafka;

import java.util.Arrays;
import java.util.Comparator;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Rows that are read as they are asked for. A stream would not do: its iterator reads all of a flattened part at once. */
interface Source {
    Source NONE = () -> null;

    /** The next row, or null from the end on. */
    @Nullable
    Entry next();

    /** Leaves out the rows for which {@code mapping} gives null. */
    default Source map(Function<Entry, @Nullable Entry> mapping) {
        return () -> {
            for (Entry entry = next(); entry != null; entry = next()) {
                Entry mapped = mapping.apply(entry);
                if (mapped != null) {
                    return mapped;
                }
            }
            return null;
        };
    }

    default Source filter(Predicate<Entry> test) {
        return map(entry -> test.test(entry) ? entry : null);
    }

    /** One part for each number from {@code first} through {@code last}. */
    static Source concat(long first, long last, boolean isReversed, LongFunction<Source> parts) {
        return new Source() {
            private long started;
            private Source part = NONE;

            @Override
            public @Nullable Entry next() {
                Entry entry = part.next();
                while (entry == null && started <= last - first) {
                    part = parts.apply(isReversed ? last - started : first + started);
                    started++;
                    entry = part.next();
                }
                return entry;
            }
        };
    }

    /** Merges runs that are each in the order of their keys. */
    static Source merge(List<Source> runs, boolean isReversed) {
        record Head(Entry entry, Source rest) {}
        Comparator<Head> byKey = Comparator.comparing(head -> head.entry().key(), Arrays::compareUnsigned);
        PriorityQueue<Head> heads = new PriorityQueue<>(isReversed ? byKey.reversed() : byKey);
        for (Source run : runs) {
            Entry first = run.next();
            if (first != null) {
                heads.add(new Head(first, run));
            }
        }
        return () -> {
            Head head = heads.poll();
            if (head == null) {
                return null;
            }
            Entry following = head.rest().next();
            if (following != null) {
                heads.add(new Head(following, head.rest()));
            }
            return head.entry();
        };
    }
}
