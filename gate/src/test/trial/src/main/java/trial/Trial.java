package trial;

import java.util.Arrays;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** Two benchmarks, one in each direction. Each does 20% more work if the jar holds a file named slow-NAME. */
@State(Scope.Thread)
@OutputTimeUnit(TimeUnit.MICROSECONDS)
@Warmup(iterations = 1, time = 100, timeUnit = TimeUnit.MILLISECONDS)
@Measurement(iterations = 1, time = 100, timeUnit = TimeUnit.MILLISECONDS)
public class Trial {
    private final long[] keys = new long[16_384];
    private final SplittableRandom random = new SplittableRandom(1);
    private final int hashSteps = steps("hash");
    private final int searchSteps = steps("search");

    public Trial() {
        Arrays.setAll(keys, i -> 3L * i);
    }

    private static int steps(String benchmark) {
        return Trial.class.getResource("/slow-" + benchmark) == null ? 100 : 120;
    }

    @Benchmark
    @BenchmarkMode(Mode.AverageTime)
    public long hash() {
        long hash = 0;
        for (int i = 0; i < 10 * hashSteps; i++) {
            hash = Long.rotateLeft(hash ^ keys[i], 27) * 0x9E3779B97F4A7C15L;
        }
        return hash;
    }

    @Benchmark
    @BenchmarkMode(Mode.Throughput)
    public long search() {
        long sum = 0;
        for (int i = 0; i < searchSteps; i++) {
            sum += Arrays.binarySearch(keys, random.nextInt(3 * keys.length));
        }
        return sum;
    }
}
