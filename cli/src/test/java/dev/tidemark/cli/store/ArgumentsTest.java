package dev.tidemark.cli.store;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class ArgumentsTest extends CommandFixture {
    @ParameterizedTest
    @ValueSource(strings = {"-hello", "-Very", "-", "-1", "--x", "@pom.xml", "@@ada", "count"})
    void aValueMeansItself(String key) throws IOException {
        importText("k\nother\n" + key, "k:text").succeeded();
        assertThat(count("--prefix=" + key)).isEqualTo(1);
        assertThat(count("--prefix", key)).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"-h", "--help", "--", "--all", "--before=x"})
    void aValueSpelledLikeAnOptionNeedsItsEqualsSign(String key) throws IOException {
        importText("k\nother\n" + key, "k:text").succeeded();
        onJobs("delete", "--from", key).refused("--from needs a value", "--from=" + key);
        assertThat(onJobs("delete", "--prefix=" + key).succeeded()).contains("Deleted 1 row ");
        assertThat(exported()).contains("other");
    }

    @Test
    void aNameThatStartsWithADashFollowsTwoDashes() throws IOException {
        Path file = Files.writeString(scratch.resolve("rows"), "-hash\n1\n");
        run("import", "--key", "-hash:int64", store(), "--", "-hello", file).succeeded();
        assertThat(run("count", store(), "--", "-hello").succeeded()).isEqualToIgnoringNewLines("1");
        run("count", store(), "-hello").refused("goes after '--'");
    }
}
