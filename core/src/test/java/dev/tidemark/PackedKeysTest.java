package dev.tidemark;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.IntSupplier;
import java.util.function.LongFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Full leaves pack their keys, and no read can tell. */
class PackedKeysTest extends WithStore {
    private static final int ROWS = 3000;

    private final SplittableRandom random = new SplittableRandom(1);
    private final TreeMap<Key, Row> model = new TreeMap<>();

    static Stream<Named<LongFunction<Key>>> keys() {
        return Stream.of(
                Named.of("across zero", n -> Key.of(n - ROWS / 2, -n)),
                Named.of("across the ends", n -> Key.of(n / 1000, Long.MAX_VALUE - 40 + n % 80, n)),
                Named.of("ever wider apart", n -> Key.of(n * n * n * n * n, n % 3)),
                Named.of("with rare outliers", n -> Key.of(n, n % 97 == 0 ? n << (n % 64) : 7)),
                Named.of(
                        "sixteen columns",
                        n -> Key.of(LongStream.range(0, 16)
                                .mapToObj(column -> n >> (15 - column))
                                .toArray())),
                Named.of(
                        "short among long",
                        n -> Key.of(n % 50 == 0 ? "k" + n / 50 : "k" + n / 50 + "/a/shared/prefix/" + n)),
                Named.of("a long prefix", n -> Key.of("p".repeat(200), n)),
                Named.of("instants within seconds", n -> Key.of(Instant.ofEpochSecond(n / 400, n % 400 * 2_000_000))),
                Named.of("instants", n -> Key.of(Instant.ofEpochMilli(n * 333), new UUID(n, -n))));
    }

    @ParameterizedTest
    @MethodSource("keys")
    void rowsReadBackInWhateverOrderTheyCameAndWent(LongFunction<Key> keyOf) {
        Key sample = keyOf.apply(0);
        Column[] columns = new Column[sample.size()];
        Arrays.setAll(columns, part -> new Column("c" + part, sample.type(part)));
        for (int order = 0; order < 3; order++) {
            store.dropIndex("rows");
            model.clear();
            Index index = store.index("rows", columns);
            List<Key> keys = new ArrayList<>(
                    LongStream.range(0, ROWS).mapToObj(keyOf).sorted().toList());
            if (order == 1) {
                Collections.reverse(keys);
            } else if (order == 2) {
                Collections.shuffle(keys, new Random(1));
            }
            put(keys, () -> 16);
            assertMatchesModel(index);
            put(keys.subList(0, ROWS / 2), () -> random.nextInt(40) == 0 ? 5000 : random.nextInt(30));
            assertMatchesModel(index);
            store.write(
                    tx -> keys.stream().filter(key -> random.nextInt(10) > 0).forEach(key -> {
                        tx.index("rows").delete(key);
                        model.remove(key);
                    }));
            assertMatchesModel(index);
        }
    }

    private void put(List<Key> keys, IntSupplier valueBytes) {
        store.write(tx -> keys.forEach(key -> {
            byte[] value = new byte[valueBytes.getAsInt()];
            random.nextBytes(value);
            model.put(key, new Row(key.types, key.bytes, tx.index("rows").put(key, value), value));
        }));
    }

    private void assertMatchesModel(Index index) {
        assertThat(store.verify().rows()).isEqualTo(model.size());
        assertThat(index.stream(Range.all()).toList().equals(List.copyOf(model.values())))
                .isTrue();
        try (Snapshot snapshot = store.snapshot();
                Cursor cursor = snapshot.cursor("rows", Range.all().reversed())) {
            for (Row row : model.descendingMap().values()) {
                Key key = row.key();
                boolean isRight = cursor.next()
                        && cursor.row().equals(row)
                        && index.get(key).equals(Optional.of(row));
                for (int part = 0; isRight && part < key.size(); part++) {
                    isRight = key.type(part) != Column.Type.INT64 || cursor.keyLong(part) == key.getLong(part);
                }
                assertThat(isRight).as("%s", key).isTrue();
            }
            assertThat(cursor.next()).isFalse();
        }
    }
}
