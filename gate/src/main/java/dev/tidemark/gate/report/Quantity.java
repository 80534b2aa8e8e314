package dev.tidemark.gate.report;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.List;
import java.util.Locale;

/** What a figure measures, and how it prints: {@code TIME.format(1530)} is {@code 1.53 µs}. */
public enum Quantity {
    TIME("ns", "µs", "ms", "s"),
    BYTES("B", "kB", "MB", "GB", "TB"),
    OPERATIONS("ops/s", "k ops/s", "M ops/s", "G ops/s"),
    NUMBER("");

    private static final MathContext DIGITS = new MathContext(3);

    // List.of is immutable.
    @SuppressWarnings("ImmutableEnumChecker")
    private final List<String> units;

    Quantity(String... units) {
        this.units = List.of(units);
    }

    /** Each is a thousand of the one before. */
    public List<String> units() {
        return units;
    }

    public String format(double value) {
        if (!Double.isFinite(value)) {
            return "no value";
        }
        // Rounding comes first, or 999.7 ns would print as 1,000 ns.
        double scaled = BigDecimal.valueOf(value).round(DIGITS).doubleValue();
        int unit = 0;
        for (; Math.abs(scaled) >= 1000 && unit < units.size() - 1; unit++) {
            scaled /= 1000;
        }
        return (number(scaled) + " " + units.get(unit)).strip();
    }

    /** A finite number to three significant digits. */
    public static String number(double value) {
        BigDecimal rounded = BigDecimal.valueOf(value).round(DIGITS).stripTrailingZeros();
        if (Math.abs(value) >= 1e15 || rounded.scale() > 9) {
            return rounded.toString();
        }
        return String.format(Locale.ROOT, "%,." + Math.max(0, rounded.scale()) + "f", rounded);
    }

    /** An exact count, as short as it can be: 10M, 30k or 1,234. */
    public static String count(long count) {
        if (count > 0 && count % 1_000_000 == 0) {
            return count / 1_000_000 + "M";
        }
        return count >= 10_000 && count % 1000 == 0 ? count / 1000 + "k" : String.format(Locale.ROOT, "%,d", count);
    }
}
