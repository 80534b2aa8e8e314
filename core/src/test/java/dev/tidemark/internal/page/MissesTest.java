package dev.tidemark.internal.page;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MissesTest {
    private final Misses misses = new Misses();

    @Test
    void aColdStartRechecksNothing() {
        assertThat(misses.hasAny()).isFalse();
        assertThat(rechecksIn(100, 1000)).isZero();
        assertThat(misses.hasAny()).isTrue();
    }

    @Test
    void aFewColdReadsSeldomRecheckALargeHotSet() {
        assertThat(misses.callsForRecheck(true, 100_000)).isTrue();
        assertThat(rechecksIn(100, 100_000)).isEqualTo(4);
    }

    @Test
    void aStoreThatIsMostlyOnTheDeviceRechecksAtEachMiss() {
        assertThat(misses.callsForRecheck(true, 1500)).isTrue();
        assertThat(rechecksIn(100, 1500)).isEqualTo(100);
    }

    private long rechecksIn(int samples, long checkedPages) {
        return IntStream.range(0, samples)
                .filter(sample -> misses.callsForRecheck(false, checkedPages))
                .count();
    }
}
