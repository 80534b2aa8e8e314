package dev.tidemark.linear;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import org.junit.jupiter.api.Test;

class CheckerTest {
    @Test
    void overlappingCallsMayTakeEffectInEitherOrder() {
        assertAccepts(write(1, 1, 10), write(2, 2, 9), read(2, 3, 4), read(1, 5, 6), read(1, 11, 12));
        assertAccepts(write(1, 1, 10), read(0, 2, 3), read(1, 4, 5));
    }

    @Test
    void aReadMayNotMissAWriteThatHadReturned() {
        assertRejects("read 0", write(1, 1, 2), read(0, 3, 4));
    }

    @Test
    void aWriteThatOneReadSawMayNotBeMissedByALaterOne() {
        assertRejects("read 0", write(1, 1, 10), read(1, 2, 3), read(0, 4, 5));
    }

    @Test
    void aReadMayNotSeeAWriteThatHadNotBegun() {
        assertRejects("read 1", read(1, 1, 2), write(1, 3, 4));
    }

    @Test
    void twoOverlappingIncrementsMayNotGiveTheSameResult() {
        assertAccepts(increment(2, 1, 4), increment(1, 2, 3));
        assertRejects("increment to 1", increment(1, 1, 4), increment(1, 2, 3));
    }

    private static void assertAccepts(Event... history) {
        assertDoesNotThrow(() -> Checker.requireLinearizable(List.of(history)));
    }

    private static void assertRejects(String culprit, Event... history) {
        String message = assertThrows(AssertionError.class, () -> Checker.requireLinearizable(List.of(history)))
                .getMessage();
        assertTrue(message.startsWith("No order explains " + culprit), message);
    }

    private static Event write(long value, long start, long end) {
        return new Event("write " + value, start, end, state -> {
            state.set("x", value);
            return true;
        });
    }

    private static Event read(long value, long start, long end) {
        return new Event("read " + value, start, end, state -> state.get("x") == value);
    }

    private static Event increment(long result, long start, long end) {
        return new Event(
                "increment to " + result,
                start,
                end,
                state -> state.get("x") + 1 == result && state.raise("x", result));
    }
}
