package dev.tidemark.cli.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.JsonNode;
import com.fasterxml.jackson.databind.ObjectMapper;
import dev.tidemark.Column;
import dev.tidemark.Durability;
import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.Options;
import dev.tidemark.Range;
import dev.tidemark.Store;
import dev.tidemark.work.Backfill;
import dev.tidemark.work.Drain;
import dev.tidemark.work.Outcome;
import dev.tidemark.work.Parents;
import dev.tidemark.work.ParentsFailedException;
import dev.tidemark.work.Retry;
import dev.tidemark.work.Slice;
import dev.tidemark.work.TimerQueue;
import dev.tidemark.work.Worker;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class WorkflowCommandsTest extends CommandFixture {
    private static final Instant PAST = Instant.parse("2020-01-01T00:00:00Z");
    private static final Column[] IDENTITY = {Column.text("tenant"), Column.int64("n")};
    private static final String NASTY = "down\u001b[2J\nforged\u009b\u202e";
    private static final String NASTY_SHOWN = "down\\u001b[2J\\u000aforged\\u009b\\u202e";

    /** Acme's two hooks are dead, Bolt's has failed once, and Core's is due at the end of time. */
    @BeforeEach
    void leaveEachWorkflowInTrouble() {
        try (Store store = Store.open(store(), Options.defaults().withDurability(Durability.BUFFERED))) {
            TimerQueue hooks = TimerQueue.open(store, store.acquire("shard"), "hooks", IDENTITY);
            hooks.schedule(Key.of("acme", 1), PAST, "{}".getBytes(UTF_8));
            hooks.schedule(Key.of("acme", 2), PAST, new byte[] {0, -1});
            failOnce(hooks, 1);
            hooks.schedule(Key.of("bolt", 1), PAST, new byte[0]);
            failOnce(hooks, 2);
            hooks.schedule(Key.of("core", 1), Instant.MAX, new byte[0]);

            Index jobs = store.index("jobs", Column.instant("dueAt"), Column.text("user"));
            List.of("ada", "bo", "cy").forEach(user -> jobs.put(Key.of(PAST, user), new byte[0]));
            Drain.open(store, "mailer", "jobs").tick(Range.all(), 2, row -> failForBo(row.key(), Outcome.KEEP));
            assertThatThrownBy(() -> Backfill.open(store, "fill")
                            .run(
                                    Parents.inIndex("jobs"),
                                    Slice.ofParents(2),
                                    one -> failForBo(one.key(), Outcome.DONE)))
                    .isInstanceOf(ParentsFailedException.class);
        }
    }

    private static void failOnce(TimerQueue hooks, int attemptsAllowed) {
        Worker.on(hooks)
                .withClock(Clock.fixed(PAST, ZoneOffset.UTC))
                .withRetry(Retry.fixed(Duration.ofHours(1)).atMost(attemptsAllowed))
                .runDue(hook -> {
                    throw new IOException(NASTY);
                });
    }

    private static Outcome failForBo(Key key, Outcome otherwise) throws IOException {
        if (key.getText(1).equals("bo")) {
            throw new IOException(NASTY);
        }
        return otherwise;
    }

    private Result on(String line) {
        List<String> words = List.of(line.split(" "));
        return run(
                Stream.concat(Stream.of(words.get(0), store()), words.stream().skip(1))
                        .toArray());
    }

    private JsonNode json(String line) throws IOException {
        return new ObjectMapper().readTree(on(line + " --json").succeeded());
    }

    /** Each listed row's values of these fields. */
    private List<String> listed(String line, String... fields) throws IOException {
        return json(line)
                .get("rows")
                .valueStream()
                .map(row -> String.join(
                        " ",
                        Stream.of(fields)
                                .map(field -> row.get(field).toString().replace("\"", ""))
                                .toList()))
                .toList();
    }

    @Test
    void timersShowWhatWaitsSinceWhenAndWhy() throws IOException {
        assertThat(listed("timers", "queue", "timers", "due", "running", "dead", "earliestDue"))
                .containsExactly("hooks 2 1 0 2 2020-01-01T01:00:00Z");
        assertThat(listed("timers hooks", "identity", "state", "attempts"))
                .containsExactly("[bolt,1] due 1", "[core,1] scheduled 0");
        assertThat(listed("timers hooks --failing", "dueAt", "firstDueAt"))
                .containsExactly("2020-01-01T01:00:00Z 2020-01-01T00:00:00Z");
        assertThat(listed("timers hooks --prefix core", "identity")).containsExactly("[core,1]");

        JsonNode letters = json("timers hooks --dead").get("rows");
        assertThat(letters.at("/0/lastError").asText()).isEqualTo("java.io.IOException: " + NASTY);
        assertThat(letters.at("/0/attempts").asInt()).isOne();
        assertThat(letters.at("/0/payloadText").asText()).isEqualTo("{}");
        assertThat(letters.at("/1/payloadBase64").asText()).isEqualTo("AP8=");
    }

    @Test
    void tablesLineUpAndStoredTextStaysText() {
        List<String> lines = on("timers hooks").succeeded().lines().toList();
        String headings = lines.get(lines.size() - 3);
        String bolt = lines.get(lines.size() - 2);
        assertThat(lines).contains("dead: 2");
        assertThat(bolt).startsWith("bolt,1 ").containsPattern("2020-01-01T01:00:00Z \\(\\d+d ago\\)");
        assertThat(bolt.substring(headings.indexOf("LAST ERROR"))).isEqualTo("java.io.IOException: " + NASTY_SHOWN);

        try (Store store = Store.open(store())) {
            TimerQueue.open(store, NASTY, Column.text(NASTY)).schedule(Key.of(NASTY), PAST, NASTY.getBytes(UTF_8));
        }
        for (String line :
                List.of("timers", "timers " + NASTY, "timers hooks --dead", "drains mailer", "backfills fill")) {
            for (String form : List.of("", " --json")) {
                assertThat(on(line + form).succeeded())
                        .contains("forged")
                        .doesNotContain("\u001b", "\u009b", "\u202e", "\nforged");
            }
        }
    }

    @Test
    void aListingGoesPastItsPagesAndSaysExactlyWhenItIsCutShort() throws IOException {
        try (Store store = Store.open(store())) {
            TimerQueue many = TimerQueue.open(store, "many", Column.int64("n"));
            store.write(tx -> {
                for (int n = 0; n < 1200; n++) {
                    many.schedule(tx, Key.of(n), PAST.plusSeconds(n), new byte[0]);
                }
            });
            many.fire(
                    PAST.plusSeconds(1100),
                    2000,
                    timer -> timer.dueAt().equals(PAST.plusSeconds(1100)) ? null : Outcome.KEEP);
        }
        assertThat(listed("timers many", "id")).hasSize(50);
        assertThat(json("timers many --limit 1199").get("truncated").asBoolean())
                .isTrue();
        assertThat(json("timers many --limit 1200").get("truncated").asBoolean())
                .isFalse();
        assertThat(on("timers many --limit 1199").succeeded().lines())
                .endsWith("More follow. Raise --limit to see them.")
                .filteredOn(line -> line.contains(" due "))
                .hasSize(1199);
        assertThat(listed("timers many --failing", "identity", "attempts")).containsExactly("[1100] 1");
    }

    @Test
    void aQueueIsPausedAndResumedAndATimerRunNow() throws IOException {
        assertThat(on("timers hooks --pause").succeeded()).contains("Paused 'hooks'");
        assertThat(on("timers hooks --run-now --prefix core,1").succeeded()).contains("is due", "paused");
        assertThat(listed("timers", "state", "due")).containsExactly("paused 2");

        assertThat(json("timers hooks --resume").get("state").asText()).isEqualTo("active");
        try (Store store = Store.open(store())) {
            assertThat(Worker.on(TimerQueue.takeOver(store, "hooks")).runDue(hook -> Outcome.DONE))
                    .isEqualTo(2);
        }
    }

    @Test
    void cancelAndRedriveTouchOnlyWhatIsNamedAndTheShardKeepsItsQueue() throws IOException {
        String id = listed("timers hooks --dead", "id").get(0);
        assertThat(on("timers hooks --redrive --prefix acme,1," + id).succeeded())
                .contains("Redrove 1 dead letter in");
        assertThat(json("timers hooks --cancel --prefix bolt").get("cancelled").asInt())
                .isOne();
        assertThat(listed("timers hooks", "identity", "attempts")).containsExactly("[acme,1] 0", "[core,1] 0");

        try (Store store = Store.open(store())) {
            TimerQueue.open(store, store.acquire("shard"), "hooks", IDENTITY)
                    .schedule(Key.of("acme", 2), PAST, new byte[0]);
        }
        assertThat(on("timers hooks --redrive --all").succeeded()).contains("Redrove 0", "Left 1 letter");
        assertThat(on("timers hooks --dead --cancel --all").succeeded()).contains("1 dead letter");
        assertThat(listed("timers", "timers", "dead")).containsExactly("3 0");
    }

    @Test
    void aChangeThatIsUnclearOrInUseIsRefused() throws IOException {
        on("timers hooks --cancel").refused("--prefix", "--all");
        on("timers --cancel --all").refused("NAME");
        on("timers hooks --cancel --all --limit 1").refused("--limit");
        on("timers hooks --cancel --all --failing").refused("--failing");
        on("timers hooks --cancel --all --prefix bolt").refused("one or the other");
        on("timers hooks --cancel --redrive --all").refused("only one of");
        on("timers hooks --pause --resume").refused("only one of");
        on("timers hooks --pause --prefix bolt").refused("whole queue");
        on("timers hooks --pause --all").refused("--all");
        on("timers hooks --run-now").refused("--prefix");
        on("timers hooks --run-now --prefix core").refused("whole identity", "2 parts");
        on("timers hooks --run-now --prefix core,2").refused("no timer 'core,2'");
        on("timers hooks --cancel --prefix bolt,x").refused("--prefix", "int64");
        on("timers hooks --limit 0").refused("at least 1");
        on("timers hoks --cancel --all").refused("no timer queue 'hoks'", "'hooks'");
        on("drains mail --reset").refused("no drain 'mail'", "'mailer'");
        on("backfills --reset").refused("NAME");
        on("backfills full --reset").refused("no backfill 'full'");
        try (Store inUse = Store.open(store())) {
            on("timers hooks --cancel --all").failed(3, "already open");
            assertThat(inUse.indexNames()).contains("jobs");
        }
        assertThat(listed("timers", "timers", "dead")).containsExactly("2 2");
    }

    @Test
    void lookingChangesNoByteAndWorksBesideAWorker() throws Exception {
        List<String> looks = List.of(
                "stats", "verify", "count jobs", "page jobs", "export jobs", "timers", "drains", "backfills fill");
        Path data = store().resolve("tidemark.data");
        byte[] before = Files.readAllBytes(data);
        looks.forEach(line -> on(line).succeeded());
        run("backup", store(), scratch.resolve("closed")).succeeded();
        assertThat(data).hasBinaryContent(before);

        CountDownLatch started = new CountDownLatch(1);
        CountDownLatch looked = new CountDownLatch(1);
        try (Store store = Store.open(store());
                Worker worker = Worker.on(TimerQueue.takeOver(store, "hooks")).start(hook -> {
                    started.countDown();
                    looked.await();
                    return Outcome.DONE;
                })) {
            try {
                assertThat(started.await(60, TimeUnit.SECONDS)).isTrue();
                assertThat(listed("timers hooks --prefix bolt", "state", "attempts"))
                        .containsExactly("running 2");
                run("backup", store(), scratch.resolve("live")).succeeded();
                assertThat(worker.failure()).isEmpty();
            } finally {
                looked.countDown();
            }
        }
        assertThat(listed("timers", "timers", "running")).containsExactly("1 0");
    }

    @Test
    void drainsShowTheirRowsAndPositionsAndStartAgainOnceReset() throws IOException {
        assertThat(listed("drains", "drain", "index", "waiting", "failing", "earliest"))
                .containsExactly("mailer jobs 3 1 " + PAST);
        assertThat(listed("drains mailer", "failures")).containsExactly("0", "1", "0");
        assertThat(listed("drains mailer --failing", "key")).containsExactly("[" + PAST + ",bo]");
        assertThat(listed("drains mailer --positions", "resumesAfter", "ahead")).containsExactly("[" + PAST + ",bo] 1");
        on("drains mailer --reset").succeeded();
        assertThat(on("drains mailer --positions").succeeded()).contains("waiting: 3", "Nothing to list.");
    }

    @Test
    void backfillsShowWhatTheyOweAndStartAgainOnceReset() throws IOException {
        assertThat(listed("backfills", "backfill", "state", "index", "untried", "owed", "failing", "doneThrough"))
                .containsExactly("fill running jobs 1 1 1 [" + PAST + ",ada]");
        assertThat(listed("backfills fill", "parent", "failures")).containsExactly("[" + PAST + ",bo] 1");
        on("backfills fill --reset").succeeded();
        assertThat(listed("backfills", "state", "owed", "failing", "doneThrough"))
                .containsExactly("not started 0 0 null");
    }

    @Test
    void dropAndRenameSpareWhatAWorkflowOrAnOwnerNeeds() throws IOException {
        on("drop jobs").refused("'fill'", "--reset");
        on("rename jobs old").refused("'fill'");
        on("drop tidemark.backfill.late/fill").refused("no longer be whole");
        on("backfills fill --reset").succeeded();
        on("rename jobs tidemark.timers.due/x").refused("no longer be whole");
        on("rename jobs jobs").refused("already has");
        on("rename jobs " + "n".repeat(256)).refused("255");
        on("drop job").refused("no index 'job'");

        String rows = exported();
        Result renamed = on("rename jobs old");
        assertThat(renamed.succeeded()).contains("Renamed 'jobs' to 'old'");
        assertThat(renamed.err()).contains("drain 'mailer'");
        assertThat(listed("drains", "index", "waiting")).containsExactly("jobs null");
        assertThat(on("export old").succeeded()).isEqualTo(rows);

        try (Store store = Store.open(store())) {
            store.index("leases", Column.text("k"));
            store.acquire("shard", "leases");
        }
        on("drop leases").failed(3, "guarded by the owner 'shard'");
        on("rename leases free").failed(3, "guarded");
        on("drop tidemark.drain/mailer").succeeded();
        assertThat(on("drop old").succeeded()).contains("3 rows");
        assertThat(on("stats").succeeded()).contains("index leases").doesNotContain("index old", "mailer");
    }
}
