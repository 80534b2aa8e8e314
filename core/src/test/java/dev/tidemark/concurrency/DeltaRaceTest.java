package dev.tidemark.concurrency;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.tidemark.Column;
import dev.tidemark.Cursor;
import dev.tidemark.Index;
import dev.tidemark.IndexReader;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.Snapshot;
import dev.tidemark.Store;
import dev.tidemark.TestStores;
import dev.tidemark.Transaction;
import dev.tidemark.internal.file.memory.MemoryDisk;
import dev.tidemark.internal.store.SharedThreads;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.CancellationException;
import java.util.concurrent.atomic.AtomicReferenceArray;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Readers take no lock, and see exactly one commit while the writer appends to deltas, moves, rolls back and folds them. */
class DeltaRaceTest {
    private static final int KEYS = 200;
    private static final int COMMITS = Integer.getInteger("race.commits", 3000);

    private record Seen(long key, long id, ByteBuffer value) {
        static Seen of(Row row) {
            return new Seen(row.key().getLong(0), row.id(), ByteBuffer.wrap(row.value()));
        }
    }

    /** A read of the store, and the same read of a commit's rows. */
    private record Query(Function<IndexReader, Object> actual, Function<Seen[], Object> expected) {}

    /** The rows of each commit by key, set just before it commits. */
    private final AtomicReferenceArray<Seen[]> history = new AtomicReferenceArray<>(COMMITS + 1);

    private volatile int returned;
    private volatile long lastId;
    private Store store;
    private Index rows;

    @ParameterizedTest
    @ValueSource(longs = {1, 2, 3})
    void everyReadMatchesOneCommit(long seed) {
        try (Store opened =
                TestStores.open(new MemoryDisk(), TestStores.BUFFERED, TestStores.tiny(seed, SharedThreads.INSTANCE))) {
            store = opened;
            rows = store.index("rows", Column.int64("key"));
            store.index("commit", Column.int64("zero")).put(Key.of(0), new byte[Integer.BYTES]);
            history.set(0, new Seen[KEYS]);
            SplittableRandom random = new SplittableRandom(seed);
            try (Race race = new Race()) {
                for (int reads : new int[] {1, 300}) {
                    SplittableRandom own = random.split();
                    race.repeat(() -> readSnapshot(own, reads));
                }
                SplittableRandom own = random.split();
                race.repeat(() -> readLatest(own));
                while (returned < COMMITS) {
                    write(random);
                    if (returned % 300 == 0) {
                        race.awaitRounds(1);
                    }
                }
            }
            assertThat(store.verify().rows())
                    .isEqualTo(select(history.get(COMMITS), Range.all()).size() + 1);
            assertThat(store.stats().flushes()).isGreaterThan(3);
        }
    }

    private void write(SplittableRandom random) {
        int commit = returned + 1;
        Seen[] next = history.get(returned).clone();
        if (random.nextBoolean()) {
            assertThrows(
                    CancellationException.class,
                    () -> store.write(tx -> {
                        change(tx, next.clone(), random);
                        throw new CancellationException();
                    }));
        }
        store.write(tx -> {
            change(tx, next, random);
            history.set(commit, next);
        });
        returned = commit;
    }

    private void change(Transaction tx, Seen[] next, SplittableRandom random) {
        Index index = tx.index("rows");
        int near = random.nextInt(KEYS);
        for (int left = 1 + random.nextInt(6); left > 0; left--) {
            int key = (near + random.nextInt(random.nextBoolean() ? 4 : KEYS)) % KEYS;
            int roll = random.nextInt(64);
            if (roll == 0) {
                Range range = someRange(random);
                index.deleteRange(range, 5);
                select(next, range).stream().limit(5).forEach(row -> next[(int) row.key] = null);
            } else if (roll < 16) {
                assertEquals(next[key] != null, index.delete(Key.of(key)));
                next[key] = null;
            } else {
                // Of many lengths, so that deltas outgrow their blocks, and the blocks are used again.
                byte[] value = new byte[random.nextInt(300)];
                random.nextBytes(value);
                lastId = index.put(Key.of(key), value);
                next[key] = new Seen(key, lastId, ByteBuffer.wrap(value));
            }
        }
        tx.index("commit")
                .put(
                        Key.of(0),
                        ByteBuffer.allocate(Integer.BYTES).putInt(returned + 1).array());
    }

    private void readLatest(SplittableRandom random) {
        Query query = someQuery(random);
        int first = returned;
        Object actual = query.actual.apply(rows);
        List<Object> allowed = IntStream.rangeClosed(first, Math.min(returned + 1, COMMITS))
                .mapToObj(history::get)
                .filter(Objects::nonNull)
                .map(query.expected)
                .toList();
        assertThat(actual).isIn(allowed);
    }

    private void readSnapshot(SplittableRandom random, int reads) {
        try (Snapshot snapshot = store.snapshot()) {
            Row number = snapshot.index("commit").get(Key.of(0)).orElseThrow();
            Seen[] commit = history.get(ByteBuffer.wrap(number.value()).getInt());
            for (int i = 0; i < reads; i++) {
                Query query = someQuery(random);
                assertEquals(query.expected.apply(commit), query.actual.apply(snapshot.index("rows")));
            }
            Range range = someRange(random);
            List<Seen> found = new ArrayList<>();
            try (Cursor cursor = snapshot.cursor("rows", range)) {
                while (cursor.next()) {
                    found.add(Seen.of(cursor.row()));
                }
            }
            assertEquals(select(commit, range), found);
        }
    }

    private Query someQuery(SplittableRandom random) {
        int key = random.nextInt(KEYS);
        Range range = someRange(random);
        int limit = 1 + random.nextInt(KEYS);
        return switch (random.nextInt(3)) {
            case 0 ->
                new Query(index -> index.get(Key.of(key)).map(Seen::of), commit -> Optional.ofNullable(commit[key]));
            case 1 ->
                new Query(index -> index.count(range), commit ->
                        (long) select(commit, range).size());
            default ->
                new Query(
                        index -> index.page(range, limit).rows().stream()
                                .map(Seen::of)
                                .toList(),
                        commit -> select(commit, range).stream().limit(limit).toList());
        };
    }

    private Range someRange(SplittableRandom random) {
        Range keys = random.nextBoolean() ? Range.all() : Range.all().from(Key.of(random.nextInt(KEYS)));
        long id = Math.max(0, lastId - random.nextInt(3 * KEYS));
        Range range = List.of(keys, keys.idAtMost(id), keys.idAbove(id)).get(random.nextInt(3));
        return random.nextBoolean() ? range : range.reversed();
    }

    private static List<Seen> select(Seen[] commit, Range range) {
        List<Seen> selected = new ArrayList<>();
        for (Seen row : commit) {
            if (row != null && range.contains(Key.of(row.key), row.id)) {
                selected.add(row);
            }
        }
        if (range.isReversed()) {
            Collections.reverse(selected);
        }
        return selected;
    }
}
