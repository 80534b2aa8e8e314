package dev.tidemark.gate.judge;

import java.util.Locale;

/** What the gate concluded about one measurement, worst first. */
public enum Verdict {
    REGRESSION(1),
    /** Slower than the level that a history last accepted. */
    DRIFTED(1),
    MISSING(1),
    INCONCLUSIVE(3),
    /** Slower, or a new level, with permission. */
    ACCEPTED(0),
    OK(0),
    IMPROVED(0),
    /** Missing from the new results, with permission. */
    REMOVED(0),
    ADDED(0);

    private final int exitCode;

    Verdict(int exitCode) {
        this.exitCode = exitCode;
    }

    public int exitCode() {
        return exitCode;
    }

    public boolean passes() {
        return exitCode == 0;
    }

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }
}
