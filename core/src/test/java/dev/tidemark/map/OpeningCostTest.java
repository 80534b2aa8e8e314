package dev.tidemark.map;

import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import dev.tidemark.Column;
import dev.tidemark.Store;
import java.lang.management.ManagementFactory;
import org.junit.jupiter.api.Test;

class OpeningCostTest {
    @Test
    void openingAMapLooksUpOneNameAmongMany() {
        try (Store store = Store.inMemory()) {
            store.write(tx -> {
                for (int i = 0; i < 20_000; i++) {
                    tx.index("index-" + i, Column.int64("key"));
                }
                assertAllocatesLittle(() -> IndexMap.open(tx, "map", KeyCodec.int64(), ValueCodec.text()));
            });
            assertAllocatesLittle(() -> IndexMap.open(store, "map", KeyCodec.int64(), ValueCodec.text()));
            assertAllocatesLittle(() -> ExpiringMap.open(store, "map", KeyCodec.int64(), ValueCodec.text()));
        }
    }

    /** A list of the names takes at least four bytes for each. */
    private static void assertAllocatesLittle(Runnable opening) {
        ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
        opening.run();
        long before = threads.getCurrentThreadAllocatedBytes();
        opening.run();
        assertThat(threads.getCurrentThreadAllocatedBytes() - before).isLessThan(40_000);
    }
}
