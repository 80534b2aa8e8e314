package dev.tidemark.cli.bench;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tidemark.gate.support.BadInputException;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.PrintWriter;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.io.file.PathUtils;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.ExitCode;

/** The JVM that runs the suite, and its scratch folder. Neither outlives this command, even after Ctrl-C. */
final class SuiteProcess {
    private static final String JAR = "benchmarks.jar";
    /** Starts the line by which the suite refuses a request. */
    private static final String REFUSAL = "refused: ";

    private final Path scratch;
    private @Nullable Process process;

    private SuiteProcess(Path scratch) {
        this.scratch = scratch;
    }

    /** In the project that the property {@code tidemark.home} names, or else beside {@code tidemark.jar}. */
    static Path findJar() {
        String home = System.getProperty("tidemark.home");
        Path jar = home == null
                ? Path.of(System.getProperty("java.class.path"))
                        .toAbsolutePath()
                        .resolveSibling(JAR)
                : Path.of(home, "bench", "target", JAR);
        if (!Files.isRegularFile(jar)) {
            throw new BadInputException(jar + " is missing. ./tidemark bench builds it, and so does mvn package.");
        }
        return jar;
    }

    /**
     * Runs the suite, copies its progress to {@code progress}, and returns its exit code. Scratch files go in the data
     * folder or the output folder, since the temporary folder is often in memory, where a sync does nothing.
     */
    static int run(Path jar, Map<String, Object> request, Path out, @Nullable Path data, PrintWriter progress)
            throws IOException, InterruptedException {
        Path scratch = Files.createTempDirectory(data == null ? out : data, "scratch");
        SuiteProcess suite = new SuiteProcess(scratch.toAbsolutePath());
        Runtime.getRuntime().addShutdownHook(new Thread(suite::stop));
        try {
            return relay(suite.start(jar, request, data == null ? scratch : data), progress);
        } finally {
            suite.stop();
        }
    }

    private synchronized Process start(Path jar, Map<String, Object> request, Path data) throws IOException {
        Path requestFile = scratch.resolve("request.json");
        new ObjectMapper().writeValue(requestFile.toFile(), request);
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        ProcessBuilder builder = new ProcessBuilder(
                java, "-XX:+UseParallelGC", "-Xmx3g", "-jar", jar.toString(), "--suite", requestFile.toString());
        builder.environment().put("TIDEMARK_BENCH_DATA", data.toAbsolutePath().toString());
        builder.environment().put("TIDEMARK_BENCH_SCRATCH", scratch.toString());
        process = builder.redirectErrorStream(true).start();
        return process;
    }

    private static int relay(Process process, PrintWriter progress) throws IOException, InterruptedException {
        try (BufferedReader lines = process.inputReader(UTF_8)) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                if (line.startsWith(REFUSAL) && process.waitFor() == ExitCode.USAGE) {
                    throw new BadInputException(line.substring(REFUSAL.length()));
                }
                progress.println(line);
                progress.flush();
            }
        }
        return process.waitFor();
    }

    /** Asks the suite and its forks to end, which lets them delete the native libraries that they unpacked. */
    private synchronized void stop() {
        if (process != null) {
            List<ProcessHandle> family = Stream.concat(Stream.of(process.toHandle()), process.descendants())
                    .toList();
            family.forEach(ProcessHandle::destroy);
            family.forEach(member -> member.onExit().join());
            process = null;
        }
        try {
            if (Files.exists(scratch)) {
                PathUtils.deleteDirectory(scratch);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
