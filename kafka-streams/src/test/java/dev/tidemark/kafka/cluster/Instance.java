package dev.tidemark.kafka.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** A JVM that runs {@link InstanceMain}, and the counts that it last reported. */
public final class Instance {
    private static final Pattern COUNT = Pattern.compile("(\\w+)=(\\d+)");

    private final String name;
    private final Path log;
    private final Process process;
    private final Queue<String> otherOutput = new ConcurrentLinkedQueue<>();
    private volatile Map<String, Long> counts = Map.of();
    private boolean killed;

    Instance(String name, Class<? extends Application> application, Map<String, String> config, Path dir)
            throws IOException {
        this.name = name;
        log = dir.resolve(name + ".log");
        List<String> command = new ArrayList<>(List.of(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-ea",
                "-Xmx256m",
                "-XX:+UseSerialGC",
                "-XX:TieredStopAtLevel=1",
                "-XX:-UsePerfData",
                "-Djava.io.tmpdir=" + dir, // A killed JVM leaves the native libraries that it unpacked.
                "-Dcluster.log=info",
                "-cp",
                System.getProperty("java.class.path"),
                InstanceMain.class.getName(),
                application.getName()));
        config.forEach((key, value) -> command.add(key + "=" + value));
        process = new ProcessBuilder(command)
                .redirectError(Redirect.appendTo(log.toFile()))
                .start();
        Thread reader = new Thread(this::readReports, "reports of " + name);
        reader.setDaemon(true);
        reader.start();
    }

    public String name() {
        return name;
    }

    public long pid() {
        return process.pid();
    }

    /** Whether it is running with exactly these tasks. */
    public boolean runs(int active, int standby) {
        Map<String, Long> now = counts;
        return now.getOrDefault(InstanceMain.ACTIVE, -1L) == active && now.get(InstanceMain.STANDBY) == standby;
    }

    long count(String what) {
        return counts.getOrDefault(what, 0L);
    }

    /** Sends SIGKILL, and waits for the process to end. */
    public void kill() {
        killed = true;
        process.destroyForcibly().onExit().join();
    }

    /** Stops the process as a long pause would. A shell wakes it when its input closes, so also if this JVM dies. */
    void freezeDuring(Runnable action) throws IOException {
        String script = "trap '' HUP INT TERM; kill -STOP $0; read nothing; kill -CONT $0";
        Process shell = new ProcessBuilder("sh", "-c", script, Long.toString(pid())).start();
        try {
            action.run();
        } finally {
            shell.getOutputStream().close();
            shell.onExit().join();
        }
    }

    boolean killed() {
        return killed;
    }

    boolean failed() {
        return !killed && !process.isAlive();
    }

    String describe() {
        try {
            String text = new String(Files.readAllBytes(log), UTF_8);
            return "%s %s, with %s and %s. Its log ends:%n%s"
                    .formatted(
                            name,
                            process.isAlive() ? "is alive" : "exited with " + process.exitValue(),
                            counts,
                            otherOutput,
                            text.substring(Math.max(0, text.length() - 8_000)));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void readReports() {
        try (BufferedReader lines = process.inputReader(UTF_8)) {
            for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                if (line.startsWith("{") && line.endsWith("}")) {
                    Matcher matcher = COUNT.matcher(line);
                    counts = matcher.results()
                            .collect(Collectors.toMap(count -> count.group(1), count -> Long.valueOf(count.group(2))));
                } else {
                    otherOutput.add(line);
                }
            }
        } catch (IOException closedByKill) {
            otherOutput.add(closedByKill.toString());
        }
    }
}
