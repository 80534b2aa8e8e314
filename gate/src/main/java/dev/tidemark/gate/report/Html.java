package dev.tidemark.gate.report;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.github.mustachejava.DefaultMustacheFactory;
import java.io.IOException;
import java.io.StringReader;
import java.io.StringWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Writes a document as one page that loads nothing else. The template escapes all of the document's text. */
final class Html {
    /** Near the top of every page, so that an earlier report can be told from a file that must be kept. */
    static final String SIGNATURE = "<meta name=\"generator\" content=\"tidemark report\">";

    private static final ObjectMapper JSON = new ObjectMapper();

    private Html() {}

    static String render(Document document) throws IOException {
        List<Map<String, Object>> sections = new ArrayList<>();
        for (Section section : document.sections()) {
            List<Map<String, String>> charts = new ArrayList<>();
            for (Chart chart : section.charts()) {
                charts.add(
                        Map.of("title", chart.title(), "note", chart.note(), "json", JSON.writeValueAsString(chart)));
            }
            sections.add(Map.of("anchor", "section-" + (sections.size() + 1), "section", section, "figures", charts));
        }
        Map<String, Object> page = Map.of(
                "document",
                document,
                "parts",
                sections,
                "signature",
                SIGNATURE,
                "notices",
                Assets.chartNotices(),
                "style",
                Assets.read("/report/page.css"),
                "script",
                Assets.chartScripts() + Assets.read("/report/page.js"));
        StringWriter html = new StringWriter();
        new DefaultMustacheFactory()
                .compile(new StringReader(Assets.read("/report/page.html")), "page")
                .execute(html, JSON.convertValue(page, Map.class));
        return html.toString();
    }
}
