package dev.tidemark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class WatermarkTest extends WithStore {
    @Test
    void anAdvanceIsOneSmallRecordAndNoPageHoweverMuchIsDone() {
        Watermark done = store.watermark("backfill");
        long recordBytes = 0;
        for (int parent = 0; parent < 1000; parent++) {
            Stats before = store.stats();
            done.advance(Key.of("parent-%024d".formatted(parent)));
            Stats after = store.stats();
            recordBytes = parent == 0 ? after.logBytesWritten() - before.logBytesWritten() : recordBytes;
            assertThat(after.logBytesWritten() - before.logBytesWritten()).isEqualTo(recordBytes);
            assertThat(after.pagesWritten()).isEqualTo(before.pagesWritten());
        }
        assertThat(recordBytes).isBetween(31L, 128L);
    }

    @Test
    void itOnlyMovesForwardUntilItIsReset() {
        Watermark done = store.watermark("backfill");
        assertThat(done.doneThrough()).isEmpty();
        done.advance(Key.of("m"));
        long commits = store.stats().commits();
        done.advance(Key.of("m"));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> done.advance(Key.of("a")))
                .withMessageContaining("is lower");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> done.advance(Key.of(9)))
                .withMessageContaining("other types");
        assertThat(store.stats().commits()).isEqualTo(commits);
        reopen();
        assertThat(store.watermark("backfill").doneThrough()).contains(Key.of("m"));
        store.watermark("backfill").reset();
        assertThat(store.watermarkNames()).isEmpty();
        store.watermark("backfill").advance(Key.of("a"));
        assertThat(store.watermark("backfill").doneThrough()).contains(Key.of("a"));
    }

    @Test
    void thousandsOfWatermarksKeepTheirOwnKeys() {
        List<String> names = IntStream.range(0, 5000).mapToObj(i -> "w" + i).collect(Collectors.toList());
        Collections.shuffle(names, new Random(3));
        names.forEach(name -> store.watermark(name).advance(Key.of(name)));
        names.subList(0, 2000).forEach(name -> store.watermark(name).reset());
        reopen();
        List<String> kept = names.subList(2000, 5000).stream().sorted().toList();
        assertThat(store.watermarkNames()).isEqualTo(kept);
        kept.forEach(name -> assertThat(store.watermark(name).doneThrough()).contains(Key.of(name)));
    }
}
