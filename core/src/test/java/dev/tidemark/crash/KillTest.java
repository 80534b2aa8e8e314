package dev.tidemark.crash;

import static org.junit.jupiter.api.Assertions.assertTrue;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class KillTest {
    @Test
    @Timeout(value = 300, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void aKilledWriterLosesNoAcknowledgedCommit() {
        KillRun.Totals totals = KillRun.run(1, 8);
        assertTrue(totals.commits() > 0 && totals.images() > 0, totals::toString);
    }
}
