package dev.tidemark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.List;
import org.junit.jupiter.api.Test;

class RangeMapKeysTest {
    private static Key negated(Key key) {
        return Key.of(-key.getLong(0));
    }

    @Test
    void everyBoundCountsAgainThoughAnotherHadOverriddenIt() {
        Range range = Range.all()
                .idAbove(1)
                .from(Key.of(9))
                .after(Key.of(7))
                .reversed()
                .before(Key.of(2))
                .through(Key.of(3));
        assertThat(range.idAtMost(5).mapKeys(RangeMapKeysTest::negated))
                .isEqualTo(Range.all()
                        .after(Key.of(-7))
                        .through(Key.of(-3))
                        .idAbove(1)
                        .idAtMost(5)
                        .reversed());
        assertThat(Range.fromBytes(Range.all().toBytes()).mapKeys(RangeMapKeysTest::negated))
                .isEqualTo(Range.all());
    }

    @Test
    void aRangeThatDoesNotKnowAllItsKeysIsRefused() {
        Range longest = Range.all();
        for (int i = 0; i < 32; i++) {
            longest = longest.from(Key.of(i));
        }
        assertThat(longest.mapKeys(RangeMapKeysTest::negated))
                .isEqualTo(Range.all().from(Key.of(0)));
        for (Range unknown : List.of(longest.from(Key.of(0)), Range.fromBytes(longest.toBytes()))) {
            assertThatIllegalArgumentException().isThrownBy(() -> unknown.mapKeys(RangeMapKeysTest::negated));
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> unknown.before(Key.of(99)).mapKeys(RangeMapKeysTest::negated));
        }
    }
}
