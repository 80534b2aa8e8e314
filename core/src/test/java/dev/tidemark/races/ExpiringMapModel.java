package dev.tidemark.races;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.tidemark.map.ExpiringMap;
import dev.tidemark.map.KeyCodec;
import dev.tidemark.map.ValueCodec;
import dev.tidemark.races.World.Call;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * An expiring map as tables.md describes it. Its handlers are the function of {@code compute} and the body of a
 * transaction. While they run, time passes, readers see the map as it was, and a writer waits for their commit.
 */
final class ExpiringMapModel implements Model {
    private static final int KEYS = 6;

    private final World world;
    private final Map<Long, Entry> entries = new TreeMap<>();
    private final List<Runnable> afterCommit = new ArrayList<>();
    private ExpiringMap<Long, Long> map;

    private record Entry(long value, Instant expiry) {}

    /** A call on the map, and the same on the model. Both give its result. */
    private record Write(String name, Function<ExpiringMap<Long, Long>, Object> onMap, Supplier<Object> onModel) {}

    ExpiringMapModel(World world) {
        this.world = world;
        open();
    }

    private void open() {
        map = ExpiringMap.open(world.store, "map", KeyCodec.int64(), ValueCodec.int64(), world::now);
    }

    private Entry live(long key) {
        entries.values().removeIf(entry -> !entry.expiry().isAfter(world.now()));
        return entries.get(key);
    }

    private Long valueOf(long key) {
        Entry entry = live(key);
        return entry == null ? null : entry.value();
    }

    @Override
    public void step() {
        long key = world.below(KEYS);
        world.makeOneOf(
                new Call("write", () -> {
                    Write write = anyWrite(key);
                    check(write, write.onMap().apply(map));
                }),
                new Call("compute", () -> compute(key)),
                new Call("transaction", () -> transact(key)),
                new Call("open again", this::open));
        afterCommit.forEach(Runnable::run);
        afterCommit.clear();
        if (world.oneIn(3)) {
            world.passTime();
        }
    }

    private void check(Write write, Object result) {
        world.note(write.name(), "gave", result);
        assertEquals(write.onModel().get(), result, write.name());
    }

    private Write anyWrite(long key) {
        long value = world.nextNumber();
        Long seen = valueOf(key);
        Duration life = anyLife();
        String arguments = " " + key + " " + value + " " + life;
        return switch (world.below(world.has("clear") ? 8 : 7)) {
            case 0, 1 -> new Write("put" + arguments, on -> on.put(key, value, life), () -> set(key, value, life));
            case 2, 3 ->
                new Write(
                        "putIfAbsent" + arguments,
                        on -> on.putIfAbsent(key, value, life),
                        () -> live(key) == null ? set(key, value, life) : valueOf(key));
            case 4 ->
                new Write(
                        "renew" + arguments,
                        on -> on.renew(key, life),
                        () -> live(key) != null && set(key, valueOf(key), life) != null);
            case 5 -> new Write("remove " + key, on -> on.remove(key), () -> remove(key));
            case 6 -> {
                Long expected = seen == null ? value : seen;
                yield new Write(
                        "remove " + key + " if " + expected,
                        on -> on.remove(key, expected),
                        () -> expected.equals(valueOf(key)) && remove(key) != null);
            }
            default ->
                new Write(
                        "clear",
                        on -> {
                            on.clear();
                            return null;
                        },
                        () -> {
                            entries.clear();
                            return null;
                        });
        };
    }

    private Duration anyLife() {
        return Duration.ofSeconds(1 + world.below(20));
    }

    private Long set(long key, long value, Duration life) {
        Long old = valueOf(key);
        entries.put(key, new Entry(value, world.now().plus(life)));
        return old;
    }

    private Long remove(long key) {
        Long old = valueOf(key);
        entries.remove(key);
        return old;
    }

    private void compute(long key) {
        Entry old = live(key);
        Long result = world.oneIn(4) ? null : world.nextNumber();
        Duration life = anyLife();
        world.note("compute", key, result, life);
        Long returned = map.compute(
                key,
                (same, value) -> {
                    assertEquals(old == null ? null : old.value(), value, "The value that the function got");
                    // The manual leaves open whether a new entry's time starts before the function or after it.
                    if (old != null) {
                        world.passTime();
                    }
                    race(key);
                    return result;
                },
                life);
        assertEquals(result, returned, "The result of compute");
        if (result == null) {
            entries.remove(key);
        } else {
            entries.put(key, new Entry(result, old == null ? world.now().plus(life) : old.expiry()));
        }
    }

    private void transact(long key) {
        Write write = anyWrite(key);
        if (world.oneIn(2)) {
            check(write, world.store.compute(tx -> {
                Object result = write.onMap().apply(map.in(tx));
                race(key);
                return result;
            }));
        } else {
            world.note("rolled back:", write.name());
            assertThrows(
                    World.Planned.class,
                    () -> world.store.write(tx -> {
                        Object unused = write.onMap().apply(map.in(tx));
                        world.passTime();
                        race(key);
                        throw new World.Planned();
                    }));
        }
    }

    private void race(long key) {
        world.elsewhere(this::compare);
        Write write = anyWrite(world.oneIn(2) ? key : world.below(KEYS));
        Supplier<Object> result = world.behindThisCommit(() -> write.onMap().apply(map));
        afterCommit.add(() -> check(write, result.get()));
    }

    @Override
    public void compare() {
        List<Map.Entry<Long, Long>> expected = new ArrayList<>();
        for (long key = 0; key < KEYS; key++) {
            Entry entry = live(key);
            assertEquals(valueOf(key), map.get(key), "The value of " + key);
            assertEquals(entry == null ? null : entry.expiry(), map.expiresAt(key), "The expiry of " + key);
            if (entry != null) {
                expected.add(Map.entry(key, entry.value()));
            }
        }
        assertEquals(expected, map.entries().toList(), "The entries");
        assertEquals(expected.size(), map.count(), "The count");
    }

    @Override
    public void finish() {
        while (map.count() > 0) {
            world.passTime();
            compare();
        }
    }
}
