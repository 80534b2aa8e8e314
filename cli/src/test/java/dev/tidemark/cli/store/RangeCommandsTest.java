package dev.tidemark.cli.store;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tidemark.Store;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.TimeZone;
import org.junit.jupiter.api.Test;

class RangeCommandsTest extends CommandFixture {
    @Test
    void eachBoundNarrowsTheCount() throws IOException {
        importSample();
        assertThat(onJobs("count").succeeded()).isEqualToNormalizingNewlines("5\n");
        assertThat(count("--from=2024-03-15")).isEqualTo(2);
        assertThat(count("--after=2024-03-15")).isEqualTo(1);
        assertThat(count("--through=2024-03-15")).isEqualTo(4);
        assertThat(count("--before=2024-03-15")).isEqualTo(3);
        assertThat(count("--prefix=2024-03-01 09:30")).isEqualTo(2);
        assertThat(count("--after=2024-03-01 09:30,ada", "--before=\"Mar 15, 2024\""))
                .isEqualTo(2);
        assertThat(count("--before=3/2/2024", "--date-format=M/d/yyyy")).isEqualTo(2);
        long secondId = page().at("/rows/1/id").asLong();
        assertThat(count("--id-at-most", secondId)).isEqualTo(2);
        assertThat(count("--id-above", secondId)).isEqualTo(3);
        assertThat(onJobs("export", "--from=2024-03-15").succeeded()).hasLineCount(2);
    }

    @Test
    void pagesGiveEachRowOnceInBothDirections() throws IOException {
        importSample();
        assertThat(usersByPage("--reversed=false")).containsExactly("ada zoë", "lin ada", "omar");
        assertThat(usersByPage("--reversed")).containsExactly("omar ada", "lin zoë", "ada");
    }

    @Test
    void aPageShowsEachValueInItsMostReadableForm() throws IOException {
        importText(sample("jobs.jsonl"), JOBS_KEY).succeeded();
        JsonNode rows = page().get("rows");
        assertThat(rows.at("/0/value/attempts").intValue()).isEqualTo(1);
        assertThat(rows.at("/3/valueText").asText()).isEqualTo("any text");
        assertThat(rows.at("/4/valueBase64").asText()).isEqualTo("AAH+/w==");
        assertThat(page("--from=2030-01-01").get("rows")).isEmpty();
    }

    @Test
    void deleteSparesRowsWrittenAfterItsIdBound() throws IOException {
        importSample();
        String lastId = run("stats", store()).succeeded().replaceFirst("(?s).*last id (\\d+).*", "$1");
        importText("dueAt,user\n2024-01-01,late\n", JOBS_KEY).succeeded();
        assertThat(onJobs("delete", "--before=2024-04-01", "--id-at-most", lastId)
                        .succeeded())
                .contains("Deleted 4 rows");
        assertThat(exported()).hasLineCount(2).contains("late", "omar");
    }

    @Test
    void deleteTakesEveryRowOnlyWhenAskedPlainly() throws IOException {
        importSample();
        onJobs("delete").refused("--all");
        onJobs("delete", "--zone=UTC").refused("--all");
        onJobs("delete", "--all", "--before=2024-04-01").refused("one or the other");
        onJobs("delete", "--from", "").refused("--from");
        onJobs("delete", "--before=3/4/2024").refused("--before", "'3/4/2024'", "--date-format M/d/yyyy");
        onJobs("delete", "--from=2024-01-01,a,b").refused("not the start of a key of " + JOBS_KEY);
        onJobs("delete", "--from=2024-01-01,zo\ufffd").refused("LC_ALL");
        onJobs("delete", "--id-above=-1").refused("--id-above");
        assertThat(count()).isEqualTo(5);
        onJobs("delete", "--all").succeeded();
        assertThat(count()).isZero();
    }

    @Test
    void aGuardedIndexIsLeftToItsOwner() throws IOException {
        importSample();
        try (Store store = Store.open(store())) {
            store.acquire("shard-1", "jobs");
        }
        onJobs("delete", "--all").failed(3, "shard-1");
        assertThat(count()).isEqualTo(5);
    }

    @Test
    void anOffsetGivesThePageThatTokensLeadTo() throws IOException {
        importSample();
        for (String direction : List.of("--reversed=false", "--reversed=true")) {
            String token = page("--limit=2", direction).get("next").asText();
            assertThat(page("--limit=2", direction, "--offset=2"))
                    .isEqualTo(page("--limit=2", direction, "--token", token));
        }
        assertThat(page("--offset=5").get("rows")).isEmpty();
    }

    @Test
    void aWrongTokenOrLimitGivesNoRows() throws IOException {
        importSample();
        String token = page("--limit=1").get("next").asText();
        onJobs("page", "--token=" + token.substring(1)).refused("--token");
        onJobs("page", "--token=" + token, "--reversed").refused("--token");
        onJobs("page", "--token=" + token, "--offset=1").refused("--offset", "--token");
        onJobs("page", "--offset=-1").refused("--offset");
        onJobs("page", "--limit=0").refused("--limit");
        onJobs("page", "--limit=\u001b[2J").refused("--limit", "\\u001b[2J");
    }

    @Test
    void nothingDependsOnTheLocaleOrTheTimeZone() throws IOException {
        Locale locale = Locale.getDefault();
        TimeZone zone = TimeZone.getDefault();
        try {
            Locale.setDefault(Locale.forLanguageTag("tr-TR-u-nu-arab"));
            TimeZone.setDefault(TimeZone.getTimeZone("Pacific/Kiritimati"));
            assertThat(importText("TIME,ID,TITLE\n1 APRIL 2024,1,x\n", "time:instant,id:int64")
                            .succeeded())
                    .contains("1 row");
            assertThat(exported()).isEqualTo("{\"time\":\"2024-04-01T00:00:00Z\",\"id\":1,\"title\":\"x\"}\n");
        } finally {
            Locale.setDefault(locale);
            TimeZone.setDefault(zone);
        }
    }

    private List<String> usersByPage(String direction) throws IOException {
        List<String> pages = new ArrayList<>();
        JsonNode page = page("--limit=2", direction);
        pages.add(String.join(" ", page.findValuesAsText("user")));
        while (page.get("truncated").asBoolean()) {
            page = page("--limit=2", direction, "--token", page.get("next").asText());
            pages.add(String.join(" ", page.findValuesAsText("user")));
        }
        assertThat(page.get("next").isNull()).isTrue();
        JsonNode back =
                page("--limit=2", direction, "--token", page.get("previous").asText());
        assertThat(String.join(" ", back.findValuesAsText("user"))).isEqualTo(pages.get(pages.size() - 2));
        return pages;
    }

    private JsonNode page(Object... options) throws IOException {
        return new ObjectMapper().readTree(onJobs("page", options).succeeded());
    }
}
