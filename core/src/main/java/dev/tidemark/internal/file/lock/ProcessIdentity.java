package dev.tidemark.internal.file.lock;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.internal.file.os.Platform;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.stream.Stream;

/**
 * Tells one process from every other, also from a later one with the same id.
 *
 * @param started in units of the OS's choosing
 * @param boot stands for the machine since it last started
 * @param namespace stands for the container. Process ids mean nothing outside it.
 */
record ProcessIdentity(long pid, long started, int boot, int namespace) {
    private static final Path PROC = Path.of("/proc");
    private static final long NOT_RUNNING = -1;

    // In a process's stat file, counted from the end of its name.
    private static final int STATE_FIELD = 0;
    private static final int START_FIELD = 19;

    static final ProcessIdentity CURRENT = current();

    private static ProcessIdentity current() {
        long pid = ProcessHandle.current().pid();
        try {
            return new ProcessIdentity(
                    pid,
                    startOf(pid),
                    Files.readString(PROC.resolve("sys/kernel/random/boot_id")).hashCode(),
                    Files.readSymbolicLink(PROC.resolve("self/ns/pid"))
                            .toString()
                            .hashCode());
        } catch (IOException notLinux) {
            return new ProcessIdentity(pid, startOf(pid), 0, 0);
        }
    }

    /** On Linux the JDK's start time moves with the clock, and it takes a dead child for alive until it is reaped. */
    private static long startOf(long pid) {
        if (!Platform.IS_LINUX) {
            return ProcessHandle.of(pid)
                    .flatMap(process -> process.info().startInstant())
                    .map(Instant::toEpochMilli)
                    .orElse(NOT_RUNNING);
        }
        try {
            String stat = new String(Files.readAllBytes(PROC.resolve(pid + "/stat")), UTF_8);
            String[] fields = stat.substring(stat.lastIndexOf(')') + 2).split(" ", START_FIELD + 2);
            return "ZX".contains(fields[STATE_FIELD]) ? NOT_RUNNING : Long.parseLong(fields[START_FIELD]);
        } catch (IOException gone) {
            return NOT_RUNNING;
        }
    }

    /** Whether it ran in another container of this machine, where it cannot be told whether it still does. */
    boolean isOutOfSight() {
        return boot == CURRENT.boot && namespace != CURRENT.namespace;
    }

    /** False for a process that is out of sight. */
    boolean isRunning() {
        return boot == CURRENT.boot
                && namespace == CURRENT.namespace
                && started != NOT_RUNNING
                && started == startOf(pid);
    }

    /** True unless the OS shows that it has not. */
    boolean mayHaveOpen(Object fileKey) {
        try (Stream<Path> descriptors = Files.list(PROC.resolve(pid + "/fd"))) {
            for (Path descriptor : descriptors.toList()) {
                if (fileKey.equals(Platform.keyAt(descriptor))) {
                    return true;
                }
            }
            return false;
        } catch (IOException | UncheckedIOException hidden) {
            return true;
        }
    }
}
