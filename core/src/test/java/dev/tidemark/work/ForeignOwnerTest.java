package dev.tidemark.work;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.tidemark.Column;
import dev.tidemark.Owner;
import dev.tidemark.Store;
import org.junit.jupiter.api.Test;

class ForeignOwnerTest {
    @Test
    void anotherStoresOwnerChangesNeitherStore() {
        try (Store store = Store.inMemory();
                Store other = Store.inMemory()) {
            Owner stranger = other.acquire("shard");
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> TimerQueue.open(store, stranger, "timers", Column.int64("id")))
                    .withMessageContaining("another store");
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> Backfill.open(store, stranger, "job").reset())
                    .withMessageContaining("another store");
            assertThat(store.indexNames()).isEmpty();
            assertThat(other.indexNames()).isEmpty();
            assertThat(other.watermarkNames()).isEmpty();
        }
    }
}
