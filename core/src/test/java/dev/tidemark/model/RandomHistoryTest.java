package dev.tidemark.model;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import dev.tidemark.Column;
import dev.tidemark.Key;
import dev.tidemark.Store;
import java.nio.file.Path;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

class RandomHistoryTest {
    static LongStream seeds() {
        Long replayed = Long.getLong("model.seed");
        return replayed == null ? LongStream.range(0, 4) : LongStream.of(replayed);
    }

    static IntStream longValues() {
        int oneDirectory = Edges.PAGES_PER_DIRECTORY * Edges.VALUE_PAGE_BYTES;
        return IntStream.of(oneDirectory, Edges.PAGE_BUDGET_BYTES, Edges.VALUE_BYTES)
                .flatMap(edge -> IntStream.of(edge - 1, edge, edge + 1))
                .filter(bytes -> bytes <= Edges.VALUE_BYTES);
    }

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("seeds")
    void aStoreAlwaysEqualsASortedMapAndStaysShallowAndSmall(long seed) {
        HistoryRun.run(seed);
    }

    @ParameterizedTest(name = "{0} bytes")
    @MethodSource("longValues")
    void theLongestValuesComeBackWholeAndGiveTheirSpaceBack(int valueBytes, @TempDir Path directory) {
        HistoryRun.run(valueBytes, new Home.Standard(directory), history -> {
            history.run(5);
            history.carry(valueBytes);
        });
    }

    /** The record's own bytes count too, so the edge lies somewhere among these lengths. */
    @Test
    void aCommitOnEitherSideOfTheLargestLogRecordSurvivesAPowerCut() {
        Home home = new Home.CutOff(0);
        Store store = home.open();
        store.index("rows", Column.int64("key"));
        for (int shortBy = 0; shortBy < 80; shortBy++) {
            byte[] value = new byte[Edges.LOG_RECORD_BYTES - shortBy];
            new SplittableRandom(shortBy).nextBytes(value);
            store.index("rows").put(Key.of(0), value);
            store = home.reopen(store);
            assertArrayEquals(
                    value, store.index("rows").get(Key.of(0)).orElseThrow().value());
        }
        store.close();
    }
}
