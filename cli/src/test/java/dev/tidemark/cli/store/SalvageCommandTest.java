package dev.tidemark.cli.store;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Column;
import dev.tidemark.Key;
import dev.tidemark.Store;
import dev.tidemark.work.TimerQueue;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.junit.jupiter.api.Test;

class SalvageCommandTest extends CommandFixture {
    @Test
    void aSoundStoreIsCopiedWhole() throws IOException {
        importSample();
        Path copy = scratch.resolve("copy");
        assertThat(run("salvage", store(), copy).succeeded()).contains("Nothing was lost");
        assertThat(run("export", copy, "jobs").succeeded()).isEqualTo(exported());
    }

    @Test
    void itListsWhatIsLostAsPlainText() throws IOException {
        try (Store store = Store.open(store())) {
            for (String user : List.of("a\u001b[2J", "b", "c")) {
                byte[] value = ("value of " + user).repeat(2000).getBytes(StandardCharsets.UTF_8);
                store.index("jobs", Column.text("user")).put(Key.of(user), value);
            }
        }
        byte[] bytes = damage("value of b");
        Path copy = scratch.resolve("copy");

        Result result = run("salvage", store(), copy);

        assertThat(result.code()).isEqualTo(1);
        assertThat(result.out())
                .contains(
                        "Salvaged 2 rows",
                        "Missing: up to 1 row of the index 'jobs' (after a\\u001b[2J; before c; id above 1; id at most 2)",
                        "Cause: tidemark.data is damaged at page");
        assertThat(Files.readAllBytes(store().resolve("tidemark.data"))).isEqualTo(bytes);
        assertThat(run("verify", copy).succeeded()).contains("2 rows");
        run("verify", store()).failed(1, "index 'jobs'", "tidemark salvage");
    }

    @Test
    void itNamesTheTimersThatAreLostAndLeavesAQueueThatCanBeListed() throws IOException {
        try (Store store = Store.open(store())) {
            TimerQueue queue = TimerQueue.open(store, "hooks", Column.text("user"));
            for (String user : List.of("ada", "bo\u001b[2J")) {
                byte[] payload = ("value of " + user).repeat(2000).getBytes(StandardCharsets.UTF_8);
                queue.schedule(Key.of(user), Instant.EPOCH, payload);
            }
        }
        damage("value of bo");
        Path copy = scratch.resolve("copy");

        Result result = run("salvage", store(), copy);

        assertThat(run("timers", copy, "hooks", "--prefix", "bo\u001b[2J").succeeded())
                .contains("timers: 1", "Nothing to list");
        assertThat(result.code()).isEqualTo(1);
        assertThat(result.out().lines())
                .endsWith(
                        "Lost: 1 timer of the queue 'hooks'",
                        "  These timers are gone. Schedule them again.",
                        "    bo\\u001b[2J");
    }

    /** Returns the data file's new bytes. */
    private byte[] damage(String text) throws IOException {
        Path data = store().resolve("tidemark.data");
        byte[] bytes = Files.readAllBytes(data);
        bytes[new String(bytes, StandardCharsets.ISO_8859_1).indexOf(text)] ^= 1;
        Files.write(data, bytes);
        return bytes;
    }

    @Test
    void aMissingStoreAFullTargetAndAnOpenStoreAreRefused() throws IOException {
        Path copy = scratch.resolve("copy");
        run("salvage", store(), copy).refused("tidemark.data");
        importSample();
        run("salvage", store(), scratch).refused("needs an empty directory");
        try (Store open = Store.open(store())) {
            run("salvage", store(), copy).failed(3, "already open");
            assertThat(open.verify().rows()).isPositive();
        }
        assertThat(copy).doesNotExist();
    }
}
