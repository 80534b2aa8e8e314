package dev.tidemark.bench.harness;

import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.SYNC;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;

class WriteCountersTest {
    private static final int FILE_BYTES = 1 << 20;

    @Test
    void whatAnotherThreadSyncsReachesEveryCounter() throws Exception {
        // Unmapping a file that another test deleted takes its dirty pages off this process's count.
        Garbage.unmap();
        Optional<WriteCounters> start = WriteCounters.read();
        assumeTrue(start.isPresent() && start.get().diskBytes().isPresent(), "no block device tells its writes");
        try (Scratch scratch = new Scratch()) {
            FutureTask<Path> write = new FutureTask<>(
                    () -> Files.write(scratch.path().resolve("file"), new byte[FILE_BYTES], CREATE, SYNC));
            new Thread(write).start();
            write.get();

            WriteCounters end = WriteCounters.read().orElseThrow();
            assertThat(end.calledBytes() - start.get().calledBytes()).isGreaterThanOrEqualTo(FILE_BYTES);
            assertThat(end.deviceBytesSince(start.get())).isGreaterThanOrEqualTo(FILE_BYTES);
        }
    }

    @Test
    void neitherALargeFolioNorAnotherProcessIsCharged() {
        WriteCounters start = new WriteCounters(0, 100, OptionalLong.of(500));
        WriteCounters folio = new WriteCounters(0, 100 + 65_536, OptionalLong.of(500 + 4_096));
        WriteCounters neighbour = new WriteCounters(0, 100 + 4_096, OptionalLong.of(500 + 1_000_000));
        assertThat(folio.deviceBytesSince(start)).isEqualTo(4_096);
        assertThat(neighbour.deviceBytesSince(start)).isEqualTo(4_096);
    }
}
