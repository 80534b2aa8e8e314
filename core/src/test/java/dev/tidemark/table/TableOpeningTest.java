package dev.tidemark.table;

import static dev.tidemark.table.Order.CUSTOMER;
import static dev.tidemark.table.Order.EMAIL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import dev.tidemark.Column;
import dev.tidemark.Key;
import dev.tidemark.Owner;
import dev.tidemark.Range;
import dev.tidemark.Store;
import dev.tidemark.map.KeyCodec;
import dev.tidemark.sim.SimulatedDisk;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

/** What an opening of a table refuses, and what it clears away. */
class TableOpeningTest {
    private static Table<Long, Order> open(Store store) {
        return Table.open(store, "orders", KeyCodec.int64(), Order.CODEC, EMAIL, CUSTOMER);
    }

    private static Table<Long, Order> open(Store store, Owner owner) {
        return Table.open(store, owner, "orders", KeyCodec.int64(), Order.CODEC, EMAIL, CUSTOMER);
    }

    @Test
    void aSecondaryIndexRefusesBoundsOnIdsThatItsEntriesDoNotShareWithTheRows() {
        try (Store store = Store.inMemory()) {
            Table<Long, Order> table = open(store);
            table.put(1L, Order.numbered(1));
            for (Range range : List.of(Range.all().idAbove(1), Range.all().idAtMost(1))) {
                for (TableIndex<Long, Order> index : List.of(table.by("email"), table.by("customer"))) {
                    assertThatIllegalArgumentException()
                            .isThrownBy(() -> index.count(range))
                            .withMessageContaining("no bound on ids");
                    assertThatIllegalArgumentException().isThrownBy(() -> index.pageAt(range, 0, 1));
                    assertThat(index.count(range.anyId())).isEqualTo(1);
                }
            }
        }
    }

    @Test
    void anOwnersOpeningTakesOverTheBuildThatItFences() throws InterruptedException {
        CompletableFuture<Thread> reached = new CompletableFuture<>();
        CompletableFuture<Void> released = new CompletableFuture<>();
        SecondaryIndex<Order> paused = SecondaryIndex.<Order>of(
                        "email",
                        order -> {
                            if (reached.complete(Thread.currentThread())) {
                                released.join();
                            }
                            return Key.of(order.email());
                        },
                        Column.text("email"))
                .unique();
        try (Store store = Store.inMemory()) {
            Table.open(store, "orders", KeyCodec.int64(), Order.CODEC).put(1L, Order.numbered(1));
            Table.open(store, "orders", KeyCodec.int64(), Order.CODEC, paused);
            Thread first = reached.join();
            Table<Long, Order> table =
                    Table.open(store, store.acquire("shard"), "orders", KeyCodec.int64(), Order.CODEC, EMAIL);
            List<Thread> later = Thread.getAllStackTraces().keySet().stream()
                    .filter(thread -> thread.getName().equals(first.getName()) && thread != first)
                    .toList();
            while (later.stream().anyMatch(thread -> thread.getState() == Thread.State.RUNNABLE)) {
                Thread.sleep(1);
            }
            released.complete(null);
            for (Thread thread : later) {
                thread.join();
            }
            assertThat(table.by("email").count(Range.all())).isOne();
        }
    }

    @Test
    void anotherStoresOwnerChangesNeitherStore() {
        try (Store store = Store.inMemory();
                Store other = Store.inMemory()) {
            Table<Long, Order> here = open(store);
            Table<Long, Order> there = open(other);
            Owner stranger = other.acquire("shard");
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> open(store, stranger))
                    .withMessageContaining("another store");
            assertThat(other.guardOf("tidemark.table.rows/orders")).isEmpty();

            open(store, store.acquire("shard"));
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> open(store, stranger).put(1L, Order.numbered(1)));
            assertThat(here.count(Range.all()) + there.count(Range.all())).isZero();
        }
    }

    @Test
    void aCrashAtTheEndOfABuildLeavesNoBackfillAfterTheNextOpening() {
        SimulatedDisk disk = new SimulatedDisk(1);
        List<SimulatedDisk> crashes = new CopyOnWriteArrayList<>();
        try (Store store = disk.openStore()) {
            Table.open(store, "orders", KeyCodec.int64(), Order.CODEC, EMAIL).put(1L, Order.numbered(1));
            disk.beforeEachStep(step -> crashes.add(disk.afterPowerCut()));
            open(store).awaitIndexes();
            disk.beforeEachStep(step -> {});
        }
        assertThat(crashes).hasSizeGreaterThan(10);
        for (SimulatedDisk crashed : crashes) {
            try (Store store = crashed.openStore()) {
                open(store).awaitIndexes();
                assertThat(store.watermarkNames()).noneMatch(name -> name.contains("backfill"));
                assertThat(store.indexNames()).hasSize(5);
            }
        }
    }
}
