package dev.tidemark.races;

import java.util.stream.LongStream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class WorkflowRacesTest {
    @ParameterizedTest
    @EnumSource
    @Timeout(value = 600, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void anOutcomeIsCommittedIfAndOnlyIfItsWorkIsUnchanged(RaceRun workflow) {
        Long replayed = Long.getLong("races.seed");
        (replayed == null ? LongStream.range(0, Long.getLong("races.seeds", 20)) : LongStream.of(replayed))
                .forEach(workflow::run);
    }
}
