package dev.tidemark.model;

import dev.tidemark.ScratchDirectory;
import java.util.SplittableRandom;
import java.util.function.Consumer;

/** One history from its first step to its empty store. The seed fixes everything, the kind of store included. */
public final class HistoryRun {
    private static final int STEPS = 120;

    private HistoryRun() {}

    public static void run(long seed) {
        try (ScratchDirectory directory = ScratchDirectory.create()) {
            Home home = switch (Math.floorMod(seed, 4)) {
                case 0 -> new Home.Standard(directory.path());
                case 1 -> new Home.CutOff(seed);
                default -> new Home.Tiny(directory.path(), new SplittableRandom(seed));
            };
            run(seed, home, history -> history.run(STEPS));
        } catch (RuntimeException | AssertionError failure) {
            throw new AssertionError(
                    "Replay with -Dtest=RandomHistoryTest -Dmodel.seed=" + seed + ": " + failure, failure);
        }
    }

    static void run(long seed, Home home, Consumer<History> steps) {
        try (History history = new History(seed, home)) {
            try {
                steps.accept(history);
                history.finish();
            } catch (RuntimeException | AssertionError failure) {
                throw new AssertionError(history + ": " + failure, failure);
            }
        }
    }
}
