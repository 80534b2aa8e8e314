package dev.tidemark.kafka.bench;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.openjdk.jmh.infra.BenchmarkParams;
import org.openjdk.jmh.infra.IterationParams;
import org.openjdk.jmh.profile.InternalProfiler;
import org.openjdk.jmh.results.AggregationPolicy;
import org.openjdk.jmh.results.IterationResult;
import org.openjdk.jmh.results.ScalarResult;

/** The peaks of a fork's memory and files, sampled twice a second. It needs Linux, and a heap that is touched at the start. */
public final class Footprint implements InternalProfiler {
    private static final double MIB = 1 << 20;

    private ScheduledExecutorService sampler;
    private long offHeapBytes;
    private long fileBytes;

    @Override
    public String getDescription() {
        return "Peak memory outside the heap, and the size of the store's files";
    }

    @Override
    public synchronized void beforeIteration(BenchmarkParams benchmark, IterationParams iteration) {
        offHeapBytes = fileBytes = 0;
        sampler = Executors.newSingleThreadScheduledExecutor();
        var unused = sampler.scheduleAtFixedRate(this::sample, 0, 500, TimeUnit.MILLISECONDS);
    }

    private synchronized void sample() {
        offHeapBytes =
                Math.max(offHeapBytes, bytes("RssAnon:") - Runtime.getRuntime().maxMemory());
        fileBytes = Math.max(fileBytes, size(Task.DATA.toFile()));
    }

    private static long bytes(String field) {
        try (Stream<String> lines = Files.lines(Path.of("/proc/self/status"))) {
            String line =
                    lines.filter(next -> next.startsWith(field)).findFirst().orElseThrow();
            return 1024 * Long.parseLong(line.replaceAll("\\D", ""));
        } catch (IOException cause) {
            throw new UncheckedIOException(cause);
        }
    }

    /** Unlike a walk, this does not mind a file that a compaction deletes meanwhile. */
    private static long size(File file) {
        File[] children = file.listFiles();
        return children == null
                ? file.length()
                : Arrays.stream(children).mapToLong(Footprint::size).sum();
    }

    @Override
    public synchronized List<ScalarResult> afterIteration(
            BenchmarkParams benchmark, IterationParams iteration, IterationResult result) {
        sampler.shutdownNow();
        return List.of(peak("offHeap", offHeapBytes), peak("files", fileBytes));
    }

    private static ScalarResult peak(String name, long bytes) {
        return new ScalarResult(name, bytes / MIB, "MiB", AggregationPolicy.MAX);
    }
}
