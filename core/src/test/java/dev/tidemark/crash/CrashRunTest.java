package dev.tidemark.crash;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.function.LongPredicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CrashRunTest {
    private static final int CRASHES_PER_KIND = 2000;

    @ParameterizedTest
    @CsvSource({
        "NONE, false",
        "NONE, true",
        "FAILED_IO, false",
        "FAILED_IO, true",
        "FULL_DISK, false",
        "FULL_DISK, true"
    })
    void everyCrashLeavesAWholeCommitNoOlderThanPromised(CrashRun.Trouble trouble, boolean onWindows) {
        LongPredicate isOfThisKind =
                seed -> CrashRun.Trouble.of(seed) == trouble && CrashRun.startsOnWindows(seed) == onWindows;
        Long replayed = Long.getLong("crash.seed");
        if (replayed != null) {
            if (isOfThisKind.test(replayed)) {
                CrashRun.run(replayed);
            }
            return;
        }
        long crashes = 0;
        for (long seed = 0; crashes < CRASHES_PER_KIND; seed++) {
            crashes += isOfThisKind.test(seed) ? CrashRun.run(seed) : 0;
        }
    }

    @Test
    void aSeedReplaysTheSameRun() {
        assertEquals(CrashRun.run(1000), CrashRun.run(1000));
    }
}
