package dev.tidemark.space;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.condition.OS;

/** A small tmpfs on a test's own temporary folder. Where mounting is not allowed, the test is skipped. */
public record SmallDisk(Path root) implements AutoCloseable {
    public static SmallDisk mountOn(Path folder, int mebibytes) {
        assumeTrue(OS.LINUX.isCurrentOs(), "Only Linux has tmpfs");
        String refusal = run("mount", "-t", "tmpfs", "-o", "size=" + mebibytes + "m", "tmpfs", folder.toString());
        assumeTrue(refusal.isEmpty(), () -> "A real full disk needs the right to mount a tmpfs: " + refusal);
        return new SmallDisk(folder);
    }

    public long usedBytes() {
        return root.toFile().getTotalSpace() - root.toFile().getFreeSpace();
    }

    /** Takes all the space but {@code sparedBytes}, as another program might, and returns the file that holds it. */
    public Path fill(long sparedBytes) throws IOException {
        Path ballast = Files.createTempFile(root, "ballast", "");
        try (OutputStream out = Files.newOutputStream(ballast)) {
            out.write(new byte[(int) (root.toFile().getFreeSpace() - sparedBytes)]);
        }
        return ballast;
    }

    /** Lazily, because a test that failed may have left a store open. */
    @Override
    public void close() {
        assertThat(run("umount", "-l", root.toString())).isEmpty();
    }

    /** Returns why the command failed, or nothing. */
    private static String run(String... command) {
        try {
            Process process =
                    new ProcessBuilder(command).redirectErrorStream(true).start();
            String printed = new String(process.getInputStream().readAllBytes(), UTF_8);
            return process.waitFor() == 0 ? "" : command[0] + " failed: " + printed;
        } catch (IOException | InterruptedException failure) {
            return failure.toString();
        }
    }
}
