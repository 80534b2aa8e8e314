package dev.tidemark;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RangeKeyTest {
    @ParameterizedTest
    @ValueSource(ints = {0, 118, 119, 120, 121, 500, 1015})
    void theKeysOfRangesWhoseLastColumnMovesSortAsTheRangesDo(int prefixBytes) {
        String prefix = "x".repeat(prefixBytes);
        List<Key> keys = IntStream.range(0, 100)
                .mapToObj(n -> Range.all().from(Key.of(prefix, n)).before(Key.of(prefix, n + 5)))
                .map(Range::toKey)
                .toList();
        assertThat(keys).isSorted().doesNotHaveDuplicates();
    }

    @ParameterizedTest
    @ValueSource(ints = {0, 63, 64, 200, 470, 499})
    void longBoundsThatDifferAnywhereHaveShortKeysThatDiffer(int place) {
        byte[] other = new byte[500];
        other[place] = 1;
        Key key = Range.all().prefix(Key.of(other)).toKey();
        assertThat(key).isNotEqualTo(Range.all().prefix(Key.of(new byte[500])).toKey());
        assertThat(key.encodedLength()).isLessThanOrEqualTo(600);
    }
}
