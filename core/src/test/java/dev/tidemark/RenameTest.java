package dev.tidemark;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.List;
import java.util.concurrent.CancellationException;
import org.junit.jupiter.api.Test;

class RenameTest extends WithStore {
    @Test
    void rowsIdsAndTokensLastAndOnlySnapshotsKeepTheOldName() {
        Index old = TestStores.loadTimers(store, 0, 10);
        Page first = old.page(Range.all(), 4);
        List<Long> ids = old.stream(Range.all()).map(Row::id).toList();
        try (Snapshot before = store.snapshot()) {
            store.write(tx -> tx.renameIndex("timers", "alarms"));
            assertThat(before.index("timers").count(Range.all())).isEqualTo(10);
        }
        assertThat(store.indexNames()).containsExactly("alarms");
        TestStores.timers(store);
        assertThatThrownBy(() -> old.put(Key.of(1, 1), EMPTY))
                .isInstanceOf(IllegalStateException.class)
                .hasMessageContaining("renamed");

        reopen();
        Index renamed = store.index("alarms");
        assertThat(renamed.stream(Range.all()).map(Row::id)).isEqualTo(ids);
        assertThat(TestStores.times(renamed.page(Range.all(), first.next().orElseThrow(), 2)))
                .containsExactly(4L, 5L);
        assertThat(renamed.deleteRange(first.covered()).deleted()).isEqualTo(4);
        assertThat(store.index("timers").count(Range.all())).isZero();
    }

    @Test
    void bufferedWritesOfEarlierCommitsAndOfThisOneMoveAndNoPageIsRead() {
        Index timers = TestStores.loadTimers(store, 0, 100_000);
        for (long time = 500; time < 50_000; time += 1000) {
            timers.delete(Key.of(time, time));
        }
        assertThat(TestStores.pagesReadBy(store, () -> store.write(tx -> tx.renameIndex("timers", "between"))))
                .isLessThan(10);
        store.write(tx -> {
            tx.index("between").put(Key.of(70_000, -1), EMPTY);
            tx.renameIndex("between", "alarms");
            tx.index("alarms").put(Key.of(80_000, -1), EMPTY);
        });
        assertThat(store.index("alarms").count(Range.all())).isEqualTo(100_000 - 50 + 2);
        reopen();
        assertThat(store.index("alarms").count(Range.all())).isEqualTo(100_000 - 50 + 2);
    }

    @Test
    void aRefusedOrRolledBackRenameChangesNothing() {
        Index timers = TestStores.loadTimers(store, 0, 3);
        store.index("taken", Column.text("k"));
        store.write(tx -> {
            for (String bad : new String[] {"taken", "timers", "", "n".repeat(256)}) {
                assertThatThrownBy(() -> tx.renameIndex("timers", bad)).isInstanceOf(IllegalArgumentException.class);
            }
            assertThatThrownBy(() -> tx.renameIndex("missing", "x")).hasMessageContaining("no index 'missing'");
            tx.renameIndex("taken", "n".repeat(255));
        });
        assertThatThrownBy(() -> store.write(tx -> {
                    tx.renameIndex("timers", "alarms");
                    throw new CancellationException();
                }))
                .isInstanceOf(CancellationException.class);
        assertThat(timers.count(Range.all())).isEqualTo(3);
        reopen();
        assertThat(store.indexNames()).containsExactly("n".repeat(255), "timers");
    }

    @Test
    void onlyTheOwnerRenamesFromOrToAGuardedNameAndTheGuardStays() {
        TestStores.loadTimers(store, 0, 3);
        store.index("plain", Column.text("k"));
        Owner owner = store.acquire("shard", "timers", "reserved");
        assertThatThrownBy(() -> store.write(tx -> tx.renameIndex("timers", "stolen")))
                .isInstanceOf(FencedException.class);
        assertThatThrownBy(() -> store.write(tx -> tx.renameIndex("plain", "reserved")))
                .isInstanceOf(FencedException.class);

        owner.write(tx -> {
            tx.renameIndex("timers", "retired");
            tx.renameIndex("plain", "timers");
        });
        assertThat(store.index("retired").deleteRange(Range.all()).deleted()).isEqualTo(3);
        assertThatThrownBy(() -> store.index("timers").put(Key.of("k"), EMPTY)).isInstanceOf(FencedException.class);
    }
}
