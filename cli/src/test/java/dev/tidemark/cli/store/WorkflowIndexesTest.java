package dev.tidemark.cli.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Column;
import dev.tidemark.Key;
import dev.tidemark.Store;
import dev.tidemark.map.ExpiringMap;
import dev.tidemark.map.KeyCodec;
import dev.tidemark.map.ValueCodec;
import dev.tidemark.table.SecondaryIndex;
import dev.tidemark.table.Table;
import dev.tidemark.work.Backfill;
import dev.tidemark.work.Drain;
import dev.tidemark.work.Outcome;
import dev.tidemark.work.Parents;
import dev.tidemark.work.Slice;
import dev.tidemark.work.TimerQueue;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** No command writes to an index that a workflow keeps. */
class WorkflowIndexesTest extends CommandFixture {
    private static final Map<String, String> ADVICE = Map.of(
            "timers", "tidemark timers",
            "expiring", "ExpiringMap",
            "table", "Table's",
            "drain", "tidemark drains",
            "backfill", "tidemark backfills");

    private List<String> kept;
    private Path file;

    @BeforeEach
    void startEachWorkflow() throws IOException {
        file = Files.writeString(scratch.resolve("rows.csv"), "key\nnew\n");
        try (Store store = Store.open(store())) {
            TimerQueue queue = TimerQueue.open(store, "hooks", Column.text("key"));
            queue.schedule(Key.of("a"), Instant.EPOCH, new byte[0]);
            queue.owner().release();
            ExpiringMap.open(store, "sessions", KeyCodec.text(), ValueCodec.text())
                    .put("a", "ada", Duration.ofDays(1));
            SecondaryIndex<String> byUser = SecondaryIndex.of("user", user -> Key.of(user), Column.text("key"));
            Table.open(store, "orders", KeyCodec.text(), ValueCodec.text(), byUser)
                    .put("a", "ada");
            store.index("jobs", Column.text("key")).put(Key.of("a"), new byte[0]);
            store.index("spare", Column.text("key"));
            Drain.open(store, "mailer", "jobs");
            Backfill.open(store, "fill").run(Parents.inIndex("jobs"), Slice.ofParents(1), parent -> Outcome.KEEP);
            kept = store.indexNames().stream()
                    .filter(name -> name.startsWith("tidemark."))
                    .toList();
        }
    }

    @Test
    void everyCommandThatWritesRefusesAndSaysWhatToUse() {
        String before = run("stats", store()).succeeded();
        assertThat(kept).hasSizeGreaterThanOrEqualTo(12);
        for (String index : kept) {
            String advice = ADVICE.get(index.split("[./]", -1)[1]);
            run("delete", store(), index, "--all").refused(index, advice);
            run("import", store(), index, file, "--overwrite").refused(index, advice);
            run("import", store(), index + "2", file, "--key=key:text").refused(index, advice);
            run("rename", store(), index, "free").refused(index, advice);
            run("rename", store(), "spare", index + "2").refused(index, advice);
            if (!index.equals("tidemark.drain/mailer")) {
                run("drop", store(), index).refused(index, advice);
            }
            run("count", store(), index).succeeded();
        }
        assertThat(run("stats", store()).succeeded()).isEqualTo(before);
    }

    @Test
    void theRowsThatADrainOrABackfillWorksOnStayWritable() {
        onJobs("import", file).succeeded();
        assertThat(onJobs("delete", "--all").succeeded()).contains("2 rows");
    }
}
