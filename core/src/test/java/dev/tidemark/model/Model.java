package dev.tidemark.model;

import dev.tidemark.Key;
import dev.tidemark.Range;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.TreeMap;
import java.util.function.Predicate;

/** What an index should hold: a plain sorted map. */
final class Model {
    @SuppressWarnings("ArrayRecordComponent")
    record Entry(Parts parts, Key key, long id, byte[] value) {}

    /** A range, and the same selection as a plain condition. */
    record Selection(Range range, Predicate<Entry> test) {
        Selection and(Range narrower, Predicate<Entry> condition) {
            return new Selection(narrower, test.and(condition));
        }
    }

    final TreeMap<Parts, Entry> rows = new TreeMap<>();

    Model copy() {
        Model copy = new Model();
        copy.rows.putAll(rows);
        return copy;
    }

    /** The most that a store should use for these rows. */
    long roomBytes() {
        return rows.values().stream()
                .mapToLong(entry -> Room.bytesFor(entry.key.encodedLength(), entry.value.length))
                .sum();
    }

    /** Up to {@code count} neighbouring keys in ascending order, from the front, the back or anywhere. */
    List<Parts> someRun(int count, Random random) {
        int length = Math.min(count, rows.size());
        int others = rows.size() - length;
        int first = Edges.pick(random, 0, others, random.nextInt(others + 1));
        return rows.keySet().stream().skip(first).limit(length).toList();
    }

    List<Entry> select(Selection selection) {
        List<Entry> selected = new ArrayList<>();
        for (Entry entry : (selection.range.isReversed() ? rows.descendingMap() : rows).values()) {
            if (selection.test.test(entry)) {
                selected.add(entry);
            }
        }
        return selected;
    }

    /** Usually a key that is there. */
    Parts someKey(Shape shape, Random random) {
        Parts key = shape.randomKey();
        if (rows.isEmpty() || random.nextInt(4) == 0) {
            return key;
        }
        Parts near = random.nextInt(20) == 0
                ? rows.keySet().stream()
                        .skip(random.nextInt(rows.size()))
                        .findFirst()
                        .orElseThrow()
                : rows.ceilingKey(key);
        return near == null ? rows.firstKey() : near;
    }

    Parts somePrefix(Shape shape, Random random) {
        Parts key = rows.isEmpty() || random.nextBoolean()
                ? someKey(shape, random)
                : new ArrayList<>(rows.keySet()).get(random.nextInt(rows.size()));
        return key.prefix(1 + random.nextInt(shape.columns.length));
    }

    /** The rows on one side of an id that some row has, in either direction. */
    Selection someIdSelection(Shape shape, Random random) {
        Selection keys = random.nextBoolean()
                ? someSelection(shape, random)
                : new Selection(random.nextBoolean() ? Range.all() : Range.all().reversed(), entry -> true);
        long[] ids = rows.values().stream().mapToLong(Entry::id).sorted().toArray();
        // The oldest and the newest few are where a subtree's bounds change.
        int few = random.nextInt(Math.min(ids.length, 8) + 1);
        int below = Edges.pick(random, few, ids.length - few, random.nextInt(ids.length + 1));
        long id = below == 0 ? 0 : ids[below - 1];
        return random.nextBoolean()
                ? keys.and(keys.range.idAbove(id), row -> row.id > id)
                : keys.and(keys.range.idAtMost(id), row -> row.id <= id);
    }

    Selection someSelection(Shape shape, Random random) {
        Selection selection =
                new Selection(random.nextBoolean() ? Range.all() : Range.all().reversed(), entry -> true);
        for (int left = random.nextInt(4); left > 0; left--) {
            Parts bound = somePrefix(shape, random);
            Entry sample = rows.get(someKey(shape, random));
            long id = sample == null ? random.nextInt(2000) : sample.id;
            Range range = selection.range;
            selection = switch (random.nextInt(8)) {
                case 0 -> selection.and(range.from(bound.toKey()), row -> row.parts.compareTo(bound) >= 0);
                case 1 -> selection.and(range.after(bound.toKey()), row -> row.parts.compareTo(bound) > 0);
                case 2 -> selection.and(range.through(bound.toKey()), row -> row.parts.compareTo(bound) <= 0);
                case 3 -> selection.and(range.before(bound.toKey()), row -> row.parts.compareTo(bound) < 0);
                case 4 -> selection.and(range.prefix(bound.toKey()), row -> row.parts.compareTo(bound) == 0);
                case 5 -> selection.and(range.idAbove(id), row -> row.id > id);
                default -> selection.and(range.idAtMost(id), row -> row.id <= id);
            };
        }
        return new Selection(Range.fromBytes(selection.range.toBytes()), selection.test);
    }
}
