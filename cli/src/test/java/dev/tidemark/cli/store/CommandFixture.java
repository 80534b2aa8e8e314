package dev.tidemark.cli.store;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.cli.Main;
import java.io.IOException;
import java.io.InputStream;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.logging.Level;
import java.util.logging.Logger;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.io.TempDir;

/** Runs commands as a user does, on the index "jobs" of a store in a scratch directory. */
abstract class CommandFixture {
    static final String JOBS_KEY = "dueAt:instant,user:text";

    private static final Logger LOG = Logger.getLogger("dev.tidemark");

    /** By thread, since a worker beside a command logs its own handlers' exceptions. */
    private static final ThreadLocal<List<String>> LOGGED = ThreadLocal.withInitial(ArrayList::new);

    @TempDir
    Path scratch;

    @BeforeAll
    static void noteStackTracesAndPrintNothing() {
        LOG.setLevel(Level.INFO);
        LOG.setFilter(entry -> {
            if (entry.getThrown() != null) {
                LOGGED.get().add(entry.getMessage() + ": " + entry.getThrown());
            }
            return false;
        });
    }

    @AfterAll
    static void restoreTheLog() {
        LOG.setLevel(null);
        LOG.setFilter(null);
    }

    record Result(int code, String out, String err) {
        String succeeded() {
            assertThat(code).as(err).isZero();
            return out;
        }

        void failed(int expectedCode, String... causes) {
            assertThat(err).contains(causes).doesNotContain("\tat ", "Exception");
            assertThat(code).as(err).isEqualTo(expectedCode);
        }

        void refused(String... causes) {
            failed(2, causes);
            assertThat(out).isEmpty();
        }
    }

    static Result run(Object... args) {
        StringWriter out = new StringWriter();
        StringWriter err = new StringWriter();
        String[] words = Stream.of(args).map(Object::toString).toArray(String[]::new);
        LOGGED.get().clear();
        int code = Main.run(new PrintWriter(out), new PrintWriter(err), words);
        assertThat(LOGGED.get()).as("stack traces that a user would see").isEmpty();
        return new Result(code, out.toString(), err.toString());
    }

    static String sample(String name) throws IOException {
        return resource("/samples/" + name);
    }

    static String resource(String path) throws IOException {
        try (InputStream in = CommandFixture.class.getResourceAsStream(path)) {
            return new String(in.readAllBytes(), UTF_8);
        }
    }

    Path store() {
        return scratch.resolve("store");
    }

    Result onJobs(String command, Object... options) {
        return run(Stream.concat(Stream.of(command, store(), "jobs"), Stream.of(options))
                .toArray());
    }

    /** The file has no extension, so its text decides its format. */
    Result importText(String text, String key, String... options) throws IOException {
        Path file = Files.writeString(scratch.resolve("rows"), text);
        return onJobs(
                "import",
                Stream.concat(Stream.of(file, "--key", key), Stream.of(options)).toArray());
    }

    void importSample() throws IOException {
        importText(sample("jobs.csv"), JOBS_KEY).succeeded();
    }

    String exported() {
        return onJobs("export").succeeded();
    }

    long count(Object... bounds) {
        return Long.parseLong(onJobs("count", bounds).succeeded().strip());
    }
}
