package dev.tidemark.internal.file.local;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.concurrency.Race;
import dev.tidemark.internal.file.DiskFile;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.locks.LockSupport;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** {@code FileChannel.map} throws if it is interrupted, even when it has mapped, and nothing could end that mapping. */
@EnabledOnOs(OS.LINUX)
class MappingUnderInterruptsTest {
    @TempDir
    Path directory;

    @Test
    void noMappingOutlastsItsFile() throws IOException {
        try (DiskFile file = new LocalDisk(directory).open("data");
                Race race = new Race()) {
            file.setLength(4096);
            Thread mapper = race.start(() -> {
                for (int round = 0; round < 1000; round++) {
                    Thread.interrupted();
                    file.map(0, 4096);
                    file.unmap();
                }
            });
            race.repeat(() -> {
                mapper.interrupt();
                LockSupport.parkNanos(50_000);
            });
            race.await(() -> !mapper.isAlive());
        }

        assertThat(Files.readAllLines(Path.of("/proc/self/maps")))
                .filteredOn(line -> line.contains(directory.toString()))
                .isEmpty();
    }
}
