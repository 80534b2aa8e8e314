package dev.tidemark.cli.store;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import com.fasterxml.jackson.databind.ObjectMapper;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** The files under {@code exports} were written by PostgreSQL 18, MySQL 9.6 and mongoexport 100.13. */
class DatabaseExportsTest extends CommandFixture {
    private static final String SIX_ROWS =
            "id\tnote\n1\t\"hello\n2\tplain\n3\tpipe 12\"\n4\t\\N\n5\tx\\ny\n6\t\"hi\"\n";

    /** What was inserted into both databases, which differ in the control characters that they can hold. */
    private static List<String> inserted(String controls, String last) {
        return Arrays.asList(
                "\"hello",
                "plain",
                "pipe 12\"",
                null,
                "x\ny",
                "\"hi\"",
                "\\N",
                "",
                " a\tb ",
                controls,
                "C:\\new\\",
                "NULL",
                "zoë",
                last);
    }

    private static List<String> insertedIntoMysql() {
        return inserted("c\rd\0e\\0\u001a\b", "e\r\nf\r");
    }

    private List<String> exported(String field) throws IOException {
        List<String> values = new ArrayList<>();
        ObjectMapper json = new ObjectMapper();
        for (String line : exported().lines().toList()) {
            values.add(json.readTree(line).required(field).asText(null));
        }
        return values;
    }

    private Result importExport(String name, String key, String... options) throws IOException {
        return importText(resource("/exports/" + name), key, options);
    }

    @ParameterizedTest
    @CsvSource(delimiter = ';', textBlock = """
            postgres.txt;        --dialect=postgres --columns=id,at,u,b,note
            postgres-header.txt; --dialect=postgres
            postgres-header.txt; --dialect=POSTGRES --null=\\N
            postgres-bars.txt;   --dialect=postgres --columns=id,at,u,b,note --delimiter=|
            postgres.csv;        --dialect=postgres-csv
            """)
    void postgresCopyGivesWhatWasInserted(String file, String options) throws IOException {
        importExport(file, "id:int64,at:instant,u:uuid,b:bytes", options.split(" "))
                .succeeded();
        assertThat(exported("note")).isEqualTo(inserted("c\rd\u000be\\v\b\f\u0001", "\\."));
        assertThat(exported("b")).containsOnly("00ff");
        assertThat(exported("at")).startsWith("2024-03-02T09:30:00.250Z");
    }

    @ParameterizedTest
    @CsvSource({"mysql.txt, mysql", "mysql.csv, mysql-csv"})
    void mysqlOutfileGivesWhatWasInserted(String file, String dialect) throws IOException {
        importExport(file, "id:int64,at:instant", "--dialect", dialect, "--columns=id,at,note")
                .succeeded();
        assertThat(exported("note")).isEqualTo(insertedIntoMysql());
    }

    @Test
    void theUserSaysWhatNullMeansInTheMysqlClientsOutput() throws IOException {
        importExport("mysql-batch.txt", "id:int64", "--dialect=mysql").refused("line 5", "--null NULL");
        importExport("mysql-batch.txt", "id:int64", "--dialect=mysql", "--null=NULL")
                .succeeded();
        List<String> expected = insertedIntoMysql();
        expected.set(expected.indexOf("NULL"), null);
        assertThat(exported("note")).isEqualTo(expected);
    }

    @ParameterizedTest
    @ValueSource(strings = {"postgres", "mysql"})
    void sixRowsAreSixRowsOrARefusalThatNamesTheDialect(String dialect) throws IOException {
        importText(SIX_ROWS, "id:int64").refused("line 2", "--dialect postgres, mysql");
        importText(SIX_ROWS.replace("\n", "\r\n"), "id:int64", "--dialect", dialect)
                .succeeded();
        assertThat(exported("note")).containsExactly("\"hello", "plain", "pipe 12\"", null, "x\ny", "\"hi\"");
    }

    @ParameterizedTest
    @ValueSource(strings = {"postgres-csv", "mysql-csv"})
    void aQuotedDialectTakesItsHeadersDelimiterAndAnyLineEnd(String dialect) throws IOException {
        importText("id;note\n1;\"a\"\r\n2;b\n", "id:int64", "--dialect", dialect)
                .succeeded();
        assertThat(exported("note")).containsExactly("a", "b");
    }

    @Test
    void escapesHoldAcrossEveryBufferBoundary() throws IOException {
        importText("id\tnote\n1\t" + "\\\\v\\v".repeat(20_000) + "\udbff\udfff\n", "id:int64", "--dialect=postgres")
                .succeeded();
        assertThat(exported("note")).containsExactly("\\v\u000b".repeat(20_000) + "\udbff\udfff");
    }

    @Test
    void aDatabasesEmptyKeyIsARow() throws IOException {
        importText("a\n\n \n", "k:text", "--dialect=postgres", "--columns=k").succeeded();
        assertThat(exported("k")).containsExactly("", " ", "a");
    }

    static Stream<Arguments> doubtful() {
        return Stream.of(
                arguments("k,note\n1,\"hello\n2,plain\n3,pipe 12\"\n", "k:int64", "rows below"),
                arguments("k,note\r1,\"hello\r2,pipe 12\"\r", "k:int64", "rows below"),
                arguments("note;k;n\n\"a;ada;1\n12\";bo;2\n", "k:text", "rows below"),
                arguments("k,note,\n1,\"a,\n2,b\",\n", "k:int64", "rows below"),
                arguments("k\n\"a\nb\nc\"\n", "k:text", "rows below"),
                arguments("k,\"note\n1,a\n2,b\"\n3,c\n", "k:int64", "line 1: a quote opens here"),
                arguments("k,note\n1,\\N\n", "k:int64", "how databases write NULL"),
                arguments("k\tnote\n1\tx\\ny\n", "k:int64", "may be escapes"),
                arguments("k\tnote\n" + "\t\n".repeat(9_000) + "1\t\"hi\"\n", "k:int64", "line 9002: the quotes of"));
    }

    @ParameterizedTest(name = "{index}: {2}")
    @MethodSource("doubtful")
    void whatMayBeAnotherDialectIsTakenOnlyOnRequest(String text, String key, String message) throws IOException {
        importText(text, key).refused(message, "--dialect postgres", "--dialect csv");
        importText(text, key, "--dialect=csv").succeeded();
        assertThat(count()).isEqualTo(1);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "k,note\n1,\"12 Main St\nSpringfield, IL\"\n",
                "k,note\n1,C:\\new\n",
                "k\tnote\n1\tC:\\Data\\new\n",
                "k\tnote\n1\t\"Lovelace, Ada\"\n",
                "k\tnote\n1\t\"say \"\"hi\"\"\"\n",
                "\"k\"\t\"note\"\n1\t\"hi\"\n"
            })
    void whatSpreadsheetsWriteRaisesNoDoubt(String text) throws IOException {
        importText(text, "k:int64").succeeded();
        assertThat(count()).isEqualTo(1);
    }

    @Test
    void aNullWordIsNullOnlyWithoutQuotes() throws IOException {
        importText("k,note\n1,\\N\n2,\n", "k:int64", "--null=\\N").succeeded();
        importText("k,note\n3,NULL\n4,\"NULL\"\n", "k:int64", "--null=NULL").succeeded();
        assertThat(exported("note")).containsExactly(null, "", null, "NULL");
    }

    @ParameterizedTest
    @ValueSource(strings = {"1,a\n2,b\n", "\ufeff\r\n1;a\r\n2;b", "1\ta\t\n2\tb\t\n"})
    void columnsNameAFileWithNoHeader(String text) throws IOException {
        importText(text, "k:int64", "--columns=k,Note").succeeded();
        assertThat(exported()).isEqualTo("{\"k\":1,\"Note\":\"a\"}\n{\"k\":2,\"Note\":\"b\"}\n");
    }

    @Test
    void columnsReplaceAHeaderOnRequestAndTakeAnEmptyTable() throws IOException {
        importText("", "k:text", "--columns=k,v").succeeded();
        importText("Title\nx,y\nk,a\n", "k:text", "--columns=k,v", "--header-line=2")
                .succeeded();
        assertThat(exported()).isEqualTo("{\"k\":\"k\",\"v\":\"a\"}\n");
    }

    static Stream<Arguments> mistakes() {
        return Stream.of(
                arguments("a,b\n", "--format=csv", "name its columns with --columns"),
                arguments("K,V\na,b\n", "--columns=k,v", "line 1: 'K,V' looks like a header"),
                arguments("a,b,c\n", "--columns=k,v", "has 3 fields, but --columns names 2"),
                arguments("a\tb\n", "--columns=k", "has 2 fields, but --columns names 1"),
                arguments("a,b;c\n", "--columns=k,v", "Choose with --delimiter"),
                arguments("a,b\n", "--columns=x,v", "does not name the key column 'k'"),
                arguments("a,b\n", "--columns=k,", "a name for each column"),
                arguments("k\n", "--dialect=oracle", "csv, postgres, postgres-csv, mysql or mysql-csv"),
                arguments("k\tv\na\t1\n\\N\t2\n", "--dialect=postgres", "line 3: k is NULL"),
                arguments("k\tv\na\tC:\\data\n", "--dialect=postgres", "line 2: '\\d' is no escape"),
                arguments("k\tv\na\tb\\", "--dialect=mysql", "ends in the middle of an escape"));
    }

    @ParameterizedTest(name = "{2}")
    @MethodSource("mistakes")
    void aMistakeIsNamed(String text, String option, String message) throws IOException {
        importText(text, "k:text", option).refused(message);
    }

    @ParameterizedTest
    @ValueSource(strings = {"mongo-relaxed.json", "mongo-canonical.json", "mongo-array.json"})
    void mongoexportGivesTheSameKeysInEveryForm(String file) throws IOException {
        String key = "_id:bytes,at:instant,n:int64,i:int64,d:int64,dec:int64,u:uuid,b:bytes,user.name:text";
        importExport(file, key, "--date-format=epoch-seconds").succeeded();
        assertThat(exported("_id")).containsExactly("65e1a0c8f1d2a34b5c6d7e8f", "65e1a0c8f1d2a34b5c6d7e90");
        assertThat(exported("at")).containsExactly("2024-03-01T09:30:00.250Z", "1969-12-31T23:59:59Z");
        assertThat(exported())
                .contains("\"n\":9007199254740993,\"i\":7,\"d\":12,\"dec\":5,"
                        + "\"u\":\"123e4567-e89b-12d3-a456-426614174000\",\"b\":\"00ff\",\"user.name\":\"ada\","
                        + "\"old\":{\"$binary\":{\"base64\":\"Ej5FZ+ibEtOkVkJmFBdAAA==\",\"subType\":\"03\"}},"
                        + "\"user\":{\"name\":\"ada\",\"age\":");

        String rows = exported();
        onJobs("delete", "--all").succeeded();
        importText(rows, key).succeeded();
        assertThat(exported()).isEqualTo(rows);
    }

    @Test
    void mongoexportsCsvGivesItsUuids() throws IOException {
        importExport("mongo.csv", "u:uuid,at:instant,b:bytes").succeeded();
        assertThat(exported("u")).startsWith("123e4567-e89b-12d3-a456-426614174000");
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            k:text        | {"k":{"$oid":"65e1a0c8f1d2a34b5c6d7e8f"}}                | 65e1a0c8f1d2a34b5c6d7e8f
            k:uuid        | {"k":{"$uuid":"123e4567-e89b-12d3-a456-426614174000"}}   | 123e4567-e89b-12d3-a456-426614174000
            k:uuid        | {"k":{"$type":"04","$binary":"Ej5FZ+ibEtOkVkJmFBdAAA=="}} | 123e4567-e89b-12d3-a456-426614174000
            k:instant     | {"k":{"$date":1000}}                                     | 1970-01-01T00:00:01Z
            k:instant     | {"k":{"$date":"2024-03-01T10:30:00.000+0100"}}           | 2024-03-01T09:30:00Z
            a.b.c:int64   | {"c":1,"a":{"c":2,"b":{"c":{"$numberLong":"3"},"d":4}}}  | 3
            a.b/c:text    | {"a":{"b":{"c":1},"b/c":1.10}}                           | 1.10
            a.b:text      | {"a":{"b":"nested"},"a.b":"flat"}                        | flat
            """)
    void aKeyFieldMayBeWrappedOrNested(String key, String row, String expected) throws IOException {
        importText(row, key).succeeded();
        assertThat(exported(key.substring(0, key.indexOf(':')))).containsExactly(expected);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            k:int64   | {"k":{"$oid":"123456789012345678"}}                         | must name it as k:bytes
            k:int64   | {"k":{"$date":{"$numberLong":"1"}}}                         | must name it as k:instant
            k:instant | {"k":{"$date":"soon"}}                                      | neither ISO 8601 nor milliseconds
            k:uuid    | {"k":{"$binary":{"base64":"AA==","subType":"03"}}}          | byte order depends on its driver
            k:uuid    | {"k":{"$binary":{"base64":"AA==","subType":"04"}}}          | does not have 16 bytes
            k:bytes   | {"k":{"$binary":{"base64":"!","subType":"00"}}}             | not Base64
            k:text    | {"k":{"$oid":"ab","$oid":"cd"}}                             | is an object
            k:text    | {"k":{"user":"ada","day":1}}                                | k.day
            a.b:text  | {"a":{"B":1},"b":2}                                         | is missing
            a.b:text  | {"a":{"b":1,"b":2}}                                         | appears twice
            """)
    void aWrappedOrNestedKeyThatDoesNotFitIsNamed(String key, String row, String message) throws IOException {
        importText(row, key).refused("line 1", message);
    }
}
