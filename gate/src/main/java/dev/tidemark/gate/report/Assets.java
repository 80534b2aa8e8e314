package dev.tidemark.gate.report;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.util.Objects;

/** The templates and scripts on the class path. */
public final class Assets {
    private static final String ECHARTS = "/META-INF/resources/webjars/echarts/5.3.1/";

    private Assets() {}

    /** ECharts, and the functions that describe our charts to it. */
    public static String chartScripts() throws IOException {
        return read(ECHARTS + "dist/echarts.common.min.js") + "\n" + read("/report/charts.js");
    }

    /** What must go with every copy of ECharts. The licence of tslib is in the script itself. */
    static String chartNotices() throws IOException {
        return String.join(
                "\n\n",
                read(ECHARTS + "NOTICE"),
                read(ECHARTS + "LICENSE"),
                "d3, of which Apache ECharts includes parts:",
                read(ECHARTS + "licenses/LICENSE-d3"),
                "ZRender, which Apache ECharts includes:",
                read("/report/zrender-license.txt"));
    }

    public static String read(String name) throws IOException {
        try (InputStream in = Objects.requireNonNull(Assets.class.getResourceAsStream(name), name)) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }
}
