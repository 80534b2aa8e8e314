package dev.tidemark.table;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Range;
import dev.tidemark.Store;
import dev.tidemark.map.KeyCodec;
import dev.tidemark.map.ValueCodec;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

/** {@code -Dseeds=1000} runs more histories, and {@code -Dseed=7} runs one. */
class TableModelTest {
    @Test
    void everyIndexEqualsASortOfItsTableThroughWritersBuildsAndCrashes() {
        Long one = Long.getLong("seed");
        (one != null ? LongStream.of(one) : LongStream.range(0, Long.getLong("seeds", 12))).forEach(TableRun::run);
        System.out.printf(
                "%s crashes, %s of them in a build, %s indexes checked, %s clashes, %s duplicates mended%n",
                TableRun.CRASHES,
                TableRun.CRASHES_IN_A_BUILD,
                TableRun.INDEXES_CHECKED,
                TableRun.CLASHES,
                TableRun.DUPLICATES_MENDED);
        assertThat(TableRun.INDEXES_CHECKED.sum()).isPositive();
    }

    @Test
    void boundsFollowTheIndexsOrderForColumnsOfEveryTypeAndDirection() {
        SplittableRandom random = new SplittableRandom(1);
        try (Store store = Store.inMemory()) {
            for (int round = 0; round < 60; round++) {
                Shape any = Shape.random("a", random);
                Shape shape = new Shape("a", any.types(), any.descending(), false, any.isSparse(), 0);
                Table<Long, Long> table =
                        Table.open(store, "t" + round, KeyCodec.int64(), ValueCodec.int64(), shape.definition());
                store.write(tx ->
                        LongStream.range(0, 80).forEach(key -> table.in(tx).put(key, random.nextLong())));
                List<Map.Entry<Long, Long>> sorted =
                        shape.sort(table.stream(Range.all()).toList());
                for (int ranges = 0; ranges < 20; ranges++) {
                    TableRun.check(shape, table.by("a"), sorted, random);
                }
            }
        }
    }
}
