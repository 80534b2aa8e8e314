package dev.tidemark.bench.suite;

import dev.tidemark.bench.stores.StoreKind;
import java.util.EnumSet;
import java.util.List;

/** How much of the suite runs, unless the user selects otherwise. */
enum Profile {
    /** Every benchmark once on every store, in one JVM. It shows that they run, and its times mean nothing. */
    SMOKE,
    QUICK,
    /** The figures behind the targets for scattered writes, and the reads that those must not slow. */
    WRITES,
    FULL;

    /** In a shorter window RocksDB may never compact. */
    private static final int LONG_WINDOW_SECONDS = 60;

    /** Whether it spends the time that figures need to be published. */
    boolean isThorough() {
        return this == WRITES || this == FULL;
    }

    /** Zero leaves the window to the benchmark's annotations. */
    int windowSeconds() {
        return isThorough() ? LONG_WINDOW_SECONDS : 0;
    }

    List<Long> rows() {
        return switch (this) {
            case SMOKE -> List.of(10_000L);
            case QUICK -> List.of(2_000_000L);
            case WRITES -> List.of(10_000_000L, 100_000_000L);
            case FULL -> List.of(1_000_000L, 10_000_000L, 100_000_000L);
        };
    }

    List<StoreKind> stores() {
        return this == QUICK
                ? List.of(StoreKind.TIDEMARK, StoreKind.LMDB, StoreKind.MAPDB, StoreKind.CHRONICLE)
                : List.copyOf(EnumSet.complementOf(EnumSet.of(StoreKind.BASELINE)));
    }
}
