package dev.tidemark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;

class AttachmentTest {
    @Test
    void eachStoreHasOneOfAClassUntilItCloses() {
        Store store = Store.inMemory();
        try (store;
                Store other = Store.inMemory()) {
            StringBuilder first = store.attachment(StringBuilder.class, StringBuilder::new);
            assertThat(store.attachment(StringBuilder.class, StringBuilder::new))
                    .isSameAs(first);
            assertThat(other.attachment(StringBuilder.class, StringBuilder::new))
                    .isNotSameAs(first);
        }
        assertThatThrownBy(() -> store.attachment(StringBuilder.class, StringBuilder::new))
                .isInstanceOf(IllegalStateException.class);
    }

    @Test
    void oneThatAsksIsToldOnceWhileItCanStillWrite() {
        Store store = Store.inMemory();
        Index index = store.index("rows", Column.int64("n"));
        List<Long> ids = new ArrayList<>();
        store.attachment(Store.Closing.class, () -> () -> ids.add(index.put(Key.of(1), new byte[0])));

        assertThatThrownBy(() -> store.write(tx -> store.close())).isInstanceOf(IllegalStateException.class);
        assertThat(ids).isEmpty();
        store.close();
        store.close();
        assertThat(ids).hasSize(1);
    }
}
