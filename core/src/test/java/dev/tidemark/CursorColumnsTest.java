package dev.tidemark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatIndexOutOfBoundsException;

import java.time.Instant;
import java.util.Arrays;
import java.util.List;
import java.util.SplittableRandom;
import java.util.TreeSet;
import java.util.UUID;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class CursorColumnsTest {
    private static final List<String> TEXTS = List.of("", "\0", "a\1b\0", "plain text of some length", "日本");

    private final Store store = Store.inMemory();
    private final Index index = store.index(
            "all", Column.text("a"), Column.instant("b"), Column.bytes("c"), Column.uuid("d"), Column.int64("e"));
    private final byte[] target = new byte[Key.MAX_BYTES];

    @AfterEach
    void close() {
        store.close();
    }

    @Test
    void everyTypeReadsAsItWasWrittenUpToTheLongestKey() {
        SplittableRandom random = new SplittableRandom(1);
        TreeSet<Key> keys = new TreeSet<>();
        for (int row = 0; row < 2000; row++) {
            byte[] bytes = new byte[random.nextInt(40)];
            for (int i = 0; i < bytes.length; i++) {
                bytes[i] = (byte) random.nextInt(-2, 4);
            }
            keys.add(Key.of(
                    TEXTS.get(row % TEXTS.size()),
                    Instant.ofEpochSecond(random.nextInt(), random.nextInt(1_000_000_000)),
                    bytes,
                    new UUID(random.nextLong(), random.nextLong()),
                    random.nextLong()));
        }
        keys.add(Key.of("x".repeat(Key.MAX_BYTES - 38), Instant.MAX, new byte[0], new UUID(-1, -1), Long.MIN_VALUE));
        store.write(tx -> keys.forEach(key -> tx.index("all").put(key, new byte[0])));

        try (Snapshot snapshot = store.snapshot();
                Cursor cursor = snapshot.cursor("all", Range.all())) {
            for (Key key : keys) {
                assertThat(cursor.next()).isTrue();
                assertThat(Key.of(
                                cursor.keyText(0),
                                cursor.keyInstant(1),
                                Arrays.copyOf(target, cursor.copyKey(2, target)),
                                cursor.keyUuid(3),
                                cursor.keyLong(4)))
                        .isEqualTo(key);
                assertThat(new String(target, 0, cursor.copyKey(0, target), UTF_8))
                        .isEqualTo(key.getText(0));
            }
        }
    }

    @Test
    void aWrongColumnAShortTargetAndNoRowAreRefused() {
        index.put(Key.of("text", Instant.EPOCH, new byte[0], new UUID(0, 0), 0), new byte[0]);
        try (Snapshot snapshot = store.snapshot();
                Cursor cursor = snapshot.cursor("all", Range.all())) {
            assertThatIllegalStateException().isThrownBy(() -> cursor.keyText(0));
            assertThat(cursor.next()).isTrue();
            assertThatIllegalArgumentException().isThrownBy(() -> cursor.keyInstant(0));
            for (int column : new int[] {-1, 1, 5, 16}) {
                assertThatIllegalArgumentException().isThrownBy(() -> cursor.copyKey(column, target));
            }
            assertThatIndexOutOfBoundsException().isThrownBy(() -> cursor.copyKey(0, new byte[3]));
        }
    }
}
