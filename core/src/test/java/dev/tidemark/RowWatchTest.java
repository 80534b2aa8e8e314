package dev.tidemark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

class RowWatchTest {
    private static final Key KEY = Key.of(1);
    private static final byte[] EMPTY = new byte[0];

    private final Store store = Store.inMemory();
    private final Index rows = store.index("rows", Column.int64("n"));

    @AfterEach
    void close() {
        store.close();
    }

    @Test
    void onlyAWriteToThatRowFromOutsideTheWorkIsAChange() {
        RowWatch watch = store.watch("rows", KEY);
        RowWatch other = store.watch("rows", KEY);
        rows.put(Key.of(2), EMPTY);
        assertThatThrownBy(() -> watch.call(() -> {
                    rows.put(KEY, EMPTY);
                    throw new IOException("down");
                }))
                .isInstanceOf(IOException.class);
        assertThat(watch.isChanged()).isFalse();
        assertThat(other.isChanged()).isTrue();

        rows.put(KEY, EMPTY);
        assertThat(watch.isChanged()).isTrue();
    }

    @Test
    void anOlderRowOfASwappedInIndexIsAChange() {
        store.index("rebuilt", Column.int64("n")).put(KEY, EMPTY);
        rows.put(KEY, EMPTY);
        RowWatch watch = store.watch("rows", KEY);
        store.write(tx -> {
            tx.dropIndex("rows");
            tx.renameIndex("rebuilt", "rows");
        });
        assertThat(watch.isChanged()).isTrue();
    }

    @Test
    void workThatDropsTheIndexCanStillCommit() {
        RowWatch watch = store.watch("rows", KEY);
        watch.call(() -> store.compute(tx -> tx.dropIndex("rows")));
        watch.call(() -> store.index("next", Column.int64("n")));
        assertThat(store.indexNames()).containsExactly("next");
        assertThatThrownBy(watch::isChanged).isInstanceOf(IllegalArgumentException.class);
    }

    @Test
    void aMissingIndexOrAKeyOfOtherTypesIsRefused() {
        assertThatThrownBy(() -> store.watch("none", KEY)).hasMessageContaining("none");
        assertThatThrownBy(() -> store.watch("rows", Key.of("text"))).isInstanceOf(IllegalArgumentException.class);
    }
}
