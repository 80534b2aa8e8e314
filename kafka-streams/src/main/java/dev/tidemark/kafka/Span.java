package dev.tidemark.kafka;

import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a {@link ByteTable} from one group and key up to, but without, another.
 *
 * @param from null for the start of the first group
 * @param before null for the end of the last group
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared or hashed.
record Span(long firstGroup, byte @Nullable [] from, long lastGroup, byte @Nullable [] before, boolean isReversed) {
    static Span within(long group, byte @Nullable [] from, byte @Nullable [] before, boolean isReversed) {
        return new Span(group, from, group, before, isReversed);
    }

    static Span ofGroups(long first, long last, boolean isReversed) {
        return new Span(first, null, last, null, isReversed);
    }

    /** What is left once the rows through {@code last} have been read. */
    Span past(Entry last) {
        return isReversed
                ? new Span(firstGroup, from, last.group(), last.key(), true)
                : new Span(last.group(), justAfter(last.key()), lastGroup, before, false);
    }

    static byte[] justAfter(byte[] key) {
        return Arrays.copyOf(key, key.length + 1);
    }

    /** The lowest key above all that start with {@code prefix}, if there is one. */
    static byte @Nullable [] afterPrefix(byte[] prefix) {
        for (int last = prefix.length - 1; last >= 0; last--) {
            if (prefix[last] != -1) {
                byte[] after = Arrays.copyOf(prefix, last + 1);
                after[last]++;
                return after;
            }
        }
        return null;
    }
}
