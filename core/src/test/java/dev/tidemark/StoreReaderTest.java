package dev.tidemark;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class StoreReaderTest {
    @Test
    void eachReaderAnswersFromItsOwnCommit() {
        List<Object> nothing = List.of(false, 0L, Optional.empty());
        List<Object> oneRow = List.of(true, 1L, Optional.of(Key.of(1)));
        List<Object> twoRows = List.of(true, 2L, Optional.of(Key.of(2)));
        try (Store store = Store.inMemory();
                Snapshot before = store.snapshot()) {
            store.write(tx -> {
                add(tx, 1);
                assertThat(seenBy(tx)).isEqualTo(oneRow);
                assertThat(seenBy(store)).isEqualTo(nothing);
            });
            try (OpenTransaction tx = store.begin();
                    Snapshot between = store.snapshot()) {
                add(tx, 2);
                assertThat(seenBy(tx)).isEqualTo(twoRows);
                tx.commit();
                assertThat(seenBy(between)).isEqualTo(oneRow);
            }
            assertThat(seenBy(store)).isEqualTo(twoRows);
            assertThat(seenBy(before)).isEqualTo(nothing);
        }
    }

    private static void add(Transaction tx, long row) {
        tx.index("rows", Column.int64("n")).put(Key.of(row), new byte[0]);
        tx.watermark("mark").advance(Key.of(row));
    }

    private static List<Object> seenBy(StoreReader reader) {
        boolean exists = reader.hasIndex("rows");
        return List.of(exists, exists ? reader.index("rows").count(Range.all()) : 0L, reader.doneThrough("mark"));
    }
}
