package dev.tidemark.maven;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.gate.judge.Comparison;
import dev.tidemark.gate.judge.Rules;
import dev.tidemark.gate.judge.Side;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.maven.plugin.MojoFailureException;
import org.apache.maven.plugin.logging.SystemStreamLog;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The whole goal runs in .ci/check-plugin. */
class GateMojoTest {
    private final List<String> warnings = new ArrayList<>();

    @TempDir
    Path dir;

    @Test
    void aRegressionFailsTheBuild() {
        assertThatThrownBy(() -> conclude(300))
                .isInstanceOf(MojoFailureException.class)
                .hasMessageContaining("FAIL: 1 regression");
    }

    @Test
    void onlyAnInconclusiveResultWarns() throws Exception {
        conclude(100);
        assertThat(warnings).isEmpty();
        conclude(150);
        assertThat(warnings).singleElement().asString().contains("INCONCLUSIVE", "gate.md");
    }

    @Test
    void aRunThatComparedNothingFailsTheBuild() {
        assertThatThrownBy(() -> new GateMojo().conclude(Comparison.ofFiles(oneFork(0), oneFork(0), new Rules()), dir))
                .isInstanceOf(MojoFailureException.class)
                .hasMessageContaining("nothing was compared");
    }

    @Test
    void theStoreIsNotOnTheClassPath() {
        assertThat(getClass().getResource("/dev/tidemark/Store.class")).isNull();
    }

    private void conclude(int nanos) throws Exception {
        GateMojo mojo = new GateMojo();
        mojo.setLog(new SystemStreamLog() {
            @Override
            public void warn(CharSequence message) {
                warnings.add(message.toString());
            }
        });
        mojo.conclude(Comparison.ofFiles(oneFork(100), oneFork(nanos), new Rules()), dir.resolve("gate.md"));
    }

    private Side oneFork(int nanos) throws IOException {
        return Side.read(Files.writeString(dir.resolve("jmh.json"), """
                [{"benchmark": "a.B.c", "mode": "avgt", "threads": 1,
                  "primaryMetric": {"score": %d, "scoreUnit": "ns/op"}}]
                """.formatted(nanos)));
    }
}
