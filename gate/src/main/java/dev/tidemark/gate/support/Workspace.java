package dev.tidemark.gate.support;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A temporary folder and the one child process at work in it. Both go on close, and when the JVM is told to stop. */
public final class Workspace implements AutoCloseable {
    private static final int TAIL_LINES = 40;

    private final Path folder;
    private final Path log;
    private final Thread onShutdown = new Thread(this::discard);
    private @Nullable Process child;
    private boolean discarded;
    private int pathsGiven;

    public Workspace() {
        try {
            folder = Files.createTempDirectory("tidemark-gate-");
        } catch (IOException e) {
            throw new BadInputException("cannot create a temporary folder: " + e, e);
        }
        log = newPath();
        Runtime.getRuntime().addShutdownHook(onShutdown);
    }

    /** A path in the folder that does not exist yet. */
    public Path newPath() {
        return folder.resolve(Integer.toString(pathsGiven++));
    }

    /** Runs a command to its end and returns its exit code. */
    public int run(ProcessBuilder command) {
        try {
            Process process = start(command.redirectErrorStream(true).redirectOutput(log.toFile()));
            process.getOutputStream().close();
            int exitCode = process.waitFor();
            checkNotDiscarded();
            return exitCode;
        } catch (IOException e) {
            throw new BadInputException(String.valueOf(e.getMessage()), e);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new BadInputException("interrupted.", e);
        }
    }

    private synchronized Process start(ProcessBuilder command) throws IOException {
        checkNotDiscarded();
        child = command.start();
        return child;
    }

    private synchronized void checkNotDiscarded() {
        if (discarded) {
            throw new BadInputException("interrupted.");
        }
    }

    /** What the latest command printed. */
    public String output() {
        try {
            return new String(Files.readAllBytes(log), Charset.defaultCharset());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    public String outputTail() {
        List<String> lines = output().lines().filter(line -> !line.isBlank()).toList();
        return String.join("\n", lines.subList(Math.max(0, lines.size() - TAIL_LINES), lines.size()));
    }

    @Override
    public void close() {
        discard();
        try {
            Runtime.getRuntime().removeShutdownHook(onShutdown);
        } catch (IllegalStateException ignored) {
            // The JVM is already stopping, and the hook will find nothing left to do.
        }
    }

    private synchronized void discard() {
        if (discarded) {
            return;
        }
        discarded = true;
        if (child != null && child.isAlive()) {
            List<ProcessHandle> forks = child.descendants().toList();
            child.destroyForcibly();
            forks.forEach(ProcessHandle::destroyForcibly);
            child.onExit().join();
        }
        try (Stream<Path> paths = Files.walk(folder)) {
            paths.sorted(Comparator.reverseOrder()).map(Path::toFile).forEach(File::delete);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
