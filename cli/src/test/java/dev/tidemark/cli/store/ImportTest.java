package dev.tidemark.cli.store;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class ImportTest extends CommandFixture {
    private static final String CLEAN = "dueAt,user,note\n2024-03-01,ada,hi\n2024-03-02,zoë,007\n";
    private static final String ROWS = """
            {"dueAt":"2024-03-01T00:00:00Z","user":"ada","note":"hi"}
            {"dueAt":"2024-03-02T00:00:00Z","user":"zoë","note":"007"}
            """;

    static Stream<String> savedForms() {
        return Stream.of(
                CLEAN,
                "\ufeff" + CLEAN.replace("\n", "\r\n"),
                CLEAN.replace("\n", "\r").strip(),
                "\n" + CLEAN.replace("\n", "\n\n  \n,,\n"),
                CLEAN.replace("dueAt,user,note", " Due At ,USER, Note "),
                CLEAN.replace(",", "; "),
                CLEAN.replace(",", "\t"),
                CLEAN.replace("\n", ",\n"),
                "sep=|\n" + CLEAN.replace(",", "|"),
                "\"Jobs, as of March\nExported by,ada\n,,\n" + CLEAN,
                "\"note\",\"user\",\"due\nat\"\n\"hi\",\"ada\",\"1 Mar 2024\"\n007,zoë,\"Mar 2, 2024\"",
                "\ufeff" + ROWS.replace("\n", "\r\n \r\n").replace("\":", "\" : "),
                "\n" + ROWS.replace(",", ",\n"));
    }

    @ParameterizedTest
    @MethodSource("savedForms")
    void aFileAsPeopleSaveItGivesTheRowsOfACleanOne(String text) throws IOException {
        importText(text, JOBS_KEY).succeeded();
        assertThat(exported()).isEqualTo(ROWS);
    }

    static Stream<Arguments> mistakes() {
        return Stream.of(
                arguments("", "it is empty"),
                arguments("id;x\n1;2\n", "line 1, 'id;x', which has no 'k'. Check --key"),
                arguments("k\t;v\n1\t;2\n", "Choose with --delimiter"),
                arguments("k\nk;v\n1;2\n", "choose with --header-line"),
                arguments("n,grade\n1,\n2,k\n3,4\n", "line 1, 'n,grade', and line 3, '2,k', could each be the header"),
                arguments("k,v\n,kg\n1,2\n", "line 2: k is empty"),
                arguments("k,v\n1,a\nk,v\n", "line 3: 'k,v' looks like a second header"),
                arguments("k,v,V\n1,a,b\n", "two columns 'v'"),
                arguments("k,k\n1,2\n", "2 columns that could be the key column 'k'"),
                arguments("k,v\n1,a\n2\n", "line 3: '2' has 1 field, but the header on line 1 names 2"),
                arguments("k,v\n1,a,b\n", "line 2: '1,a,b' has 3 fields"),
                arguments("k,v,w\n1,a,\n2,a,b,\n", "line 3: '2,a,b,' has 4 fields, but line 2 has 3"),
                arguments("k,v\n1,\"a\n2,b\n", "line 2: a quoted field is never closed"),
                arguments("k,v\n1,\"" + "a\n".repeat(2_100_000), "line 2: the record is over the limit of 4,000,000"),
                arguments("Title\n\nk,v\n1,\"a\nb\"\n\n1,c\n", "line 7: the key '1' is also on an earlier line"),
                arguments("k\n1.000\n", "line 2: k '1.000' is not an int64"),
                arguments("k\n1.23E+17\n", "is not an int64"),
                arguments("k\n9223372036854775808\n", "is not an int64"),
                arguments("k\n\u001b[2J\u009b\u202ex\n", "k '\\u001b[2J\\u009b\\u202ex' is not"),
                arguments("{\"k\":1}\n\n{\"K\":2}", "line 3: the key field 'k' is missing"),
                arguments("{\"k\":1,\"k\":2}", "'k' appears twice"),
                arguments("{\"k\":null}", "must be a string or a number"),
                arguments("{\"k\":1}\n{\"k\":2,\"v\":[", "line 2: cannot read the JSON"),
                arguments("{\"k\":1}\n7", "line 2: a row must be a JSON object"),
                arguments("{\"k\":1,\"v\":" + "[".repeat(501), "nesting depth"),
                arguments("{\"k\":1,\"$valueText\":\"a\",\"v\":1}", "no other field"),
                arguments("{\"k\":1,\"$valueText\":\"\\ud800\"}", "half of a surrogate pair"),
                arguments("{\"k\":1,\"$valueBase64\":\"a!b=\"}", "is not Base64"));
    }

    @ParameterizedTest(name = "{1}")
    @MethodSource("mistakes")
    void aMistakeIsNamedAndLeavesNoStore(String text, String message) throws IOException {
        importText(text, "k:int64").refused(message);
        assertThat(store()).doesNotExist();
    }

    @Test
    void optionsSettleWhatTheFileLeavesOpen() throws IOException {
        importText("k\nk:Name\nk:x\n", "k:text", "--header-line=2", "--delimiter=:", "--keep-header-case")
                .succeeded();
        assertThat(exported()).isEqualTo("{\"k\":\"k\",\"Name\":\"x\"}\n");
    }

    @Test
    void cellsKeepWhatTheirWriterMeant() throws IOException {
        importText(",k,retryCount\n0,12.0,\" 1,5 \"\n", "k:int64").succeeded();
        assertThat(exported()).isEqualTo("{\"k\":12,\"column1\":\"0\",\"retryCount\":\" 1,5 \"}\n");
    }

    @Test
    void aJsonArrayGivesItsObjectsWithNumbersAsSpelled() throws IOException {
        importText("[{\"v\":[1.10,1e400,-0],\"k\":\"1\"},\n{\"k\":2}]", "k:int64", "--format=jsonl")
                .succeeded();
        assertThat(exported()).isEqualTo("{\"k\":1,\"v\":[1.10,1e400,-0]}\n{\"k\":2}\n");
    }

    @Test
    void textIsStrictUtf8UnlessAnEncodingIsNamed() throws IOException {
        Path latin = Files.writeString(scratch.resolve("latin.csv"), CLEAN, ISO_8859_1);
        onJobs("import", latin, "--key", JOBS_KEY).refused("latin.csv", "not valid UTF-8", "--encoding");
        onJobs("import", latin, "--key", JOBS_KEY, "--encoding=windows-1252").succeeded();
        assertThat(exported()).isEqualTo(ROWS);

        Path wide = Files.writeString(scratch.resolve("wide.csv"), CLEAN, UTF_16);
        onJobs("import", wide, "--overwrite", "--encoding=UTF-16").succeeded();
        assertThat(exported()).isEqualTo(ROWS);
    }

    @Test
    void aKeyInTheIndexIsReplacedOnlyOnRequest() throws IOException {
        importText(CLEAN, JOBS_KEY).succeeded();
        String more = "dueAt,user,note\n2024-01-01,bo,new\n2024-03-01,ada,again\n";
        importText(more, JOBS_KEY).refused("line 3", "2024-03-01T00:00:00Z,ada", "already in the index", "--overwrite");
        assertThat(exported()).isEqualTo(ROWS);

        assertThat(importText(more, JOBS_KEY, "--overwrite").succeeded()).contains("2 rows", "1 overwrite.");
        assertThat(exported()).hasLineCount(3).contains("again").doesNotContain("hi");
    }

    @Test
    void aFailedImportLeavesNoNewIndex() throws IOException {
        importSample();
        Path file = Files.writeString(scratch.resolve("bad.csv"), "k\n1\nx\n");
        run("import", store(), "other", file, "--key=k:int64").refused("line 3");
        run("count", store(), "other").refused("no index 'other'. It has 'jobs'");
    }

    @Test
    void aFailedImportRemovesOnlyTheDirectoriesThatItMade() throws IOException {
        Path file = Files.writeString(scratch.resolve("bad.csv"), "k\n1\nx\n");
        Path mine = Files.createDirectory(scratch.resolve("mine"));
        run("import", mine, "jobs", file, "--key=k:int64").refused("line 3");
        run("import", mine.resolve("a/b"), "jobs", file, "--key=k:int64").refused("line 3");
        assertThat(mine).isEmptyDirectory();
    }

    @Test
    void aRefusedImportIntoANewStorePrintsOneLine() throws IOException {
        Result result = importText("k\n1\nx\n", "k:int64");
        result.refused("line 3");
        assertThat(result.err().lines().filter(line -> !line.startsWith("import: ")))
                .as("all but lines of progress")
                .hasSize(1);
        assertThat(store()).doesNotExist();
    }

    @Test
    void wrongArgumentsAreNamed() throws IOException {
        onJobs("import", scratch.resolve("gone.csv"), "--key=k:text").refused("gone.csv: no such file");
        onJobs("import", scratch, "--key=k:text").refused("is a directory");
        Path file = Files.writeString(scratch.resolve("file"), CLEAN);
        run("import", file.resolve("store"), "jobs", file, "--key=user:text").failed(3, file.toString());
        importText(CLEAN, "dueAt").refused("NAME:TYPE", "int64, instant");
        importText(CLEAN, "user:text,user:text").refused("twice");
        importText("k\n1-2-3-4-5\n", "k:uuid").refused("is not a UUID");
        importText("k\nabc\n", "k:bytes").refused("hexadecimal");
        importText("k\n" + "x".repeat(2000), "k:text").refused("line 2");
        onJobs("import", scratch.resolve("rows")).refused("is new, so name its key");
        assertThat(store()).doesNotExist();
        importSample();
        importText(CLEAN, "user:text").refused("has the key " + JOBS_KEY);
    }
}
