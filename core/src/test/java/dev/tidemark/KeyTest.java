package dev.tidemark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Instant;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;

class KeyTest {
    private static final Key EVERY_TYPE = Key.of(-7, Instant.MIN, "a\0é", new byte[] {0, 1, -1}, new UUID(-1, 2));

    @Test
    void keysSortPartByPartWithAPrefixFirst() {
        List<Key> ascending = List.of(
                Key.of(Long.MIN_VALUE),
                Key.of(-1),
                Key.of(-1, "z"),
                Key.of(0),
                Key.of(Instant.MIN),
                Key.of(Instant.ofEpochSecond(-1, 999_999_999)),
                Key.of(Instant.EPOCH),
                Key.of(Instant.MAX),
                Key.of("", 9),
                Key.of("Z", 9),
                Key.of("a", 9),
                Key.of("a\0", 0),
                Key.of("a\1", 0),
                Key.of("a\2", 0),
                Key.of("\uFFFF"),
                Key.of("\uD83D\uDE00"),
                Key.of(new byte[] {127}),
                Key.of(new byte[] {-128}),
                Key.of(new UUID(1, -1)),
                Key.of(new UUID(-1, 0)));
        for (int i = 0; i < ascending.size(); i++) {
            for (int j = 0; j < ascending.size(); j++) {
                assertThat(Integer.signum(ascending.get(i).compareTo(ascending.get(j))))
                        .as("%s against %s", ascending.get(i), ascending.get(j))
                        .isEqualTo(Integer.compare(i, j));
            }
        }
    }

    @Test
    void partsComeBackAsTheyWentIn() {
        Key key = Key.fromBytes(EVERY_TYPE.toBytes());
        assertThat(key).isEqualTo(EVERY_TYPE).hasSameHashCodeAs(EVERY_TYPE);
        assertThat(key.getLong(0)).isEqualTo(-7);
        assertThat(key.getInstant(1)).isEqualTo(Instant.MIN);
        assertThat(key.getText(2)).isEqualTo("a\0é");
        assertThat(key.getBytes(3)).containsExactly(0, 1, -1);
        assertThat(key.getUuid(4)).isEqualTo(new UUID(-1, 2));
        assertThat(key.slice(0, 2).concat(key.slice(2, 5))).isEqualTo(key);
        assertThatIllegalArgumentException().isThrownBy(() -> key.getLong(2)).withMessageContaining("is not int64");
        assertThatIllegalArgumentException().isThrownBy(() -> key.get(5)).withMessageContaining("no part 5");
    }

    @Test
    void keysAtTheLimitsWorkAndThosePastThemAreRefused() {
        Key widest = Key.of(Collections.nCopies(Key.MAX_PARTS, new UUID(1, 2)).toArray());
        assertThat(Key.fromBytes(widest.toBytes()).slice(0, 16)).isEqualTo(widest);
        assertThat(Key.of("a".repeat(1023)).encodedLength()).isEqualTo(Key.MAX_BYTES);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> widest.concat(Key.of(1)))
                .withMessageContaining("1 to 16 parts");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Key.of("a".repeat(1016), 1))
                .withMessageContaining("limit is 1024");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> Key.of(new byte[512]))
                .withMessageContaining("limit is 1024");
    }

    @Test
    void partsThatCannotBeOrderedAreRefused() {
        assertThatIllegalArgumentException().isThrownBy(Key::of).withMessageContaining("has 0");
        assertThatIllegalArgumentException().isThrownBy(() -> Key.of(1.5)).withMessageContaining("java.lang.Double");
        for (String lone : List.of("\uD83D", "a\uDE00", "\uD83Dx", "\uDE00\uD83D")) {
            assertThatIllegalArgumentException().isThrownBy(() -> Key.of(lone)).withMessageContaining("lone surrogate");
        }
    }

    @Test
    void savedKeysAndRangesOfTheWrongLengthAreRefused() {
        byte[] key = EVERY_TYPE.toBytes();
        byte[] range = Range.all().after(EVERY_TYPE).idAtMost(5).reversed().toBytes();
        for (int change = -key.length; change <= 2; change += change == -1 ? 2 : 1) {
            byte[] badKey = Arrays.copyOf(key, key.length + change);
            byte[] badRange = Arrays.copyOf(range, range.length + change);
            assertThatIllegalArgumentException().isThrownBy(() -> Key.fromBytes(badKey));
            assertThatIllegalArgumentException().isThrownBy(() -> Range.fromBytes(badRange));
        }
    }

    @Test
    void aShortBoundComparesOnItsOwnPartsAndAPrefixMatchesWholeColumns() {
        assertThat(Range.all().through(Key.of(5)).contains(Key.of(5, "ada"), 1)).isTrue();
        assertThat(Range.all().after(Key.of(5)).contains(Key.of(5, "ada"), 1)).isFalse();
        assertThat(Range.all().after(Key.of(Long.MAX_VALUE)).contains(Key.of(Long.MAX_VALUE, "z"), 1))
                .isFalse();
        assertThat(Range.all().prefix(Key.of("ad")).contains(Key.of("ada", 1), 1))
                .isFalse();
        assertThat(Range.all().from(Key.of(5)).from(Key.of(1)).contains(Key.of(2, "ada"), 1))
                .isFalse();
    }

    @Test
    void textComesBackWhereverItsEscapedAndWideCharactersFall() {
        for (String odd : List.of("", "\0", "\1", "\2", "\u0080", "\u0081")) {
            for (int before = 0; before < 18; before++) {
                for (int after = 0; after < 10; after++) {
                    String text = "a".repeat(before) + odd + "b".repeat(after);
                    Key key = Key.of(text, text);
                    assertThat(List.of(key.getText(0), key.getText(1))).containsOnly(text);
                }
            }
        }
    }
}
