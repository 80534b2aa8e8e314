package dev.tidemark.linear;

import java.util.HashMap;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;

/** A sequential model: named numbers, which start at 0, and named tables of numbers, which start empty. */
record State(Map<String, Long> numbers, Map<String, NavigableMap<Long, Long>> tables) {
    State() {
        this(new HashMap<>(), new HashMap<>());
    }

    long get(String name) {
        return numbers.getOrDefault(name, 0L);
    }

    void set(String name, long value) {
        numbers.put(name, value);
    }

    /** Sets a number, and returns whether it rose. */
    boolean raise(String name, long value) {
        boolean rises = value > get(name);
        set(name, value);
        return rises;
    }

    NavigableMap<Long, Long> table(String name) {
        return tables.computeIfAbsent(name, missing -> new TreeMap<>());
    }

    State copy() {
        State copy = new State(new HashMap<>(numbers), new HashMap<>());
        tables.forEach((name, table) -> {
            if (!table.isEmpty()) {
                copy.tables.put(name, new TreeMap<>(table));
            }
        });
        return copy;
    }
}
