package dev.tidemark.gate.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.Objects;

/** The templates and scripts on the class path. */
public final class Assets {
    private static final String ECHARTS = "/META-INF/resources/webjars/echarts/5.3.1/dist/echarts.common.min.js";

    private Assets() {}

    /** ECharts, and the functions that describe our charts to it. */
    public static String chartScripts() throws IOException {
        return read(ECHARTS) + "\n" + read("/report/charts.js");
    }

    public static String read(String name) throws IOException {
        try (InputStream in = Objects.requireNonNull(Assets.class.getResourceAsStream(name), name)) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }
}
