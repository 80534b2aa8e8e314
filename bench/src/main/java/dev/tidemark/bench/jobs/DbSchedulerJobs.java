package dev.tidemark.bench.jobs;

import com.github.kagkarlsson.scheduler.Scheduler;
import com.github.kagkarlsson.scheduler.event.AbstractSchedulerListener;
import com.github.kagkarlsson.scheduler.jdbc.DefaultJdbcCustomization;
import com.github.kagkarlsson.scheduler.serializer.Serializer;
import com.github.kagkarlsson.scheduler.task.ExecutionComplete;
import com.github.kagkarlsson.scheduler.task.TaskInstance;
import com.github.kagkarlsson.scheduler.task.helper.OneTimeTask;
import com.github.kagkarlsson.scheduler.task.helper.Tasks;
import com.zaxxer.hikari.HikariConfig;
import com.zaxxer.hikari.HikariDataSource;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Consumer;

/** db-scheduler on an embedded database, with the fastest settings found that still sync each commit. */
final class DbSchedulerJobs implements Jobs {
    /** Only the index that polling needs, since each further one slows every write. */
    private static final List<String> SCHEMA = List.of("""
            create table scheduled_tasks (
              task_name varchar(20) not null, task_instance varchar(36) not null, task_data varbinary(100),
              execution_time timestamp with time zone not null, picked boolean not null, picked_by varchar(100),
              last_success timestamp with time zone, last_failure timestamp with time zone, consecutive_failures int,
              last_heartbeat timestamp with time zone, version bigint not null, priority smallint,
              primary key (task_name, task_instance))""", "create index due on scheduled_tasks (execution_time)");

    private final HikariDataSource pool;
    private final OneTimeTask<byte[]> task;
    private final Scheduler scheduler;
    private final LongAdder finished = new LongAdder();
    private volatile Consumer<Instant> handler = dueAt -> {};

    static Jobs onSqlite(Path folder) {
        return new DbSchedulerJobs("jdbc:sqlite:" + folder.resolve("jobs")
                + "?locking_mode=EXCLUSIVE&journal_mode=WAL&synchronous=FULL&cache_size=-262144");
    }

    static Jobs onHsqldb(Path folder) {
        return new DbSchedulerJobs(
                "jdbc:hsqldb:file:" + folder.resolve("jobs") + ";hsqldb.write_delay=false;shutdown=true");
    }

    private DbSchedulerJobs(String url) {
        HikariConfig config = new HikariConfig();
        config.setJdbcUrl(url);
        config.setMaximumPoolSize(1); // Both databases commit one at a time, and more connections gain nothing.
        config.setAutoCommit(false);
        pool = new HikariDataSource(config);
        try (Connection connection = pool.getConnection();
                Statement statement = connection.createStatement()) {
            for (String sql : SCHEMA) {
                statement.execute(sql);
            }
            connection.commit();
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
        task = Tasks.oneTime("job", byte[].class)
                .execute((instance, context) -> handler.accept(context.getExecution().executionTime));
        scheduler = Scheduler.create(pool, task)
                .threads(HANDLERS)
                .pollUsingFetchAndLockOnExecute(0.5, 20)
                .pollingInterval(Duration.ofMillis(100))
                .commitWhenAutocommitDisabled(true)
                .serializer(new PlainBytes())
                .jdbcCustomization(new DefaultJdbcCustomization(false) {
                    @Override
                    public String getQueryLimitPart(int limit) {
                        return " limit " + limit;
                    }
                })
                .addSchedulerListener(new AbstractSchedulerListener() {
                    @Override
                    public void onExecutionComplete(ExecutionComplete complete) {
                        finished.increment();
                    }
                })
                .build();
    }

    /** Spares it Java serialization. */
    private static final class PlainBytes implements Serializer {
        @Override
        public byte[] serialize(Object data) {
            return (byte[]) data;
        }

        @Override
        public <T> T deserialize(Class<T> type, byte[] bytes) {
            return type.cast(bytes);
        }
    }

    @Override
    public void schedule(List<UUID> ids, Instant dueAt) {
        scheduler.scheduleBatch(
                ids.stream()
                        .<TaskInstance<?>>map(id -> task.instance(id.toString(), new byte[PAYLOAD_BYTES]))
                        .toList(),
                dueAt);
    }

    @Override
    public void start(Consumer<Instant> started) {
        handler = started;
        scheduler.start();
    }

    @Override
    public long finished() {
        return finished.sum();
    }

    @Override
    public long stop() {
        scheduler.stop();
        try (Connection connection = pool.getConnection();
                Statement statement = connection.createStatement();
                ResultSet count = statement.executeQuery("select count(*) from scheduled_tasks")) {
            count.next();
            return count.getLong(1);
        } catch (SQLException e) {
            throw new IllegalStateException(e);
        }
    }

    @Override
    public void close() {
        pool.close();
    }
}
