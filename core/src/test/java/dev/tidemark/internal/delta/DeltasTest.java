package dev.tidemark.internal.delta;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.internal.page.MemoryPool;
import java.nio.ByteBuffer;
import org.junit.jupiter.api.Test;

/** What a reader of the first commit sees of a delta that later work changes, and then rolls back. */
class DeltasTest {
    private static final long COMMITTED = 1;

    private final Deltas deltas =
            new Deltas(new MemoryPool(1 << 20, ByteBuffer::allocate).newShare(1 << 20), new Deltas.Limits(8, 4096));
    private final Tally committed = new Tally().set(10, 1, 10);
    private final Delta delta;

    DeltasTest() {
        deltas.begin(COMMITTED);
        delta = deltas.open(deltas.create(2, 0, committed));
        deltas.begin(COMMITTED + 1);
        deltas.open(delta).set(new Tally().set(11, 1, 11));
    }

    @Test
    void aTallyIsUnknownUntilTheRollbackRestoresIt() {
        assertThat(delta.tally(COMMITTED, new Tally()).isKnown()).isFalse();
        deltas.rollBack();
        assertThat(delta.tally(COMMITTED, new Tally()).isSameAs(committed)).isTrue();
    }

    /** The reader has the later work's numbers, and then finds the stamp of its own commit. */
    @Test
    void aTallyThatARollbackOvertakesIsUnknown() {
        Tally overtaken = new Tally() {
            @Override
            public Tally set(long newRows, long newMinId, long newMaxId) {
                deltas.rollBack();
                return super.set(newRows, newMinId, newMaxId);
            }
        };

        assertThat(delta.tally(COMMITTED, overtaken).isKnown()).isFalse();
    }
}
