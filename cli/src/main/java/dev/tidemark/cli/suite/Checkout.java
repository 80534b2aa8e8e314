package dev.tidemark.cli.suite;

import dev.tidemark.gate.run.JmhJar;
import dev.tidemark.gate.support.BadInputException;
import dev.tidemark.gate.support.Workspace;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;

/** A working copy of Tidemark: its benchmark jar, its count baseline and its history. */
public record Checkout(Path root) {
    /** The common reads and writes. Each case costs eight forks or more, so the rest are left to a pattern. */
    public static final String DEFAULT_SELECTION =
            "\\.(Pages\\.(cursor|page)|Lookups\\.get|Puts\\.put|SyncedCheckpoints\\.checkpoint)$";

    private static final String BENCHMARKS = "bench/target/benchmarks.jar";
    private static final List<String> BUILD =
            List.of("mvn", "-B", "-q", "-Dquick", "-Dmaven.test.skip", "-pl", "bench", "-am", "package");

    /** The one that the launcher belongs to, or else the current directory. */
    public static Checkout current() {
        return new Checkout(Path.of(System.getProperty("tidemark.home", "")).toAbsolutePath());
    }

    /**
     * Has each fork of Tidemark's benchmarks load its own data, inside the workspace. Data kept from another build
     * would hide a change in how pages are filled.
     */
    public static ProcessBuilder withOwnData(ProcessBuilder command, Workspace workspace) {
        command.environment().remove("TIDEMARK_BENCH_DATA");
        command.environment()
                .putIfAbsent("TIDEMARK_BENCH_SCRATCH", workspace.newPath().toString());
        return command;
    }

    public Path benchmarks() {
        Path jar = root.resolve(BENCHMARKS);
        if (!Files.isRegularFile(jar)) {
            throw new BadInputException(jar + " is not built. Use ./tidemark, or run: " + String.join(" ", BUILD));
        }
        return jar;
    }

    public ProcessBuilder countGate(boolean update) {
        List<String> command = new ArrayList<>(List.of(
                JmhJar.JAVA,
                "-cp",
                benchmarks().toString(),
                "dev.tidemark.bench.counts.CountGate",
                root.resolve("results/counts.json").toString()));
        if (update) {
            command.add("--update");
        }
        return new ProcessBuilder(command);
    }

    /** Builds a revision in the workspace and returns its benchmark jar. The repository is only read. */
    public Path build(String revision, Workspace workspace) {
        Path sources = workspace.newPath();
        Path index = workspace.newPath();
        String failure = "cannot check out '" + revision + "' from " + root;
        require(git(index, "read-tree", "--end-of-options", revision + "^{commit}"), workspace, failure);
        require(git(index, "checkout-index", "--all", "--prefix=" + sources + "/"), workspace, failure);
        require(new ProcessBuilder(BUILD).directory(sources.toFile()), workspace, "'" + revision + "' does not build");
        Path jar = sources.resolve(BENCHMARKS);
        if (!Files.isRegularFile(jar)) {
            throw new BadInputException("'" + revision + "' has no benchmarks: its build made no " + BENCHMARKS + ".");
        }
        return jar;
    }

    private ProcessBuilder git(Path index, String... arguments) {
        List<String> command = new ArrayList<>(List.of("git", "-C", root.toString()));
        command.addAll(List.of(arguments));
        ProcessBuilder git = new ProcessBuilder(command);
        git.environment().put("GIT_INDEX_FILE", index.toString());
        return git;
    }

    private static void require(ProcessBuilder command, Workspace workspace, String failure) {
        if (workspace.run(command) != 0) {
            throw new BadInputException(failure + ":\n" + workspace.outputTail());
        }
    }
}
