package dev.tidemark.batch;

import dev.tidemark.StoreFullException;
import java.util.function.IntFunction;
import java.util.function.Predicate;

/** Shrinks a batch that does not fit. On a full disk, one commit can rewrite only as many pages as the reserve holds. */
public final class Batches {
    private Batches() {}

    /**
     * Calls {@code commit} with a size of {@code most}, and with half as much after each {@link StoreFullException}. A
     * size of 1 is tried twice, because a refused write may fit when it is repeated.
     */
    public static <T> T shrinkToFit(int most, IntFunction<T> commit) {
        return shrinkToFit(most, failure -> false, commit);
    }

    /** Also shrinks for the failures that one item causes, until that item is first and alone. */
    public static <T> T shrinkToFit(int most, Predicate<RuntimeException> isOfOneItem, IntFunction<T> commit) {
        for (int size = most; ; size /= 2) {
            try {
                return commit.apply(Math.max(1, size));
            } catch (RuntimeException failure) {
                boolean mayShrink =
                        failure instanceof StoreFullException ? size > 0 : size > 1 && isOfOneItem.test(failure);
                if (!mayShrink) {
                    throw failure;
                }
            }
        }
    }
}
