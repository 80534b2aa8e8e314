package dev.tidemark.model;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.tidemark.Column;
import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Store;
import dev.tidemark.Transaction;
import java.util.Collections;
import java.util.Random;
import java.util.stream.IntStream;
import org.junit.jupiter.api.function.Executable;

/** Calls that go just past a limit. The model stays as it is, so later checks show that the store did too. */
record Refusals(Shape shape, Random random) {
    void tryOn(Store store) {
        long commits = store.stats().commits();
        tryOn(store.index(shape.name));
        refuse(() -> store.index(badName(), shape.columns));
        refuse(() -> store.index("refused", badColumns()));
        refuse(() -> store.watermark(badName()).advance(Key.of(1)));
        refuse(() -> store.acquire(badName(), shape.name));
        refuse(() -> store.acquire("refused", shape.name, badName()));
        assertEquals(commits, store.stats().commits());
    }

    /** The transaction goes on afterwards. */
    void tryIn(Transaction tx) {
        tryOn(tx.index(shape.name));
        refuse(() -> tx.index(badName(), shape.columns));
        refuse(() -> tx.index("refused", badColumns()));
        refuse(() -> tx.watermark(badName()).advance(Key.of(1)));
    }

    private void tryOn(Index index) {
        refuse(() -> index.put(Key.of(shape.overlongKey().toArray()), new byte[0]));
        refuse(() -> Key.of(Collections.nCopies(Edges.COLUMNS + 1, 0).toArray()));
        Key key = shape.randomKey().toKey();
        refuse(() -> key.concat(Key.of("a".repeat(Edges.KEY_BYTES - key.encodedLength()))));
        refuse(() -> index.page(Range.all(), -random.nextInt(2)));
        refuse(() -> index.deleteRange(Range.all(), -random.nextInt(2)));
        refuse(() -> new Column(badName(), Column.Type.INT64));
    }

    private String badName() {
        return random.nextInt(4) == 0 ? "" : Edges.name(random, Edges.NAME_BYTES + 1, "");
    }

    private Column[] badColumns() {
        return IntStream.range(0, Edges.pick(random, 0, Edges.COLUMNS + 1))
                .mapToObj(i -> Column.int64("c" + i))
                .toArray(Column[]::new);
    }

    static void refuse(Executable call) {
        assertThrows(IllegalArgumentException.class, call);
    }
}
