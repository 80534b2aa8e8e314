package dev.tidemark.work;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.Key;
import dev.tidemark.Stats;
import dev.tidemark.TidemarkException;
import dev.tidemark.concurrency.Race;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicIntegerArray;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Parents that are rows in SQLite. */
class BackfillPagedTest extends BackfillTestBase {
    private Connection database;
    private long queries;
    private long fetched;

    @BeforeEach
    void connect() throws SQLException {
        database = DriverManager.getConnection("jdbc:sqlite::memory:");
        execute("CREATE TABLE users (id INTEGER PRIMARY KEY)");
    }

    @AfterEach
    void disconnect() throws SQLException {
        database.close();
    }

    private void execute(String sql) throws SQLException {
        try (Statement statement = database.createStatement()) {
            statement.execute(sql);
        }
    }

    private void createUsers(int count) throws SQLException {
        execute("WITH RECURSIVE n(i) AS (SELECT 0 UNION ALL SELECT i + 1 FROM n WHERE i + 1 < " + count
                + ") INSERT INTO users SELECT i FROM n");
    }

    private List<Key> usersAfter(Optional<Key> after, int limit) throws SQLException {
        return query(
                "SELECT id FROM users WHERE id > ? ORDER BY id LIMIT ?",
                after.map(key -> key.get(0)).orElse(-1),
                limit);
    }

    private synchronized List<Key> query(String sql, Object after, int limit) throws SQLException {
        try (PreparedStatement query = database.prepareStatement(sql)) {
            query.setObject(1, after);
            query.setInt(2, limit);
            List<Key> keys = new ArrayList<>();
            try (ResultSet rows = query.executeQuery()) {
                while (rows.next()) {
                    keys.add(Key.of(rows.getObject(1)));
                }
            }
            queries++;
            fetched += keys.size();
            return keys;
        }
    }

    @Test
    void twoHundredThousandIdsAreEachRunOnceAndReadAboutOnce() throws SQLException {
        createUsers(200_000);
        AtomicIntegerArray runs = new AtomicIntegerArray(200_000);
        int slices = 0;
        for (boolean complete = false; !complete; slices++) {
            boolean keepsOne = slices < 5;
            Slice slice = Slice.ofParents(25_000).withWorkers(slices == 3 ? 4 : 1);
            complete = job.run(Parents.paged(this::usersAfter), slice, parent -> {
                        if (keepsOne && number(parent) == 7) {
                            return Outcome.KEEP;
                        }
                        runs.incrementAndGet((int) number(parent));
                        return Outcome.DONE;
                    })
                    .complete();
            restart();
        }
        assertThat(numbers(0, 200_000).stream().filter(id -> runs.get(id.intValue()) != 1))
                .isEmpty();
        assertThat(job.doneThrough()).contains(Key.of(199_999));
        assertThat(slices).isEqualTo(9);
        assertThat(fetched).isLessThanOrEqualTo(200_000 + slices * 1000L);
        assertThat(queries).isLessThanOrEqualTo(200 + slices * 2L);
    }

    @Test
    void aParentInOrderWritesOneSmallRecordAndNoPage() throws SQLException {
        createUsers(2000);
        Parents users = Parents.paged(this::usersAfter);
        run(users, 1);
        Stats before = store.stats();
        run(users, 1500);
        Stats after = store.stats();
        assertThat(after.commits() - before.commits()).isEqualTo(1500);
        assertThat(after.logBytesWritten() - before.logBytesWritten()).isLessThan(1500 * 64);
        assertThat(after.pagesWritten()).isEqualTo(before.pagesWritten());
    }

    @Test
    void aSmallSliceMakesOneSmallQuery() throws SQLException {
        createUsers(5000);
        run(Parents.paged(this::usersAfter), 10);
        assertThat(List.of(queries, fetched)).containsExactly(1L, 11L);
    }

    @Test
    void aShortPageIsNotTheEndAndRowsAddedAtTheEndAreRun() throws SQLException {
        createUsers(10);
        job.adopt(keys(3, 4, 5, 6));
        BackfillReport report = job.run(Parents.paged((after, limit) -> usersAfter(after, 2)), Slice.all(), parent -> {
            execute("INSERT OR IGNORE INTO users VALUES (" + (number(parent) + 1) % 12 + ")");
            return note(parent);
        });
        assertThat(report.complete()).isTrue();
        assertThat(ran).containsExactly(0L, 1L, 2L, 7L, 8L, 9L, 10L, 11L);
    }

    @Test
    void theSliceThatRunsTheLastParentCompletesTheJobAndAnEmptyTableIsComplete() throws SQLException {
        Parents users = Parents.paged(this::usersAfter);
        assertThat(run(users, 1).complete()).isTrue();
        job.reset();
        createUsers(4);
        assertThat(run(users, 4).complete()).isTrue();
    }

    @Test
    void twoThreadsShareThePagedParents() throws SQLException {
        createUsers(2500);
        try (Race race = new Race()) {
            for (int thread = 0; thread < 2; thread++) {
                race.start(() ->
                        Backfill.open(store, "job").run(Parents.paged(this::usersAfter), Slice.all(), this::note));
            }
        }
        assertThat(ran.stream().sorted().toList()).isEqualTo(numbers(0, 2500));
        assertThat(job.state()).isEqualTo(Backfill.State.COMPLETE);
    }

    @Test
    void aFailingQueryEndsTheSliceAndLosesNothing() throws SQLException {
        createUsers(9);
        Parents users = Parents.paged((after, limit) -> usersAfter(after, 3));
        assertThatThrownBy(() -> job.run(users, Slice.all(), parent -> {
                    if (number(parent) == 4) {
                        execute("ALTER TABLE users RENAME TO away");
                    }
                    return note(parent);
                }))
                .isInstanceOf(TidemarkException.class)
                .hasCauseInstanceOf(SQLException.class);
        execute("ALTER TABLE away RENAME TO users");
        assertThat(run(users, 99).complete()).isTrue();
        assertThat(ran).isEqualTo(numbers(0, 9));
    }

    @Test
    void aSourceInAnotherOrderIsRefusedBeforeItCanSkipAParent() throws SQLException {
        execute("CREATE TABLE tenants (name TEXT COLLATE NOCASE)");
        execute("INSERT INTO tenants VALUES ('acme'), ('Bolt'), ('core')");
        Parents tenants = Parents.paged((after, limit) -> query(
                "SELECT name FROM tenants WHERE name > ? ORDER BY name LIMIT ?",
                after.map(key -> key.get(0)).orElse(""),
                limit));
        Class<IllegalArgumentException> bad = IllegalArgumentException.class;
        assertRefused(bad, "binary collation", () -> run(tenants, 9));
        assertRefused(
                bad, "same types", () -> run(Parents.paged((after, limit) -> List.of(Key.of(1), Key.of("2"))), 9));

        assertThatThrownBy(() -> run(Parents.paged((after, limit) -> keys(1, 1, 2)), 9))
                .hasMessageContaining("strictly past");
        assertThat(ran).containsExactly(1L, 2L);
    }

    @Test
    void batchesGivenAsListsDrawAWarningThatPointsToPaged() throws SQLException {
        createUsers(30);
        List<String> warnings = new ArrayList<>();
        Logger logger = Logger.getLogger("dev.tidemark");
        Level usual = logger.getLevel();
        logger.setLevel(Level.WARNING);
        logger.setFilter(record -> !warnings.add(record.getMessage()));
        try {
            run(Parents.of(usersAfter(job.doneThrough(), 10)), 99);
            run(listed(30), 99);
            assertThat(warnings).isEmpty();
            run(Parents.of(usersAfter(job.doneThrough(), 10)), 99);
        } finally {
            logger.setFilter(null);
            logger.setLevel(usual);
        }
        assertThat(warnings).singleElement().asString().contains("Parents.paged");
    }

    @Test
    void aJobOverAListGoesOnWithAPager() throws SQLException {
        createUsers(9);
        run(listed(9), 4);
        run(Parents.paged(this::usersAfter), 99);
        assertThat(ran).isEqualTo(numbers(0, 9));
    }
}
