package dev.tidemark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.sim.SimulatedDisk;
import org.junit.jupiter.api.Test;

/** One transaction in which several owners write. */
class SharedTransactionTest {
    private final Store store = new SimulatedDisk(1).openStore();
    private final Owner first = store.acquire("first", "a");
    private final Owner second = store.acquire("second", "b");

    private static long put(Transaction tx, String index) {
        return tx.index(index, Column.int64("n")).put(Key.of(1), new byte[0]);
    }

    @Test
    void eachOwnerHasItsRightsOnlyInItsOwnPart() {
        first.write(tx -> {
            second.computeIn(tx, inner -> put(inner, "b"));
            assertThatThrownBy(() -> put(tx, "b")).isInstanceOf(FencedException.class);
            assertThatThrownBy(() -> second.computeIn(tx, inner -> put(inner, "a")))
                    .isInstanceOf(FencedException.class);
            put(tx, "a");
        });
        assertThat(store.verify().rows()).isEqualTo(2);
    }

    @Test
    void aFencedOwnerOrOneOfAnotherStoreIsRefused() {
        store.acquire("second");
        assertThatThrownBy(() -> first.write(tx -> second.computeIn(tx, inner -> put(inner, "b"))))
                .isInstanceOf(FencedException.class);
        Owner foreign = new SimulatedDisk(2).openStore().acquire("first", "a");
        assertThatThrownBy(() -> store.write(tx -> foreign.computeIn(tx, inner -> put(inner, "a"))))
                .hasMessageContaining("another store");
        assertThat(store.verify().rows()).isZero();
    }
}
