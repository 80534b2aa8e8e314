package dev.tidemark.work;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Column;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.UnsupportedFormatException;
import java.time.Instant;
import java.util.HexFormat;
import org.junit.jupiter.api.Test;

/** Holds the stored names and bytes to what the guides say. Stores in the field depend on them. */
class StoredFormatTest extends StoreTestBase {
    private static final HexFormat HEX = HexFormat.of();
    private static final String VERSION = "01";
    private static final String YES = "01";
    private static final String NO = "00";

    private static String number(long number) {
        return HEX.toHexDigits(number);
    }

    private static String bytes(String hex) {
        return HEX.toHexDigits(hex.length() / 2) + hex;
    }

    private static String key(Object part) {
        return bytes(HEX.formatHex(Key.of(part).toBytes()));
    }

    private String stored(String index, Object... key) {
        return HEX.formatHex(store.index(index).get(Key.of(key)).orElseThrow().value());
    }

    @Test
    void aDrainStoresWhatItsGuideSays() {
        put("ab", numbers(10, 15));
        long firstId = store.index("ab").get(Key.of(10)).orElseThrow().id();
        Drain drain = Drain.open(store, "d", "ab");
        long ceiling = store.index("ab").lastId();
        drain.tick(Range.all().reversed(), 2, row -> Outcome.KEEP);

        assertThat(stored("tidemark.drain/d", 0)).isEqualTo(VERSION + bytes("6162"));
        assertThat(stored("tidemark.drain/d", 1))
                .isEqualTo(VERSION
                        + YES
                        + NO
                        + key(14)
                        + key(13)
                        + number(firstId + 3)
                        + key(10)
                        + number(firstId)
                        + number(ceiling)
                        + number(ceiling)
                        + number(5)
                        + number(5));
    }

    @Test
    void aTimerQueueStoresWhatItsGuideSays() {
        TimerQueue timers = TimerQueue.open(store, "q", Column.text("user"));
        timers.schedule(Key.of("ada"), Instant.EPOCH, new byte[] {7});

        assertThat(timers.owner().name()).isEqualTo("tidemark.timers/q");
        assertThat(store.indexNames())
                .containsExactly("tidemark.timers.due/q", "tidemark.timers.laps/q", "tidemark.timers.lookup/q");
        assertThat(stored("tidemark.timers.due/q", Instant.EPOCH, "ada")).isEqualTo(VERSION + bytes("07"));
        assertThat(stored("tidemark.timers.lookup/q", "ada")).isEqualTo(VERSION + key(Instant.EPOCH));
    }

    @Test
    void aValueOfAnotherVersionIsRefused() {
        Backfill job = Backfill.open(store, "b");
        store.index("tidemark.backfill/b", Column.text("record")).put(Key.of("job"), new byte[] {2});
        assertRefused(UnsupportedFormatException.class, "version 2", job::state);
        assertRefused(UnsupportedFormatException.class, "version 2", job::reset);
    }
}
