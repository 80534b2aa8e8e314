package dev.tidemark.gate.stats;

import java.util.Locale;

/** Prints a change with its sign and one decimal, or a dash if it is no number. */
public final class Change {
    private Change() {}

    /** {@code percent(Math.log(1.5))} is {@code +50.0%}. */
    public static String percent(double logRatio) {
        return signed(100 * Math.expm1(logRatio), "%");
    }

    public static String signed(double change, String unit) {
        if (!Double.isFinite(change)) {
            return "-";
        }
        // Adding zero turns a rounded -0.0 into +0.0.
        double rounded = Math.rint(change * 10) / 10 + 0.0;
        return String.format(Locale.ROOT, Math.abs(rounded) < 1e9 ? "%+.1f" : "%+.1e", rounded) + unit;
    }
}
