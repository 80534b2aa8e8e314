package dev.tidemark.bench;

import dev.tidemark.bench.harness.Figures;
import dev.tidemark.bench.harness.Scratch;
import dev.tidemark.bench.harness.Sized;
import dev.tidemark.bench.orders.Order;
import dev.tidemark.bench.orders.OrderStore;
import dev.tidemark.bench.orders.TidemarkOrders;
import dev.tidemark.bench.stores.StoreKind;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Level;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;
import org.openjdk.jmh.annotations.Warmup;

/**
 * Builds a unique index of random emails over {@code rows} orders in a heap of 128 MiB, while another thread rewrites a
 * random order each millisecond. It records that thread's longest commit. A small build comes first, to warm the JIT.
 */
@Fork(value = 1, jvmArgs = "-Xmx128m")
@BenchmarkMode(Mode.SingleShotTime)
@OutputTimeUnit(TimeUnit.MILLISECONDS)
@Warmup(iterations = 0)
@Measurement(iterations = 1)
public class IndexBuilds extends Sized {
    private static final long REHEARSAL_ROWS = 300_000;

    @Param("SYNCED")
    public OrderStore.Commits commits;

    private Scratch scratch;
    private TidemarkOrders table;
    private long orders;
    private long longestNanos;

    @Setup(Level.Iteration)
    public void open() throws Exception {
        StoreKind.named(store).requireItsClasses();
        load(Math.min(rows, REHEARSAL_ROWS));
        buildIndex();
        table.close();
        scratch.close();
        load(rows);
    }

    private void load(long count) throws Exception {
        orders = count;
        scratch = new Scratch();
        try (TidemarkOrders loading = new TidemarkOrders(scratch.path(), OrderStore.Commits.BUFFERED, false)) {
            loading.load(orders);
        }
        table = new TidemarkOrders(scratch.path(), commits, false);
    }

    @Benchmark
    public void buildIndex() {
        table.addEmailIndex();
        CompletableFuture<Long> built = CompletableFuture.supplyAsync(table::awaitEmailIndex);
        longestNanos = 0;
        while (!built.isDone()) {
            // An id past the table's gives the row another email, so that the build has to let its old entry go.
            Order other = Order.numbered(orders + random.nextLong(Long.MAX_VALUE / 1000), orders);
            List<Order> order = List.of(new Order(random.nextLong(orders), other.email(), other.customer(), 0, 0));
            long startNanos = System.nanoTime();
            table.insert(order);
            longestNanos = Math.max(longestNanos, System.nanoTime() - startNanos);
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
        }
        if (built.join() != orders) {
            throw new IllegalStateException("The index has " + built.join() + " rows instead of " + orders);
        }
    }

    @TearDown(Level.Iteration)
    public void close() {
        Figures.record("longestCommit", longestNanos / 1e3, "us/op");
        Figures.record("heapLimit", (double) Runtime.getRuntime().maxMemory(), "B");
        table.close();
        scratch.close();
    }
}
