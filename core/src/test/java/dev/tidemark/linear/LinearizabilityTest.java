package dev.tidemark.linear;

import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tidemark.Durability;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

@ParameterizedClass
@EnumSource(Durability.class)
class LinearizabilityTest {
    private static final int HISTORIES = 30;

    @Parameter
    Durability durability;

    /** A seed that is given runs many times, since its timing varies. */
    @ParameterizedTest
    @EnumSource
    void concurrentCallsTakeEffectInSomeOrder(Api api) {
        boolean hasRaced = false;
        for (long history = 0; history < HISTORIES; history++) {
            hasRaced |= ConcurrentRun.run(api, durability, Long.getLong("linear.seed", history));
        }
        assertTrue(hasRaced, "No two threads were ever in calls at once");
    }
}
