package dev.tidemark.bench.orders;

import dev.tidemark.Column;
import dev.tidemark.Durability;
import dev.tidemark.Key;
import dev.tidemark.Options;
import dev.tidemark.Range;
import dev.tidemark.Store;
import dev.tidemark.map.KeyCodec;
import dev.tidemark.map.ValueCodec;
import dev.tidemark.table.SecondaryIndex;
import dev.tidemark.table.Table;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;

/** A {@link Table} with default options. Each read takes a fresh view of the store. */
public final class TidemarkOrders implements OrderStore {
    private static final ValueCodec<Order> CODEC = ValueCodec.of(Order::toBytes, Order::fromBytes);
    private static final SecondaryIndex<Order> EMAIL = SecondaryIndex.<Order>of(
                    "email", order -> Key.of(order.email()), Column.text("email"))
            .unique();
    private static final SecondaryIndex<Order> CUSTOMER = SecondaryIndex.<Order>of(
                    "customer",
                    order -> Key.of(order.customer(), Instant.ofEpochMilli(order.placedAtMillis())),
                    Column.text("customer"),
                    Column.instant("placedAt"))
            .descending("placedAt");

    private final Store store;
    private Table<Long, Order> orders;

    public TidemarkOrders(Path folder, Commits commits, boolean hasIndexes) {
        Durability durability = commits == Commits.SYNCED ? Durability.SYNCED : Durability.BUFFERED;
        store = Store.open(folder, Options.defaults().withDurability(durability));
        orders = hasIndexes
                ? Table.open(store, "orders", KeyCodec.int64(), CODEC, EMAIL, CUSTOMER)
                : Table.open(store, "orders", KeyCodec.int64(), CODEC);
    }

    /** Opens the table again with the index by email, whose build starts. */
    public void addEmailIndex() {
        orders = Table.open(store, "orders", KeyCodec.int64(), CODEC, EMAIL);
    }

    /** Waits for that build, and returns the size of the index. */
    public long awaitEmailIndex() {
        orders.awaitIndexes();
        return orders.by("email").count(Range.all());
    }

    @Override
    public void insert(List<Order> added) {
        store.write(tx -> {
            Table<Long, Order> inside = orders.in(tx);
            added.forEach(order -> inside.put(order.id(), order));
        });
    }

    @Override
    public Order byEmail(String email) {
        return orders.by("email").get(Key.of(email)).orElseThrow();
    }

    @Override
    public List<Order> newestOf(String customer, int limit) {
        return orders.by("customer")
                .page(Range.all().prefix(Key.of(customer)), limit)
                .values();
    }

    @Override
    public List<Order> pageAt(long offset, int limit) {
        return orders.by("customer").pageAt(Range.all(), offset, limit).values();
    }

    @Override
    public void compact() {
        store.compact();
    }

    @Override
    public void warm() {
        store.indexNames().forEach(name -> store.index(name).stream(Range.all()).forEach(row -> {}));
    }

    @Override
    public void settle() {
        store.sync();
    }

    @Override
    public void close() {
        store.close();
    }
}
