package dev.tidemark.gate.output;

import com.fasterxml.jackson.databind.node.ArrayNode;
import com.fasterxml.jackson.databind.node.JsonNodeFactory;
import com.fasterxml.jackson.databind.node.ObjectNode;
import dev.tidemark.gate.jmh.BenchmarkId;
import dev.tidemark.gate.judge.Drift;
import dev.tidemark.gate.judge.Finding;
import dev.tidemark.gate.judge.Outcome;
import dev.tidemark.gate.judge.Series;
import dev.tidemark.gate.judge.Verdict;
import org.jspecify.annotations.Nullable;

/** The outcome for other programs. A number that does not apply is null. */
final class JsonOutput {
    private JsonOutput() {}

    static String render(Outcome outcome) {
        ObjectNode root = JsonNodeFactory.instance
                .objectNode()
                .put("result", outcome.result())
                .put("exitCode", outcome.exitCode())
                .put("base", outcome.baseSource())
                .put("new", outcome.nextSource());
        ArrayNode notes = root.putArray("notes");
        outcome.notes().forEach(notes::add);
        ArrayNode findings = root.putArray("findings");
        outcome.findings().forEach(finding -> write(finding, findings.addObject()));
        ArrayNode history = root.putArray("history");
        outcome.drifts().forEach(drift -> write(drift, history.addObject()));
        return root.toPrettyString() + "\n";
    }

    private static ObjectNode start(ObjectNode node, Verdict verdict, BenchmarkId id, String metric) {
        node.put("verdict", verdict.label())
                .put("benchmark", id.name())
                .put("mode", id.mode().label())
                .put("threads", id.threads());
        ObjectNode params = node.putObject("params");
        id.params().forEach(params::put);
        return node.put("metric", metric);
    }

    private static void write(Drift drift, ObjectNode node) {
        start(node, drift.verdict(), drift.id(), drift.metric())
                .put("change", finite(100 * Math.expm1(drift.change())))
                .put("limit", finite(100 * Math.expm1(drift.limit())))
                .put("runs", drift.runs())
                .put("beganAtRun", drift.began() == 0 ? null : Integer.valueOf(drift.began()))
                .put("beganAtCommit", drift.beganCommit().isEmpty() ? null : drift.beganCommit())
                .put("remark", drift.remark());
    }

    private static void write(Finding finding, ObjectNode node) {
        Series series = finding.series();
        start(node, finding.verdict(), series.id(), series.metric())
                .put("unit", series.unit())
                .put("base", finite(series.score(series.base())))
                .put("new", finite(series.score(series.next())))
                .put("baseForks", series.base().size())
                .put("newForks", series.next().size())
                .put("changeUnit", series.changeUnit())
                .put("change", finite(series.asChange(series.difference())))
                .put("intervalLow", finite(series.asChange(finding.low())))
                .put("intervalHigh", finite(series.asChange(finding.high())))
                .put("detectable", finite(series.asChange(finding.detectable())))
                .put("limit", finite(series.asChange(finding.limit())))
                .put("forksNeeded", finding.forksNeeded() == 0 ? null : Integer.valueOf(finding.forksNeeded()))
                .put("remark", finding.remark());
    }

    private static @Nullable Double finite(double value) {
        return Double.isFinite(value) ? value : null;
    }
}
