package dev.tidemark.gate.jmh;

import java.util.Arrays;
import java.util.Optional;

/** How JMH measured a benchmark. {@code Mode.parse("thrpt")} gives {@link #THROUGHPUT}. */
public enum Mode {
    THROUGHPUT("thrpt"),
    AVERAGE_TIME("avgt"),
    SAMPLE_TIME("sample"),
    SINGLE_SHOT("ss");

    private final String label;

    Mode(String label) {
        this.label = label;
    }

    public static Optional<Mode> parse(String label) {
        return Arrays.stream(values()).filter(mode -> mode.label.equals(label)).findFirst();
    }

    /** The name that JMH uses in its files and for {@code -bm}. */
    public String label() {
        return label;
    }

    public boolean higherIsBetter() {
        return this == THROUGHPUT;
    }
}
