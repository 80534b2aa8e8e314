package dev.tidemark.bench.suite;

import dev.tidemark.bench.stores.StoreKind;
import java.util.EnumSet;
import java.util.List;

/** How much of the suite runs, unless the user selects otherwise. */
enum Profile {
    /** Every benchmark once on every store, in one JVM. It shows that they run, and its times mean nothing. */
    SMOKE,
    QUICK,
    FULL;

    List<Long> rows() {
        return switch (this) {
            case SMOKE -> List.of(10_000L);
            case QUICK -> List.of(2_000_000L);
            case FULL -> List.of(10_000_000L);
        };
    }

    List<StoreKind> stores() {
        return this == QUICK
                ? List.of(StoreKind.TIDEMARK, StoreKind.LMDB, StoreKind.MAPDB, StoreKind.CHRONICLE)
                : List.copyOf(EnumSet.complementOf(EnumSet.of(StoreKind.BASELINE)));
    }
}
