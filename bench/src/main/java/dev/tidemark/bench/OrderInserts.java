package dev.tidemark.bench;

import dev.tidemark.bench.harness.DataSet;
import dev.tidemark.bench.harness.Scratch;
import dev.tidemark.bench.harness.Writing;
import dev.tidemark.bench.orders.Order;
import dev.tidemark.bench.orders.OrderStore;
import dev.tidemark.bench.stores.StoreKind;
import java.util.List;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/** Adds the next order in a commit of its own. Its entries go to random places in both secondary indexes. */
public class OrderInserts extends Writing {
    @Param("BUFFERED")
    public OrderStore.Commits commits;

    private Scratch copy;
    private OrderStore table;
    private long nextId;

    @Setup
    public void open() throws Exception {
        StoreKind kind = StoreKind.named(store);
        copy = new DataSet(kind, DataSet.Shape.ORDERS, rows).copy();
        table = OrderStore.open(kind, copy.path(), commits);
        table.warm();
        nextId = OrderStore.ordersFor(rows);
    }

    @Benchmark
    public void orderInsert() throws Exception {
        List<Order> order = List.of(Order.numbered(nextId++, OrderStore.ordersFor(rows)));
        long startNanos = System.nanoTime();
        table.insert(order);
        committed(startNanos, 1);
    }

    @Override
    protected void sync() throws Exception {
        table.settle();
    }

    @TearDown
    public void close() {
        table.close();
        copy.close();
    }
}
