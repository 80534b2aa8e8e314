package ledger;

import dev.tidemark.spring.JobHandler;
import dev.tidemark.spring.Jobs;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.server.ResponseStatusException;
import org.springframework.http.HttpStatus;

/** A service whose system of record is H2. Each entry has a job, which notes in H2 that it ran. */
@SpringBootApplication
@RestController
public class Ledger {
    private final JdbcTemplate sql;
    private final Jobs jobs;

    Ledger(JdbcTemplate sql, Jobs jobs) {
        this.sql = sql;
        this.jobs = jobs;
        sql.execute("create table if not exists entries (id bigint primary key)");
        sql.execute("create table if not exists runs (id bigint primary key)");
    }

    public static void main(String[] args) {
        SpringApplication.run(Ledger.class, args);
    }

    /** The ending is "commit", "rollback", or "halt", which ends the process between H2's commit and the store's. */
    @PostMapping("/entries/{id}/{ending}")
    @Transactional
    void add(@PathVariable long id, @PathVariable String ending) throws InterruptedException {
        sql.update("insert into entries values (?)", id);
        jobs.schedule("entries", "entry-" + id, Instant.now(), id);
        Thread.sleep(5); // A job that did not wait for the commit would run meanwhile.
        if (ending.equals("rollback")) {
            throw new ResponseStatusException(HttpStatus.CONFLICT);
        }
        if (ending.equals("halt")) {
            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                @Override
                public void afterCommit() {
                    Runtime.getRuntime().halt(9);
                }
            });
        }
    }

    @JobHandler("entries")
    void run(long id) {
        sql.update("merge into runs values (?)", id);
    }

    @GetMapping("/report")
    Map<String, ?> report() {
        return Map.of("waiting", jobs.queue("entries").size(), "entries", ids("entries"), "runs", ids("runs"));
    }

    private List<Long> ids(String table) {
        return sql.queryForList("select id from " + table, Long.class);
    }
}
