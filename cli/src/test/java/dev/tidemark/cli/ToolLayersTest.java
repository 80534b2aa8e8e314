package dev.tidemark.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ToolLayersTest {
    /** Any name of the project's but those of the command's root package. */
    private static final Pattern NAME = Pattern.compile("dev\\.tidemark\\.(?!cli\\.[A-Z])(?:cli\\.)?(\\w+)");

    @ParameterizedTest
    @CsvSource({"jmh, jmh", "gate, gate jmh", "report, report jmh"})
    void theToolsForAnyJmhProjectKnowNothingOfTidemark(String layer, String allowed) throws IOException {
        List<Path> sources;
        try (Stream<Path> files = Files.list(Path.of("src/main/java/dev/tidemark/cli", layer))) {
            sources = files.toList();
        }
        for (Path source : sources) {
            assertThat(NAME.matcher(Files.readString(source)).results().map(name -> name.group(1)))
                    .as("what %s uses", source)
                    .contains(layer)
                    .isSubsetOf(allowed.split(" "));
        }
    }
}
