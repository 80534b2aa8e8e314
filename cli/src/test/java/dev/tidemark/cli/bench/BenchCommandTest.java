package dev.tidemark.cli.bench;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.cli.Main;
import java.io.PrintWriter;
import java.io.StringWriter;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BenchCommandTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            bench --full --smoke   | choose one
            bench --seconds 0      | --seconds must be from 1
            bench --prepare        | --prepare needs --data
            bench --baseline src   | has no dev/tidemark/Store.class
            bench --forks 0        | --forks must be from 1
            bench --rows 5         | is not a whole number of rows
            bench --rows 1,000,000 | is not a whole number of rows
            bench --rows many      | is not a whole number of rows
            bench                  | benchmarks.jar is missing
            """)
    void badInputNamesItsCause(String command, String cause) {
        StringWriter err = new StringWriter();
        int code = Main.run(new PrintWriter(new StringWriter()), new PrintWriter(err), command.split(" "));
        assertThat(code).isEqualTo(2);
        assertThat(err.toString()).contains(cause);
    }

    @Test
    void sizesMayBeAbbreviated() {
        RowCount sizes = new RowCount();
        assertThat(sizes.convert("10M")).isEqualTo(10_000_000);
        assertThat(sizes.convert("500k")).isEqualTo(500_000);
        assertThat(sizes.convert("2_000_000")).isEqualTo(2_000_000);
    }
}
