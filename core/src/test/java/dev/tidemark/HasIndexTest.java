package dev.tidemark;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class HasIndexTest {
    @Test
    void eachViewAnswersForItsOwnCommit() {
        try (Store store = Store.inMemory()) {
            store.index("old", Column.int64("id"));
            Snapshot before = store.snapshot();
            try (OpenTransaction tx = store.begin()) {
                tx.renameIndex("old", "new");
                assertThat(List.of(tx.hasIndex("old"), tx.hasIndex("new"))).containsExactly(false, true);
                assertThat(List.of(store.hasIndex("old"), store.hasIndex("new")))
                        .containsExactly(true, false);
                tx.commit();
            }
            assertThat(List.of(store.hasIndex("old"), store.hasIndex("new"))).containsExactly(false, true);
            assertThat(List.of(before.hasIndex("old"), before.hasIndex("new"))).containsExactly(true, false);
        }
    }
}
