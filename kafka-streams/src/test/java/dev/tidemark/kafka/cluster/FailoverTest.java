package dev.tidemark.kafka.cluster;

import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** One round on a real broker. {@code .ci/kafka-failover} runs ten, with transactional stores on and off. */
class FailoverTest {
    @Test
    void aKillLeavesExactCountsAndEachTimersOutputOnce(@TempDir Path dir) throws Exception {
        Failover.run(dir, "true", 1, 15, new PrintStream(OutputStream.nullOutputStream()));
    }
}
