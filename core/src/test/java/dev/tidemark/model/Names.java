package dev.tidemark.model;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tidemark.Column;
import dev.tidemark.FencedException;
import dev.tidemark.Key;
import dev.tidemark.Store;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.Stream;

/** The rest of a store's catalog beside its model: empty indexes, watermarks and an owner, all of the largest sizes. */
final class Names {
    private final Random random;
    private final List<String> names;
    private final String owner;
    private final String guarded;
    private final Map<String, List<Column>> indexes = new HashMap<>();
    private final Map<String, Key> watermarks = new HashMap<>();
    private long epoch;
    private boolean isGuarded;

    Names(Random random) {
        this.random = random;
        names = Stream.of("x", "y", "z")
                .map(end -> Edges.legalName(random, end))
                .toList();
        owner = Edges.legalName(random, "o");
        guarded = Edges.legalName(random, "g");
    }

    void change(Store store) {
        String name = names.get(random.nextInt(names.size()));
        switch (random.nextInt(3)) {
            case 0 -> createOrDrop(store, name);
            case 1 -> moveWatermark(store, name);
            default -> acquire(store);
        }
    }

    private void createOrDrop(Store store, String name) {
        if (indexes.remove(name) != null) {
            assertTrue(store.dropIndex(name));
        } else {
            Column[] columns = new Shape(random).columns;
            store.index(name, columns);
            indexes.put(name, List.of(columns));
        }
    }

    private void moveWatermark(Store store, String name) {
        if (random.nextInt(5) == 0) {
            store.watermark(name).reset();
            watermarks.remove(name);
        } else {
            long number = watermarks.getOrDefault(name, Key.of(0)).getLong(0) + 1;
            Key key = Key.of(number, "w".repeat(Edges.upTo(random, Edges.KEY_BYTES) - Long.BYTES - 1));
            store.watermark(name).advance(key);
            watermarks.put(name, key);
        }
    }

    private void acquire(Store store) {
        long next = store.acquire(owner, guarded).epoch();
        assertTrue(next > epoch, "epochs rise");
        epoch = next;
        isGuarded = true;
    }

    void check(Store store, String otherIndex) {
        Set<String> expected = new HashSet<>(indexes.keySet());
        expected.add(otherIndex);
        assertEquals(expected, Set.copyOf(store.indexNames()));
        indexes.forEach(
                (name, columns) -> assertEquals(columns, store.index(name).columns()));
        assertEquals(watermarks.keySet(), Set.copyOf(store.watermarkNames()));
        watermarks.forEach((name, key) ->
                assertEquals(Optional.of(key), store.watermark(name).doneThrough()));
        if (isGuarded) {
            assertThrows(FencedException.class, () -> store.watermark(guarded).advance(Key.of(1)));
        }
    }

    void dropAll(Store store) {
        indexes.keySet().forEach(store::dropIndex);
        watermarks.keySet().forEach(name -> store.watermark(name).reset());
    }
}
