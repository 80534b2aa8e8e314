package dev.tidemark.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.Key;
import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;

/**
 * A key as plain objects, ordered as the promises say and without the store's encoding.
 *
 * @param sortable the values, with text as its UTF-8
 */
record Parts(List<Object> values, List<Object> sortable) implements Comparable<Parts> {
    Parts(List<Object> values) {
        this(
                values,
                values.stream()
                        .map(value -> value instanceof String text ? text.getBytes(UTF_8) : value)
                        .toList());
    }

    Key toKey() {
        return Key.of(values.toArray());
    }

    Parts prefix(int size) {
        return new Parts(values.subList(0, size), sortable.subList(0, size));
    }

    /** The key's length by the manual's table. */
    int encodedBytes() {
        int length = 0;
        for (Object part : sortable) {
            if (part instanceof byte[] bytes) {
                length += bytes.length + 1;
                for (byte octet : bytes) {
                    length += octet == 0 || octet == 1 ? 1 : 0;
                }
            } else {
                length += part instanceof Long ? 8 : part instanceof Instant ? 12 : 16;
            }
        }
        return length;
    }

    /** Compares on the parts that both have. */
    @Override
    public int compareTo(Parts other) {
        for (int i = 0; i < Math.min(sortable.size(), other.sortable.size()); i++) {
            int order = compare(sortable.get(i), other.sortable.get(i));
            if (order != 0) {
                return order;
            }
        }
        return 0;
    }

    private static int compare(Object a, Object b) {
        if (a instanceof Long number) {
            return number.compareTo((Long) b);
        } else if (a instanceof Instant instant) {
            return instant.compareTo((Instant) b);
        } else if (a instanceof UUID) {
            return a.toString().compareTo(b.toString());
        }
        return Arrays.compareUnsigned((byte[]) a, (byte[]) b);
    }
}
