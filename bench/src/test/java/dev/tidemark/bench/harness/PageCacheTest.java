package dev.tidemark.bench.harness;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assumptions.assumeThat;

import dev.tidemark.bench.stores.Adapter;
import dev.tidemark.bench.stores.Batch;
import dev.tidemark.bench.stores.Direction;
import dev.tidemark.bench.stores.Reader;
import dev.tidemark.bench.stores.Site;
import dev.tidemark.bench.stores.StoreKind;
import dev.tidemark.bench.stores.Use;
import dev.tidemark.fixtures.Timers;
import java.io.IOException;
import org.junit.jupiter.api.Test;

class PageCacheTest {
    private static final int ROWS = 50_000;
    private static final int PAGE_BYTES = 4096;

    /** The store learns of evictions by sampling, about once in 200 of these pages. */
    @Test
    void anOpenStoreWhosePagesAreEvictedGoesBackToReadingThemOneByOne() throws Exception {
        assumeThat(PageCache.obstacle()).isEmpty();
        PageCache cache = new PageCache();
        try (Scratch scratch = new Scratch();
                Adapter store = StoreKind.named("tidemark").open(new Site(scratch.path(), ROWS, Use.UNCACHED));
                Reader reader = store.reader()) {
            store.load(Batch.inOrder(ROWS, ROWS));
            long bytesInCalls = 0;
            for (int page = 0; page < 20_000 && bytesInCalls < PAGE_BYTES; page++) {
                cache.evict(scratch.path());
                long before = bytesInReadCalls();
                long fromDevice = PageCache.deviceReadBytes();
                reader.page(Timers.time(ROWS / 2), Direction.FORWARD, 50);
                assertThat(PageCache.deviceReadBytes() - fromDevice).isGreaterThanOrEqualTo(PAGE_BYTES);
                // The first round also reads the classes that it loads.
                bytesInCalls = page == 0 ? 0 : bytesInReadCalls() - before;
            }
            assertThat(bytesInCalls).isGreaterThanOrEqualTo(PAGE_BYTES);
        }
    }

    private static long bytesInReadCalls() throws IOException {
        return Long.parseLong(WriteCounters.ofProcess().getProperty("rchar"));
    }
}
