package dev.tidemark.model;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.random.RandomGenerator;

/** The orders in which a run of neighbouring keys is put or deleted. Each splits and merges pages in its own way. */
public enum Order {
    ASCENDING,
    DESCENDING,
    /** The lowest, the highest, the second lowest and so on, so that every key lands in the same gap. */
    INWARDS,
    /** From the middle, to each end in turn. */
    OUTWARDS,
    RANDOM;

    public static Order any(RandomGenerator random) {
        return values()[random.nextInt(values().length)];
    }

    public <T> List<T> arrange(List<T> ascending, RandomGenerator random) {
        List<T> arranged = new ArrayList<>(ascending);
        if (this == INWARDS || this == OUTWARDS) {
            for (int i = 0; i < arranged.size(); i++) {
                arranged.set(i, ascending.get(i % 2 == 0 ? i / 2 : arranged.size() - 1 - i / 2));
            }
        }
        if (this == DESCENDING || this == OUTWARDS) {
            Collections.reverse(arranged);
        }
        if (this == RANDOM) {
            Collections.shuffle(arranged, new Random(random.nextLong()));
        }
        return arranged;
    }
}
