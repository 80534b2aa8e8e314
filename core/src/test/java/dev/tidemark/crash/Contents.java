package dev.tidemark.crash;

import dev.tidemark.FencedException;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Snapshot;
import dev.tidemark.Store;
import dev.tidemark.model.Room;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CancellationException;
import java.util.stream.Collectors;

/** All that a store holds at one commit, in plain maps. {@code isGuarded} is about {@link Workload#GUARDED}. */
public record Contents(Map<String, Map<Key, Cell>> indexes, Map<String, Key> watermarks, boolean isGuarded) {
    public record Cell(long id, ByteBuffer value) {}

    public static Contents empty() {
        return new Contents(Map.of(), Map.of(), false);
    }

    /** Changes nothing, but needs a store that takes writes. */
    public static Contents of(Store store) {
        return of(store, isGuarded(store));
    }

    static Contents of(Store store, boolean isGuarded) {
        try (Snapshot snapshot = store.snapshot()) {
            return of(snapshot, isGuarded);
        }
    }

    static Contents of(Snapshot snapshot, boolean isGuarded) {
        Contents contents = empty().copy(isGuarded);
        for (String name : snapshot.indexNames()) {
            Map<Key, Cell> rows = new TreeMap<>();
            snapshot.index(name).stream(Range.all()).forEach(row -> {
                if (rows.put(row.key(), new Cell(row.id(), ByteBuffer.wrap(row.value()))) != null) {
                    throw new AssertionError(name + " has two rows at " + row.key());
                }
            });
            contents.indexes.put(name, rows);
        }
        for (String name : Workload.NAMES) {
            snapshot.doneThrough(name).ifPresent(key -> contents.watermarks.put(name, key));
        }
        return contents;
    }

    private static boolean isGuarded(Store store) {
        try {
            return store.compute(tx -> {
                tx.watermark(Workload.GUARDED).advance(Key.of(Long.MAX_VALUE));
                throw new CancellationException();
            });
        } catch (FencedException fenced) {
            return true;
        } catch (CancellationException rolledBack) {
            return false;
        }
    }

    /** A copy that can be changed. */
    Contents copy(boolean guarded) {
        Map<String, Map<Key, Cell>> copied = new TreeMap<>();
        indexes.forEach((name, rows) -> copied.put(name, new TreeMap<>((TreeMap<Key, Cell>) rows)));
        return new Contents(copied, new TreeMap<>(watermarks), guarded);
    }

    long rows() {
        return indexes.values().stream().mapToLong(Map::size).sum();
    }

    /** The most that a store should use for these rows. */
    long roomBytes() {
        return indexes.values().stream()
                .flatMap(rows -> rows.entrySet().stream())
                .mapToLong(row -> Room.bytesFor(
                        row.getKey().encodedLength(), row.getValue().value.capacity()))
                .sum();
    }

    @Override
    public String toString() {
        String sizes = indexes.entrySet().stream()
                .map(index -> index.getKey() + ": " + index.getValue().size() + " rows #"
                        + Integer.toHexString(index.getValue().hashCode()))
                .collect(Collectors.joining(", "));
        return List.of(sizes, watermarks, isGuarded ? "guarded" : "unguarded").toString();
    }
}
