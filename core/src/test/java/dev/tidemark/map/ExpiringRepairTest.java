package dev.tidemark.map;

import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.SalvageReport.Kind;
import dev.tidemark.Store;
import dev.tidemark.damage.StagedLosses;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each way in which a row that salvage brings back out of date can disagree with its partner. */
class ExpiringRepairTest {
    private static final String ENTRIES = "tidemark.expiring.entries/m";
    private static final String DUE = "tidemark.expiring.due/m";

    private final Store store = Store.inMemory();
    private final ExpiringMap<Long, String> map =
            ExpiringMap.open(store, "m", KeyCodec.int64(), ValueCodec.text(), () -> Instant.EPOCH);
    private final StagedLosses damage = new StagedLosses();

    @AfterEach
    void close() {
        store.close();
    }

    private Row putAndRead(String index) {
        map.put(1L, "old", ofHours(1));
        return store.index(index).page(Range.all(), 1).rows().get(0);
    }

    private List<Key> repairAndListLost() {
        return new ExpiringRepair()
                .apply(store, damage.report()).stream()
                        .flatMap(loss -> loss.keys().stream())
                        .toList();
    }

    @ParameterizedTest
    @ValueSource(strings = {ENTRIES, DUE})
    void aRemovedEntryStaysRemovedAndIsNotReported(String index) {
        Row old = putAndRead(index);
        map.remove(1L);
        store.index(index).put(old.key(), old.value());
        damage.add(Kind.DOUBTFUL_ROWS, index);

        assertThat(repairAndListLost()).isEmpty();
        assertThat(store.stats().rows()).isZero();
    }

    @Test
    void anOldExpiryDoesNotCountBesideTheNew() {
        Row old = putAndRead(DUE);
        map.put(1L, "new", ofHours(2));
        store.index(DUE).put(old.key(), old.value());
        damage.add(Kind.DOUBTFUL_ROWS, DUE);

        assertThat(repairAndListLost()).isEmpty();
        assertThat(map.count()).isOne();
        assertThat(map.get(1L)).isEqualTo("new");
    }

    @Test
    void anOldValueDoesNotStandInForALostOne() {
        Row old = putAndRead(ENTRIES);
        store.index(DUE)
                .put(
                        Key.of(Instant.EPOCH.plus(ofHours(2)), old.id() + 9),
                        old.key().toBytes());
        damage.add(Kind.DOUBTFUL_ROWS, ENTRIES).add(Kind.MISSING_ROWS, ENTRIES);

        assertThat(repairAndListLost()).containsExactly(Key.of(1));
        assertThat(store.stats().rows()).isZero();
    }

    @Test
    void theEntriesOfAMissingIndexAreNamedAndTheMapOpensEmpty() {
        map.put(1L, "old", ofHours(1));
        store.dropIndex(ENTRIES);

        assertThat(repairAndListLost()).containsExactly(Key.of(1));
        assertThat(ExpiringMap.open(store, "m", KeyCodec.int64(), ValueCodec.text(), () -> Instant.EPOCH)
                        .count())
                .isZero();
    }
}
