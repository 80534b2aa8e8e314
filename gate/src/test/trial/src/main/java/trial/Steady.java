package trial;

import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** A chain of arithmetic that touches no memory. It does 5% more work if the jar holds a file named slow-mix. */
@State(Scope.Thread)
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Warmup(iterations = 2, time = 50, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 1, time = 200, timeUnit = TimeUnit.MILLISECONDS)
public class Steady {
    private final int steps = Steady.class.getResource("/slow-mix") == null ? 2000 : 2100;
    private long state = 1;

    @Benchmark
    public long mix() {
        long mixed = state;
        for (int i = 0; i < steps; i++) {
            mixed = (mixed ^ (mixed >>> 29)) * 0x9E3779B97F4A7C15L;
        }
        state = mixed;
        return mixed;
    }
}
