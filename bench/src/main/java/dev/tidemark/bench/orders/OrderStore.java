package dev.tidemark.bench.orders;

import dev.tidemark.bench.stores.StoreKind;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.LongStream;

/** Orders by id, with a unique index by email, and another by customer and then newest first. */
public interface OrderStore extends AutoCloseable {
    /** Here {@code MVSTORE} is H2's SQL engine, which runs on it. */
    List<StoreKind> STORES = List.of(StoreKind.TIDEMARK, StoreKind.SQLITE, StoreKind.MVSTORE);

    /** What a commit survives once it has returned. */
    enum Commits {
        /** Nothing is promised. Only H2 has such a setting, its default, so the others do as for {@link #BUFFERED}. */
        DELAYED,
        /** A killed process. */
        BUFFERED,
        /** A power cut. */
        SYNCED
    }

    /** Opens the table in an existing folder, and creates it there if the folder is empty. */
    static OrderStore open(StoreKind kind, Path folder, Commits commits) throws Exception {
        return switch (kind) {
            case TIDEMARK, BASELINE -> {
                kind.requireItsClasses();
                yield new TidemarkOrders(folder, commits, true);
            }
            case SQLITE -> new SqliteOrders(folder, commits);
            case MVSTORE -> new H2Orders(folder, commits);
            default -> throw new IllegalArgumentException("there is no table of orders on " + kind.label());
        };
    }

    /** A run's rows make a tenth as many orders. */
    static long ordersFor(long rows) {
        return Math.max(1, rows / 10);
    }

    /** Adds the orders from id 0 up. */
    default void load(long orders) throws Exception {
        for (long first = 0; first < orders; first += 10_000) {
            insert(LongStream.range(first, Math.min(orders, first + 10_000))
                    .mapToObj(id -> Order.numbered(id, orders))
                    .toList());
        }
    }

    /** Adds new orders in one commit. */
    void insert(List<Order> orders) throws Exception;

    Order byEmail(String email) throws Exception;

    /** A customer's newest orders. */
    List<Order> newestOf(String customer, int limit) throws Exception;

    /** Of all orders, by customer and then newest first. */
    List<Order> pageAt(long offset, int limit) throws Exception;

    /** Leaves a loaded store as compact as its own tools make it. Only closing may follow. */
    void compact() throws Exception;

    /** Brings every row and both indexes into memory. */
    void warm() throws Exception;

    /** Makes earlier writes survive a power cut. */
    void settle() throws Exception;

    @Override
    void close();
}
