package dev.tidemark.internal.catalog;

import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.ToIntFunction;
import org.jspecify.annotations.Nullable;

/** An immutable map from names, as an AVL tree, so that a commit copies a few nodes however many names there are. */
public final class NameMap<V> {
    private record Entry<V>(
            String name,
            V value,
            @Nullable Entry<V> left,
            @Nullable Entry<V> right,
            int height) {
        Entry<V> with(@Nullable Entry<V> newLeft, @Nullable Entry<V> newRight) {
            return new Entry<>(name, value, newLeft, newRight, 1 + Math.max(heightOf(newLeft), heightOf(newRight)));
        }
    }

    private final @Nullable Entry<V> root;
    private final ToIntFunction<V> valueBytes;
    private final long storedBytes;

    /** {@code valueBytes} gives the most that a value takes in a manifest. */
    NameMap(ToIntFunction<V> valueBytes) {
        this(null, valueBytes, 0);
    }

    private NameMap(@Nullable Entry<V> root, ToIntFunction<V> valueBytes, long storedBytes) {
        this.root = root;
        this.valueBytes = valueBytes;
        this.storedBytes = storedBytes;
    }

    /** The most that the entries take in a manifest. */
    long storedBytes() {
        return storedBytes;
    }

    private long storedBytes(String name, @Nullable V value) {
        return value == null ? 0 : 1L + FieldWriter.maxNameBytes(name) + valueBytes.applyAsInt(value);
    }

    public @Nullable V get(String name) {
        Entry<V> entry = root;
        while (entry != null && !name.equals(entry.name)) {
            entry = name.compareTo(entry.name) < 0 ? entry.left : entry.right;
        }
        return entry == null ? null : entry.value;
    }

    /** Sorted. */
    public List<String> names() {
        List<String> names = new ArrayList<>();
        forEach((name, value) -> names.add(name));
        return List.copyOf(names);
    }

    public void forEach(BiConsumer<String, V> action) {
        visit(root, action);
    }

    NameMap<V> with(String name, V value) {
        long growth = storedBytes(name, value) - storedBytes(name, get(name));
        return new NameMap<>(insert(root, name, value), valueBytes, storedBytes + growth);
    }

    NameMap<V> without(String name) {
        return new NameMap<>(remove(root, name), valueBytes, storedBytes - storedBytes(name, get(name)));
    }

    private static <V> void visit(@Nullable Entry<V> entry, BiConsumer<String, V> action) {
        if (entry != null) {
            visit(entry.left, action);
            action.accept(entry.name, entry.value);
            visit(entry.right, action);
        }
    }

    private static <V> Entry<V> insert(@Nullable Entry<V> entry, String name, V value) {
        if (entry == null) {
            return new Entry<>(name, value, null, null, 1);
        }
        int order = name.compareTo(entry.name);
        if (order == 0) {
            return new Entry<>(name, value, entry.left, entry.right, entry.height);
        }
        return order < 0
                ? balance(entry, insert(entry.left, name, value), entry.right)
                : balance(entry, entry.left, insert(entry.right, name, value));
    }

    private static <V> @Nullable Entry<V> remove(@Nullable Entry<V> entry, String name) {
        if (entry == null) {
            return null;
        }
        int order = name.compareTo(entry.name);
        if (order != 0) {
            return order < 0
                    ? balance(entry, remove(entry.left, name), entry.right)
                    : balance(entry, entry.left, remove(entry.right, name));
        }
        Entry<V> successor = entry.right;
        if (successor == null) {
            return entry.left;
        }
        while (successor.left != null) {
            successor = successor.left;
        }
        return balance(successor, entry.left, remove(entry.right, successor.name));
    }

    private static <V> Entry<V> balance(Entry<V> top, @Nullable Entry<V> left, @Nullable Entry<V> right) {
        if (left != null && left.height > heightOf(right) + 1) {
            Entry<V> inner = left.right;
            return inner != null && inner.height > heightOf(left.left)
                    ? inner.with(left.with(left.left, inner.left), top.with(inner.right, right))
                    : left.with(left.left, top.with(inner, right));
        }
        if (right != null && right.height > heightOf(left) + 1) {
            Entry<V> inner = right.left;
            return inner != null && inner.height > heightOf(right.right)
                    ? inner.with(top.with(left, inner.left), right.with(inner.right, right.right))
                    : right.with(top.with(left, inner), right.right);
        }
        return top.with(left, right);
    }

    private static int heightOf(@Nullable Entry<?> entry) {
        return entry == null ? 0 : entry.height;
    }
}
