package dev.tidemark.internal.engine;

import dev.tidemark.StoreFullException;
import java.util.function.LongUnaryOperator;

/** The row id counter. It stays below a durable reservation, where recovery resumes, so no id is given out twice. */
final class Ids {
    private final LongUnaryOperator reserve;
    private long next;
    private long reservedBelow;

    /** {@code reserve} makes a reservation from an id durable, and returns where it ends. */
    Ids(long next, LongUnaryOperator reserve) {
        this.next = next;
        this.reservedBelow = next;
        this.reserve = reserve;
    }

    /** The id that the next write gets. */
    long peek() {
        if (next >= reservedBelow) {
            if (next == Long.MAX_VALUE) {
                throw new StoreFullException("The store has handed out every row id");
            }
            reservedBelow = reserve.applyAsLong(next);
        }
        return next;
    }

    void advance() {
        next++;
    }

    /** A flush must follow, which reserves the ids from there. */
    void skip(long count) {
        next += count;
    }

    long last() {
        return next - 1;
    }

    void setReservation(long below) {
        reservedBelow = below;
    }
}
