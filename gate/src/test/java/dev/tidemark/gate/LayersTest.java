package dev.tidemark.gate;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class LayersTest {
    private static final Pattern NAME = Pattern.compile("dev\\.tidemark\\.gate\\.(\\w+)");

    @ParameterizedTest
    @CsvSource({
        "support, support",
        "stats, stats",
        "jmh, jmh support",
        "report, report jmh stats support",
        "judge, judge jmh stats support",
        "run, run judge jmh stats support",
        "output, output judge report jmh stats support",
        "history, history judge report jmh stats support"
    })
    void packagesDependInOneDirection(String layer, String allowed) throws IOException {
        List<Path> sources;
        try (Stream<Path> files = Files.list(Path.of("src/main/java/dev/tidemark/gate", layer))) {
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
