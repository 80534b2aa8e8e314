package dev.tidemark.gate.run;

import dev.tidemark.gate.jmh.BenchmarkId;
import dev.tidemark.gate.jmh.JmhFile;
import dev.tidemark.gate.jmh.JmhResult;
import dev.tidemark.gate.support.BadInputException;
import dev.tidemark.gate.support.Workspace;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.regex.Pattern;

/** An executable JMH jar, run on the JVM that runs the gate. */
public final class JmhJar implements Build {
    public static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();

    private static final Pattern METHOD = Pattern.compile("(\\p{javaJavaIdentifierPart}+\\.)+\\S+");

    private final String name;
    private final Path jar;
    private final String pattern;
    private final JmhFlags flags;
    private final Workspace workspace;
    private final UnaryOperator<ProcessBuilder> setUp;
    private String lastOutput = "";

    /** @param setUp adjusts each process before it starts */
    public JmhJar(
            String name,
            Path jar,
            String pattern,
            JmhFlags flags,
            Workspace workspace,
            UnaryOperator<ProcessBuilder> setUp) {
        this.name = name;
        this.jar = existing(jar);
        this.pattern = pattern;
        this.flags = flags;
        this.workspace = workspace;
        this.setUp = setUp;
    }

    static Path existing(Path jar) {
        if (!Files.isRegularFile(jar)) {
            throw new BadInputException(jar + ": no such jar.");
        }
        return jar;
    }

    @Override
    public String name() {
        return name;
    }

    @Override
    public List<String> methods() {
        run(List.of(pattern, "-l"), flags.all());
        List<String> methods = workspace
                .output()
                .lines()
                .dropWhile(line -> !line.startsWith("Benchmarks:"))
                .filter(METHOD.asMatchPredicate())
                .toList();
        if (methods.isEmpty()) {
            throw new BadInputException(name + ": lists no JMH benchmark that matches '" + pattern + "'.");
        }
        return methods;
    }

    @Override
    public List<JmhResult> forkEach(String method) {
        return measure(method, flags.all());
    }

    @Override
    public Optional<JmhResult> fork(BenchmarkId id) {
        return measure(id.name(), flags.narrowedTo(id)).stream()
                .filter(result -> result.id().equals(id))
                .findFirst();
    }

    @Override
    public String lastOutput() {
        return lastOutput;
    }

    private List<JmhResult> measure(String method, List<String> options) {
        // A new file each time, so that an aborted run can never pass off the previous results as its own.
        Path results = workspace.newPath();
        String only = "^" + Pattern.quote(method) + "$";
        run(List.of(only, "-f", "1", "-rf", "json", "-rff", results.toString()), options);
        return JmhFile.readAllowingNone(results);
    }

    private void run(List<String> task, List<String> options) {
        // Java would take a relative path that starts with @ for a file of arguments.
        List<String> command =
                new ArrayList<>(List.of(JAVA, "-jar", jar.toAbsolutePath().toString()));
        command.addAll(task);
        command.addAll(options);
        int exitCode = workspace.run(setUp.apply(new ProcessBuilder(command)));
        lastOutput = workspace.outputTail();
        if (exitCode != 0) {
            throw new BadInputException(
                    name + ": did not run as a JMH jar (exit code " + exitCode + "):\n" + lastOutput);
        }
    }
}
