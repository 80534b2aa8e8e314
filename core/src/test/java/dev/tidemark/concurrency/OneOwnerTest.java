package dev.tidemark.concurrency;

import static dev.tidemark.TestStores.loadTimers;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.StandardCopyOption.REPLACE_EXISTING;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tidemark.Key;
import dev.tidemark.Options;
import dev.tidemark.OutcomeUnknownException;
import dev.tidemark.PosixOnly;
import dev.tidemark.Store;
import dev.tidemark.StoreLockedException;
import dev.tidemark.TestStores;
import dev.tidemark.internal.file.Uninterruptible;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What people and programs do to the files of an open store. */
class OneOwnerTest {
    private static final String DATA = "tidemark.data";
    private static final String LOG = "tidemark.log";
    private static final String SECOND_LOG = "tidemark.log2";
    private static final String LOCK = "tidemark.lock";

    @TempDir
    Path parent;

    private Path directory;

    @BeforeEach
    void choose() {
        directory = parent.resolve("store");
    }

    private Store open(Path path, int rows) {
        Store store = TestStores.openPaused(path);
        loadTimers(store, 0, rows);
        return store;
    }

    private static String openElsewhere(Path path) {
        List<String> lines = ChildJvm.run(List.of("-XX:TieredStopAtLevel=1"), SecondOpenTest.Opener.class, path)
                .lines()
                .toList();
        return lines.get(lines.size() - 1);
    }

    private static long rowsIn(Path path) {
        try (Store store = Store.open(path)) {
            return store.verify().rows();
        }
    }

    private Path copy(String name) throws IOException {
        Path copy = Files.createDirectory(parent.resolve(name));
        for (String file : List.of(DATA, LOG, SECOND_LOG, LOCK)) {
            Files.copy(directory.resolve(file), copy.resolve(file));
        }
        return copy;
    }

    /** Returns the commits that succeeded first. The checks are timed, so the writes are paced. */
    private static int assertWritesStop(Store store, String cause) {
        int[] commits = {0};
        assertThatThrownBy(() -> {
                    for (; commits[0] < 100; commits[0]++) {
                        loadTimers(store, 1000 + commits[0], 1001 + commits[0]);
                        Uninterruptible.sleep(10_000_000);
                    }
                })
                .isInstanceOf(OutcomeUnknownException.class)
                .hasMessageContaining(cause);
        return commits[0];
    }

    private static void closeLost(Store store) {
        try {
            store.close();
        } catch (OutcomeUnknownException expected) {
            assertThat(expected).hasMessageContaining("was open");
        }
    }

    @Test
    void copyingTheOpenDirectoryLetsNobodyInAndTheCopyOpens() throws IOException {
        try (Store store = open(directory, 10)) {
            Path copy = copy("copy");
            assertThat(openElsewhere(directory)).contains("in another process");
            assertThat(openElsewhere(copy)).isEqualTo("10 rows");
            store.compact();
            assertThat(directory.resolve(LOCK).toFile().delete()).isEqualTo(!OS.WINDOWS.isCurrentOs());
            assertThat(openElsewhere(directory)).contains("in another process");
            loadTimers(store, 10, 20);
        }
        assertThat(openElsewhere(directory)).isEqualTo("20 rows");
    }

    @Test
    void aCopyOfHardLinksIsTheSameStore() throws IOException {
        try (Store store = open(directory, 10)) {
            Path linked = Files.createDirectory(parent.resolve("linked"));
            for (String file : List.of(DATA, LOG, SECOND_LOG)) {
                Files.createLink(linked.resolve(file), directory.resolve(file));
            }
            assertThatThrownBy(() -> Store.open(linked)).isInstanceOf(StoreLockedException.class);
            assertThat(openElsewhere(linked)).contains("in another process");
            assertThat(store.verify().rows()).isEqualTo(10);
        }
    }

    @Test
    void aCopyThatIsPutBackAfterTheCloseOpensThoughItsMakerLives() throws IOException {
        Store store = open(directory, 10);
        Path copy = copy("copy");
        store.close();
        for (String file : List.of(DATA, LOG, SECOND_LOG)) {
            Files.write(directory.resolve(file), Files.readAllBytes(copy.resolve(file)));
        }
        assertThat(openElsewhere(directory)).isEqualTo("10 rows");
    }

    @Test
    @PosixOnly
    void aStoreThatWasMovedAsideLeavesItsSuccessorAlone() throws IOException {
        open(parent.resolve("other"), 7).close();
        Store store = open(directory, 10);
        Path aside = Files.move(directory, parent.resolve("aside"));
        Files.move(parent.resolve("other"), directory);

        assertThatThrownBy(store::compact)
                .isInstanceOf(OutcomeUnknownException.class)
                .hasMessageContaining(directory + " was replaced");
        closeLost(store);
        assertThat(rowsIn(directory)).isEqualTo(7);
        assertThat(rowsIn(aside)).isEqualTo(10);
    }

    @Test
    @PosixOnly
    void aSwapInTheMiddleOfACompactionHarmsNeitherStore() {
        open(parent.resolve("other"), 7).close();
        HookedDisk disk = new HookedDisk(directory);
        Store store = disk.open(Options.defaults());
        loadTimers(store, 0, 10);
        disk.before("rename", () -> {
            assertThat(directory.toFile().renameTo(parent.resolve("aside").toFile()))
                    .isTrue();
            assertThat(parent.resolve("other").toFile().renameTo(directory.toFile()))
                    .isTrue();
        });
        assertThatThrownBy(store::compact).isInstanceOf(OutcomeUnknownException.class);
        closeLost(store);
        assertThat(rowsIn(directory)).isEqualTo(7);
        assertThat(rowsIn(parent.resolve("aside"))).isEqualTo(10);
    }

    @ParameterizedTest
    @ValueSource(strings = {"write", "verify", "compact", "close"})
    @PosixOnly
    void aRemovedDirectoryIsAnError(String call) throws IOException {
        Store store = open(directory, 10);
        for (String file : List.of(DATA, LOG, SECOND_LOG, LOCK, "")) {
            Files.delete(directory.resolve(file));
        }
        switch (call) {
            case "write" -> assertWritesStop(store, "was removed");
            case "verify" -> assertThatThrownBy(store::verify).hasMessageContaining("was removed");
            case "compact" -> assertThatThrownBy(store::compact).hasMessageContaining("was removed");
            default -> assertThatThrownBy(store::close).hasMessageContaining("was removed");
        }
        closeLost(store);
        assertThat(directory).doesNotExist();
    }

    @ParameterizedTest
    @CsvSource({
        "removed, tidemark.log",
        "replaced, tidemark.log",
        "overwritten, tidemark.log",
        "removed, tidemark.log2",
        "replaced, tidemark.log2",
        "overwritten, tidemark.log2"
    })
    void losingALogStopsWritesAndLosesNoCommit(String how, String log) throws IOException {
        assumeTrue(how.equals("overwritten") || !OS.WINDOWS.isCurrentOs(), "Windows refuses that");
        Store store = open(directory, 10);
        Path copy = copy("copy");
        loadTimers(store, 10, 20);
        harm(how, copy, log);
        int commits = assertWritesStop(store, "was " + how);
        closeLost(store);
        assertThat(rowsIn(directory)).isEqualTo(20 + commits + 1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"removed", "replaced", "overwritten"})
    @PosixOnly
    void losingTheDataFileStopsWrites(String how) throws IOException {
        Store store = open(directory, 10);
        Path copy = copy("copy");
        loadTimers(store, 10, 50_000);
        harm(how, copy, DATA);
        Uninterruptible.sleep(250_000_000);
        assertThatThrownBy(() -> store.watermark("progress").advance(Key.of(1)))
                .isInstanceOf(OutcomeUnknownException.class)
                .hasMessageContaining("was " + how);
        closeLost(store);
    }

    private void harm(String how, Path copy, String file) throws IOException {
        switch (how) {
            case "removed" -> Files.delete(directory.resolve(file));
            case "replaced" -> Files.move(copy.resolve(file), directory.resolve(file), REPLACE_EXISTING);
            default -> Files.write(directory.resolve(file), Files.readAllBytes(copy.resolve(file)));
        }
        Uninterruptible.sleep(5_000_000);
    }

    @Test
    @PosixOnly
    void anInterruptedWriterNeverReopensAnotherStoresFile() throws IOException {
        open(parent.resolve("other"), 7).close();
        Store store = open(directory, 10);
        Files.move(directory, parent.resolve("aside"));
        Files.move(parent.resolve("other"), directory);
        Thread.currentThread().interrupt();
        assertThatThrownBy(() -> loadTimers(store, 10, 50_000)).isInstanceOf(OutcomeUnknownException.class);
        assertThat(Thread.interrupted()).isTrue();
        closeLost(store);
        assertThat(rowsIn(directory)).isEqualTo(7);
    }

    @Test
    @PosixOnly
    void anOpenerInAnotherContainerThatFindsNoLockBecomesTheOnlyWriter() throws Exception {
        assumeTrue(inContainer(List.of("true")) != null, "This user may not make a process namespace");
        Store store = open(directory, 10);
        copy("copy");
        assertThat(inContainer(ChildJvm.command(List.of(), SecondOpenTest.Opener.class, directory)))
                .endsWith("10 rows");
        assertThat(assertWritesStop(store, "taken the store over")).isZero();
        closeLost(store);
        assertThat(rowsIn(directory)).isEqualTo(10);
    }

    @Test
    @PosixOnly
    void aDeadOwnerWithTheSameProcessIdBlocksNobody() throws Exception {
        assumeTrue(inContainer(List.of("true")) != null, "This user may not make a process namespace");
        for (int restart = 1; restart <= 2; restart++) {
            assertThat(inContainer(ChildJvm.command(List.of(), Halter.class, directory)))
                    .endsWith("process 1 has " + restart + " rows");
        }
        assertThat(rowsIn(directory)).isEqualTo(2);
    }

    /** What the command printed as process 1 of a new namespace, or null if it failed. */
    private static String inContainer(List<String> command) throws InterruptedException {
        List<String> line = new ArrayList<>(List.of("unshare", "--pid", "--fork", "--mount-proc"));
        line.addAll(command);
        try {
            Process process = new ProcessBuilder(line).redirectErrorStream(true).start();
            String printed = new String(process.getInputStream().readAllBytes(), UTF_8);
            return process.waitFor() == 0 ? printed.strip() : null;
        } catch (IOException noSuchProgram) {
            return null;
        }
    }

    public static final class Halter {
        private Halter() {}

        public static void main(String[] args) {
            Store store = Store.open(Path.of(args[0]));
            long rows = store.stats().rows();
            loadTimers(store, rows, rows + 1);
            System.out.println("process " + ProcessHandle.current().pid() + " has " + (rows + 1) + " rows");
            Runtime.getRuntime().halt(0);
        }
    }
}
