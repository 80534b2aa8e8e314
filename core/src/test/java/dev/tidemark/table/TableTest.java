package dev.tidemark.table;

import static dev.tidemark.table.Order.CUSTOMER;
import static dev.tidemark.table.Order.EMAIL;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.Column;
import dev.tidemark.FencedException;
import dev.tidemark.FullDisk;
import dev.tidemark.Index;
import dev.tidemark.InvalidTokenException;
import dev.tidemark.Key;
import dev.tidemark.OpenTransaction;
import dev.tidemark.Owner;
import dev.tidemark.PageToken;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.Snapshot;
import dev.tidemark.Store;
import dev.tidemark.StoreFullException;
import dev.tidemark.TestStores;
import dev.tidemark.UnsupportedFormatException;
import dev.tidemark.fixtures.NullArguments;
import dev.tidemark.map.KeyCodec;
import dev.tidemark.map.ValueCodec;
import dev.tidemark.sim.SimulatedDisk;
import dev.tidemark.work.TimerQueue;
import java.nio.file.Path;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class TableTest {
    private static final Order FIRST = new Order("a@x", "ada", 10);
    private static final Order SECOND = new Order("b@x", "ada", 20);
    private static final Range ADA = Range.all().prefix(Key.of("ada"));

    @TempDir
    Path directory;

    private Store store;
    private Table<Long, Order> orders;

    @BeforeEach
    void open() {
        store = TestStores.openPaused(directory, TestStores.BUFFERED);
        orders = ordersIn(store);
        orders.put(1L, FIRST);
        orders.put(2L, SECOND);
    }

    @AfterEach
    void close() {
        store.verify();
        store.close();
    }

    private static Table<Long, Order> ordersIn(Store store) {
        return Table.open(store, "orders", KeyCodec.int64(), Order.CODEC, EMAIL, CUSTOMER);
    }

    private List<Row> everyRow() {
        return store.indexNames().stream()
                .flatMap(name -> store.index(name).stream(Range.all()))
                .toList();
    }

    @Test
    void indexesFollowEveryKindOfWrite() {
        assertThat(orders.by("customer").page(ADA, 9).keys()).containsExactly(2L, 1L);
        assertThat(orders.putIfAbsent(1L, SECOND)).isFalse();
        assertThat(orders.update(9L, order -> FIRST)).isEmpty();
        assertThat(orders.update(1L, order -> new Order("c@x", "ada", 30))).isEqualTo(orders.get(1L));
        assertThat(orders.by("customer").page(ADA, 9).keys()).containsExactly(1L, 2L);
        assertThat(orders.by("email").get(Key.of("a@x"))).isEmpty();
        assertThat(orders.by("email").getEntry(Key.of("c@x")).orElseThrow().getKey())
                .isOne();

        orders.put(1L, new Order("", "ada", 20));
        orders.put(3L, new Order("", "ada", 20));
        assertThat(orders.by("email").count(Range.all())).isOne();
        assertThat(orders.by("customer").page(ADA, 9).keys()).containsExactly(1L, 2L, 3L);

        assertThat(orders.remove(2L)).isTrue();
        assertThat(orders.containsKey(2L)).isFalse();
        assertThat(orders.by("email").count(Range.all())).isZero();
        assertThat(orders.clear()).isEqualTo(2);
        assertThat(store.stats().rows()).isZero();
    }

    @Test
    void pagesLeadOnAndBackAndAnyOneIsFoundByItsNumberInAFewReads() {
        store.write(tx ->
                LongStream.range(3, 20_000).forEach(id -> orders.in(tx).put(id, Order.numbered(id))));
        for (TableReader<Long, Order> order : List.of(orders, orders.by("email"), orders.by("customer"))) {
            List<Map.Entry<Long, Order>> all = order.stream(Range.all()).toList();
            TablePage<Long, Order> page = order.pageAt(Range.all(), 19_000, 5);
            assertThat(page.entries()).isEqualTo(all.subList(19_000, 19_005));
            PageToken next = PageToken.parse(page.next().orElseThrow().toString());
            assertThat(order.page(Range.all(), next, 5).entries()).isEqualTo(all.subList(19_005, 19_010));
            assertThat(order.page(Range.all(), page.previous().orElseThrow(), 5).entries())
                    .isEqualTo(all.subList(18_995, 19_000));
            assertThat(TestStores.pagesReadBy(store, () -> order.pageAt(Range.all(), 19_000, 5)))
                    .isLessThan(40);
        }
        PageToken ofEmail = orders.by("email").page(Range.all(), 1).next().orElseThrow();
        assertThatThrownBy(() -> orders.by("customer").page(Range.all(), ofEmail, 1))
                .isInstanceOf(InvalidTokenException.class);
    }

    @Test
    void aPageOfAnIndexStopsAtFourMebibytesOfValuesInEitherDirection() {
        SecondaryIndex<byte[]> first = SecondaryIndex.of("first", bytes -> Key.of((int) bytes[0]), Column.int64("n"));
        Table<Long, byte[]> blobs = Table.open(store, "blobs", KeyCodec.int64(), ValueCodec.bytes(), first);
        LongStream.range(0, 6).forEach(id -> blobs.put(id, new byte[id == 5 ? 5 << 20 : 1_500_000]));
        TableIndex<Long, byte[]> index = blobs.by("first");

        TablePage<Long, byte[]> page = index.pageAt(Range.all(), 3, 50);
        assertThat(page.keys()).containsExactly(3L, 4L);
        assertThat(index.page(Range.all(), page.next().orElseThrow(), 50).keys())
                .containsExactly(5L);
        assertThat(index.page(Range.all(), page.previous().orElseThrow(), 50).keys())
                .containsExactly(1L, 2L);
        assertThat(index.stream(Range.all()).count()).isEqualTo(6);
    }

    @Test
    void aRefusedWriteChangesNothingEvenIfItsTransactionCommits() {
        ValueCodec<Order> touchy = ValueCodec.of(
                order -> switch (order.customer()) {
                    case "unencodable" -> throw new ArithmeticException("codec");
                    case "huge" -> new byte[Index.MAX_VALUE_BYTES + 1];
                    default -> Order.CODEC.encode(order);
                },
                Order.CODEC::decode);
        Table<Long, Order> table = Table.open(store, "orders", KeyCodec.int64(), touchy, CUSTOMER, EMAIL);
        Map<Order, String> refusals = Map.of(
                new Order("b@x", "new", 1), "rows (2) and (%d) of the table 'orders' cannot both have (\"b@x\")",
                new Order("e".repeat(1016), "new", 1), "row (%d) does not fit the index 'email'",
                new Order("e".repeat(1025), "new", 1), "the limit is 1024",
                new Order("e@x", "new", Long.MAX_VALUE), "Instant exceeds",
                new Order("e@x", "unencodable", 1), "codec",
                new Order("e@x", "huge", 1), "64 MiB");
        List<Row> before = everyRow();
        store.write(tx -> refusals.forEach((order, why) -> {
            Table<Long, Order> inside = table.in(tx);
            assertThatThrownBy(() -> inside.put(1L, order)).hasMessageContaining(why.formatted(1));
            assertThatThrownBy(() -> inside.update(1L, old -> order)).hasMessageContaining(why.formatted(1));
            assertThatThrownBy(() -> inside.putIfAbsent(3L, order)).hasMessageContaining(why.formatted(3));
            tx.watermark("committed").advance(Key.of(1));
        }));
        assertThat(store.doneThrough("committed")).isPresent();
        assertThat(everyRow()).isEqualTo(before);

        table.put(1L, new Order("e".repeat(1015), "new", 1));
        assertThat(table.by("email").get(Key.of("e".repeat(1015)))).isPresent();
    }

    @Test
    void aRowThatNoLongerDecodesIsNamedAndCanBeReplacedOrRemovedInAFewReads() {
        store.write(tx ->
                LongStream.range(3, 20_000).forEach(id -> orders.in(tx).put(id, Order.numbered(id))));
        ValueCodec<Order> broken = ValueCodec.of(Order.CODEC::encode, bytes -> {
            throw new IllegalArgumentException("old form");
        });
        Table<Long, Order> table = Table.open(store, "orders", KeyCodec.int64(), broken, EMAIL, CUSTOMER);
        assertThatIllegalStateException()
                .isThrownBy(() -> table.by("email").get(Key.of("b@x")))
                .withMessageContaining("row (2) of the table 'orders' does not decode")
                .withRootCauseInstanceOf(IllegalArgumentException.class);
        assertThat(table.by("customer").page(ADA, 9).keys()).containsExactly(2L, 1L);

        assertThat(TestStores.pagesReadBy(store, () -> {
                    table.put(1L, new Order("z@x", "zoe", 1));
                    table.remove(2L);
                }))
                .isLessThan(150);
        assertThat(orders.by("customer").count(ADA)).isZero();
        assertThat(orders.by("email").get(Key.of("a@x"))).isEmpty();
        assertThat(orders.by("email").count(Range.all())).isEqualTo(19_998);
    }

    @Test
    void itCommitsAndRollsBackWithTimersAndWatermarks() {
        TimerQueue reminders = TimerQueue.open(store, "reminders", Column.int64("order"));
        for (boolean commits : new boolean[] {false, true}) {
            try (OpenTransaction tx = store.begin()) {
                long id = orders.in(tx).nextId();
                orders.in(tx).put(id, new Order("c@x", "ada", 30));
                reminders.schedule(tx, Key.of(id), Instant.EPOCH, new byte[0]);
                tx.watermark("offset").advance(Key.of(1));
                assertThat(orders.in(tx).by("customer").page(ADA, 9).keys()).containsExactly(3L, 2L, 1L);
                assertThat(orders.by("customer").count(ADA)).isEqualTo(2);
                if (commits) {
                    tx.commit();
                }
            }
            assertThat(List.of(
                            orders.by("email").get(Key.of("c@x")).isPresent(),
                            reminders.cancel(Key.of(3)),
                            store.doneThrough("offset").isPresent()))
                    .containsOnly(commits);
        }
    }

    @Test
    void onlyItsCurrentOwnerChangesAGuardedTable() {
        Table<Long, Order> former =
                Table.open(store, store.acquire("shard"), "orders", KeyCodec.int64(), Order.CODEC, EMAIL);
        store.write(tx -> former.in(tx).put(3L, new Order("c@x", "ada", 30)));
        Owner successor = store.acquire("shard");
        Table<Long, Order> owned =
                Table.open(store, successor, "orders", KeyCodec.int64(), Order.CODEC, EMAIL, CUSTOMER);
        owned.awaitIndexes();

        List<Row> before = everyRow();
        List<Consumer<Table<Long, Order>>> writes = List.of(
                table -> table.put(4L, Order.numbered(4)),
                table -> table.remove(1L),
                Table::clear,
                Table::nextId,
                Table::drop);
        for (Table<Long, Order> other : List.of(former, orders)) {
            for (Consumer<Table<Long, Order>> write : writes) {
                assertThatThrownBy(() -> write.accept(other)).isInstanceOf(FencedException.class);
                store.write(tx ->
                        assertThatThrownBy(() -> write.accept(other.in(tx))).isInstanceOf(FencedException.class));
            }
        }
        assertThatThrownBy(() -> Table.open(store, "orders", KeyCodec.int64(), Order.CODEC))
                .isInstanceOf(FencedException.class);
        assertThat(everyRow()).isEqualTo(before);
        assertThat(orders.by("customer").page(ADA, 9).keys()).containsExactly(3L, 2L, 1L);
        writes.forEach(write -> write.accept(owned));
    }

    @Test
    void aSnapshotAndAReadOnlyStoreKeepTheirCommit() {
        try (Snapshot snapshot = store.snapshot();
                Store readOnly = Store.openReadOnly(directory)) {
            orders.remove(1L);
            for (Table<Long, Order> old : List.of(orders.in(snapshot), ordersIn(readOnly))) {
                old.awaitIndexes();
                assertThat(old.by("email").get(Key.of("a@x"))).contains(FIRST);
                assertThat(old.by("customer").page(ADA, 9).values()).containsExactly(SECOND, FIRST);
            }
            assertThatThrownBy(() -> orders.in(snapshot).remove(2L)).isInstanceOf(UnsupportedOperationException.class);
            assertThatIllegalStateException()
                    .isThrownBy(() -> ordersIn(readOnly).remove(2L));

            Table<Long, Order> newer =
                    Table.open(readOnly, "orders", KeyCodec.int64(), Order.CODEC, EMAIL, CUSTOMER.version(1));
            assertThat(newer.by("email").count(Range.all())).isEqualTo(2);
            assertThatThrownBy(() -> newer.by("customer").count(ADA))
                    .hasMessageContaining("not stored as it is defined");
            assertThatThrownBy(newer::awaitIndexes).isInstanceOf(IndexNotReadyException.class);
            assertThatIllegalArgumentException()
                    .isThrownBy(() -> Table.open(readOnly, "missing", KeyCodec.int64(), Order.CODEC))
                    .withMessageContaining("read-only");
        }
    }

    @Test
    void anIdIsNeverGivenTwiceNorTakenAlready() {
        assertThat(orders.nextId()).isEqualTo(3);
        orders.clear();
        store.close();
        store = Store.open(directory);
        assertThat(ordersIn(store).nextId()).isEqualTo(4);
        ordersIn(store).put(Long.MAX_VALUE, FIRST);
        assertThatIllegalStateException().isThrownBy(ordersIn(store)::nextId).withMessageContaining("no id left");
    }

    @Test
    void droppingLeavesNothingAndSparesATableWhoseNameItStarts() {
        Table<Long, Order> other = Table.open(store, "orders/email", KeyCodec.int64(), Order.CODEC, EMAIL);
        other.put(1L, FIRST);
        orders.nextId();
        orders.drop();
        assertThatIllegalStateException().isThrownBy(() -> orders.get(1L)).withMessageContaining("dropped");
        assertThatIllegalStateException().isThrownBy(() -> orders.put(1L, FIRST));
        assertThatIllegalStateException().isThrownBy(() -> orders.by("email").count(Range.all()));
        assertThat(other.by("email").get(Key.of("a@x"))).contains(FIRST);
        other.drop();
        assertThat(store.indexNames()).isEmpty();
        assertThat(store.watermarkNames()).isEmpty();
    }

    @Test
    void onAFullDiskItOpensRefusesWholeRowsAndRemoves() {
        SimulatedDisk disk = new SimulatedDisk(1);
        try (Store full = FullDisk.open(disk)) {
            ordersIn(full).put(0L, FIRST);
            FullDisk.fill(disk, full);
            Table<Long, Order> table = ordersIn(full);
            assertThatThrownBy(() -> LongStream.range(1, 100_000).forEach(id -> table.put(id, Order.numbered(id))))
                    .isInstanceOf(StoreFullException.class);
            assertThat(table.remove(0L)).isTrue();
            assertThat(List.of(
                            table.by("email").count(Range.all()),
                            table.by("customer").count(Range.all())))
                    .containsOnly(table.count(Range.all()));
        }
    }

    @Test
    void mistakesAreNamed() {
        Map<String, Runnable> mistakes = Map.of(
                "no index 'emial'. It has [email, customer]", () -> orders.by("emial"),
                "has the columns [email:text], not (7)",
                        () -> orders.by("email").get(Key.of(7)),
                "not (\"ada\", 5)", () -> orders.by("customer").count(ADA.from(Key.of("ada", 5))),
                "primary key [key:int64], not [key:text]",
                        () -> Table.open(store, "orders", KeyCodec.text(), Order.CODEC),
                "two indexes called 'email'", () -> Table.open(store, "t", KeyCodec.int64(), Order.CODEC, EMAIL, EMAIL),
                "no column 'time'", () -> CUSTOMER.descending("time"),
                "slash", () -> SecondaryIndex.of("a/b", value -> null, Column.text("c")),
                "1 to 60", () -> SecondaryIndex.of("i".repeat(61), value -> null, Column.text("c")),
                "1 to 100", () -> Table.open(store, "t".repeat(101), KeyCodec.int64(), Order.CODEC),
                "17 columns with the primary key's",
                        () -> Table.open(store, "t", KeyCodec.keys(columns(15)), Order.CODEC, CUSTOMER));
        List<String> names = store.indexNames();
        mistakes.forEach((why, mistake) ->
                assertThatIllegalArgumentException().isThrownBy(mistake::run).withMessageContaining(why));
        assertThat(store.indexNames()).isEqualTo(names);
        assertThatThrownBy(() -> orders.by("customer").get(Key.of("ada"))).hasMessageContaining("not unique");
        assertThatNullPointerException()
                .isThrownBy(() -> orders.put(null, FIRST))
                .withMessage("key");
        assertThatNullPointerException().isThrownBy(() -> orders.put(1L, null)).withMessage("value");
        assertThatNullPointerException().isThrownBy(() -> orders.update(1L, order -> null));
        assertThat(orders.get(1L)).contains(FIRST);
    }

    @Test
    void everyPublicMethodRefusesANullByName() {
        PageToken token = orders.page(Range.all(), 1).next().orElseThrow();
        // A Long comes first, as the sample of a key.
        NullArguments nulls = new NullArguments(
                1L,
                "email",
                store,
                store.acquire("owner"),
                KeyCodec.int64(),
                Order.CODEC,
                EMAIL,
                orders,
                orders.by("email"),
                Range.all(),
                token);
        List.of(Table.class, TableReader.class, TableIndex.class, SecondaryIndex.class)
                .forEach(nulls::sweep);
        assertThat(nulls.faults()).isEmpty();
    }

    private static Column[] columns(int count) {
        return IntStream.range(0, count).mapToObj(i -> Column.int64("c" + i)).toArray(Column[]::new);
    }

    @Test
    void theStoredLayoutIsAsDocumented() {
        orders.remove(2L);
        orders.nextId();
        Key placed = Key.of("ada", Instant.ofEpochSecond(-124_302_816_011L, 999_999_999));
        Map<String, Map<Key, byte[]>> layout = Map.of(
                "rows/orders", Map.of(Key.of(1), Order.CODEC.encode(FIRST)),
                "entries/orders/email", Map.of(Key.of("a@x"), Key.of(1).toBytes()),
                "keys/orders/email", Map.of(Key.of(1), Key.of("a@x").toBytes()),
                "entries/orders/customer", Map.of(placed.concat(Key.of(1)), new byte[0]),
                "keys/orders/customer", Map.of(Key.of(1), placed.toBytes()));
        assertThat(store.indexNames()).hasSameSizeAs(layout.keySet());
        layout.forEach((name, rows) -> rows.forEach((key, value) -> assertThat(store.index("tidemark.table." + name)
                        .get(key)
                        .orElseThrow()
                        .value())
                .isEqualTo(value)));
        UUID email = UUID.nameUUIDFromBytes(ValueCodec.text().encode("email/0,1,0,TEXT:5:email;"));
        assertThat(store.doneThrough("tidemark.table.state/orders/email")).contains(Key.of(email, 0));
        assertThat(store.doneThrough("tidemark.table.id/orders")).contains(Key.of(2));
        assertThat(Collections.singleton(Descending.standIn("a\0"))).containsExactly(new byte[] {-98, -2, -2, -1});

        store.watermark("tidemark.table/orders").advance(Key.of(2));
        assertThatThrownBy(() -> ordersIn(store)).isInstanceOf(UnsupportedFormatException.class);
    }
}
