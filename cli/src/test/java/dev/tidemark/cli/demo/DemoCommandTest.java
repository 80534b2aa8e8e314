package dev.tidemark.cli.demo;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.cli.Main;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.util.List;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

class DemoCommandTest {
    private static String printed;

    @BeforeAll
    static void runTheDemo() {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        assertThat(Main.run(new PrintWriter(out), new PrintWriter(err), "demo"))
                .as("%s", err)
                .isZero();
        printed = out.toString();
    }

    @Test
    void onlyTheNaiveDrainStarvesRows() {
        // The fiftieth row that never finishes is row 490, and it fills the page.
        assertThat(counts("Naive", "rows never served")).containsExactly(2000L - 491);
        assertThat(counts("Tidemark", "rows never served")).containsExactly(0L);
    }

    @Test
    void onlyTheNaiveCheckpointsGrowFasterThanTheWork() {
        List<Long> naive = counts("Naive", "checkpoint bytes");
        List<Long> tidemark = counts("Tidemark", "checkpoint bytes");
        assertThat(naive.get(1)).isGreaterThan(naive.get(0) * 5 / 2);
        // Twice the records, and the few pages of a flush.
        assertThat(tidemark.get(1)).isBetween(tidemark.get(0) + 1, tidemark.get(0) * 2 + 12 * 4096);
        assertThat(naive.get(1)).isGreaterThan(tidemark.get(1) * 20);
    }

    @Test
    void onlyTheNaiveCleanupLosesTimers() {
        assertThat(counts("Naive", "timers lost")).containsExactly(60L);
        assertThat(counts("Tidemark", "timers lost")).containsExactly(0L);
    }

    private static List<Long> counts(String way, String unit) {
        return Pattern.compile(way + " .* ([\\d,]+) " + unit)
                .matcher(printed)
                .results()
                .map(match -> Long.parseLong(match.group(1).replace(",", "")))
                .toList();
    }
}
