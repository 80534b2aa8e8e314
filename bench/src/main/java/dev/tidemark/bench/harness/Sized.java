package dev.tidemark.bench.harness;

import dev.tidemark.fixtures.Timers;
import java.util.SplittableRandom;
import org.openjdk.jmh.annotations.Param;

/** A benchmark on a store of a given size. Every store meets the same random positions. */
public abstract class Sized extends Forked {
    private static final long SEED = 20_270_101;

    protected final SplittableRandom random = new SplittableRandom(SEED);

    @Param("1000000")
    public long rows;

    /** A time with about {@code limit} rows or more on each side of it. */
    protected final long randomStart(SplittableRandom source, int limit) {
        return Timers.time(source.nextLong(limit, rows - limit));
    }
}
