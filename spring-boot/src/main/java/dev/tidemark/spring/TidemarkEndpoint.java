package dev.tidemark.spring;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.Key;
import dev.tidemark.PageToken;
import dev.tidemark.Range;
import dev.tidemark.Store;
import dev.tidemark.work.ScheduledTimer;
import dev.tidemark.work.TimerPage;
import dev.tidemark.work.TimerQueue;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;
import org.springframework.boot.actuate.endpoint.web.WebEndpointResponse;
import org.springframework.boot.actuate.endpoint.web.annotation.WebEndpoint;

/**
 * Lets an operator look into the queues and mend them while the service runs. Actuator leaves out the operations that
 * write until {@code management.endpoint.tidemark.access} is {@code unrestricted}.
 */
@WebEndpoint(id = "tidemark", defaultAccess = Access.READ_ONLY)
final class TidemarkEndpoint {
    private static final int DEFAULT_LIMIT = 50;
    private static final int MAX_LIMIT = 1000;
    private static final int MAX_PAYLOAD_BYTES = 4096;

    record Queues(List<Queue> queues, @Nullable String next) implements OperationResponseBody {}

    record Queue(
            String name,
            String worker,
            boolean paused,
            long scheduled,
            long backlog,
            int running,
            long dead,
            @Nullable Instant nextDue)
            implements OperationResponseBody {}

    record Listing(List<Entry> jobs, @Nullable String next) implements OperationResponseBody {}

    record Entry(
            String tenant,
            String id,
            Instant dueAt,
            int priority,
            int attempt,
            @Nullable String lastError,
            @Nullable String recurrence,
            @Nullable String payload) {}

    record Changed(long changed) implements OperationResponseBody {}

    record Backup(String directory) implements OperationResponseBody {}

    record Refusal(@Nullable String error) implements OperationResponseBody {}

    private final Store store;
    private final JobQueues queues;
    private final TidemarkProperties.Endpoint settings;

    TidemarkEndpoint(Store store, JobQueues queues, TidemarkProperties.Endpoint settings) {
        this.store = store;
        this.queues = queues;
        this.settings = settings;
    }

    @ReadOperation
    public WebEndpointResponse<OperationResponseBody> queues(@Nullable String token, @Nullable Integer limit) {
        return answer(() -> {
            int most = checked(limit);
            List<JobQueue> rest = queues.all().stream()
                    .filter(queue -> token == null || queue.name().compareTo(token) > 0)
                    .toList();
            return new Queues(
                    rest.stream().limit(most).map(TidemarkEndpoint::describe).toList(),
                    rest.size() > most ? rest.get(most - 1).name() : null);
        });
    }

    @ReadOperation
    public WebEndpointResponse<OperationResponseBody> queue(@Selector String queue) {
        return answer(() -> describe(queues.get(queue)));
    }

    private static Queue describe(JobQueue queue) {
        TimerQueue timers = queue.timers();
        return new Queue(
                queue.name(),
                queue.state(),
                timers.isPaused(),
                timers.size(),
                queue.backlog(),
                queue.running(),
                timers.deadCount(),
                timers.nextDue().orElse(null));
    }

    /** Lists {@code timers} by due time, or by id if a tenant or an id is given; or {@code dead} letters by id. */
    @ReadOperation
    public WebEndpointResponse<OperationResponseBody> list(
            @Selector String queue,
            @Selector String listing,
            @Nullable String tenant,
            @Nullable String id,
            @Nullable String token,
            @Nullable Integer limit) {
        return answer(() -> {
            TimerPage page = page(
                    queues.get(queue).timers(),
                    listing,
                    rangeOf(tenant, id),
                    token == null ? null : PageToken.parse(token),
                    checked(limit));
            return new Listing(
                    page.timers().stream().map(this::describe).toList(),
                    page.next().map(PageToken::toString).orElse(null));
        });
    }

    private static TimerPage page(
            TimerQueue timers, String listing, Range range, @Nullable PageToken token, int limit) {
        if (listing.equals("dead")) {
            return token == null ? timers.deadLetters(range, limit) : timers.deadLetters(range, token, limit);
        } else if (!listing.equals("timers")) {
            throw new IllegalArgumentException("A queue lists timers or dead, not " + listing);
        } else if (range.equals(Range.all())) {
            return token == null ? timers.byDueTime(range, limit) : timers.byDueTime(range, token, limit);
        }
        return token == null ? timers.byIdentity(range, limit) : timers.byIdentity(range, token, limit);
    }

    private Entry describe(ScheduledTimer timer) {
        return new Entry(
                timer.identity().getText(0),
                timer.identity().getText(1),
                timer.dueAt(),
                timer.priority(),
                timer.attempt(),
                timer.lastError().orElse(null),
                timer.recurrence().orElse(null),
                settings.showPayloads() ? startOf(timer.payload()) : null);
    }

    private static String startOf(byte[] payload) {
        return new String(payload, 0, Math.min(payload.length, MAX_PAYLOAD_BYTES), UTF_8)
                + (payload.length > MAX_PAYLOAD_BYTES ? "…" : "");
    }

    @WriteOperation
    public WebEndpointResponse<OperationResponseBody> change(
            @Selector String queue,
            @Selector String action,
            @Nullable String tenant,
            @Nullable String id,
            @Nullable Boolean all) {
        return answer(() -> {
            TimerQueue timers = queues.get(queue).timers();
            return new Changed(
                    switch (action) {
                        case "cancel" -> timers.cancel(identity(tenant, id)) ? 1 : 0;
                        case "run-now" -> timers.runNow(identity(tenant, id), queues.now()) ? 1 : 0;
                        case "redrive" -> timers.redrive(letters(tenant, id, all));
                        case "discard" -> timers.deleteDead(letters(tenant, id, all));
                        case "pause", "resume" -> setPaused(timers, action.equals("pause"), rangeOf(tenant, id));
                        default ->
                            throw new IllegalArgumentException(
                                    "The actions are cancel, run-now, redrive, discard, pause and resume, not "
                                            + action);
                    });
        });
    }

    private static int setPaused(TimerQueue timers, boolean isPaused, Range meant) {
        if (!meant.equals(Range.all())) {
            throw new IllegalArgumentException("Only a whole queue can be paused or resumed, so give no tenant or id");
        }
        boolean wasPaused = timers.isPaused();
        if (isPaused) {
            timers.pause();
        } else {
            timers.resume();
        }
        return wasPaused == isPaused ? 0 : 1;
    }

    /** A misspelt field must not reach every letter. */
    private static Range letters(@Nullable String tenant, @Nullable String id, @Nullable Boolean all) {
        if (tenant == null && id == null && !Boolean.TRUE.equals(all)) {
            throw new IllegalArgumentException("Give an id, a tenant, or all as true");
        }
        return rangeOf(tenant, id);
    }

    private static Range rangeOf(@Nullable String tenant, @Nullable String id) {
        if (id != null) {
            return Range.all().prefix(identity(tenant, id));
        }
        return tenant == null ? Range.all() : Range.all().prefix(Key.of(tenant));
    }

    private static Key identity(@Nullable String tenant, @Nullable String id) {
        if (id == null) {
            throw new IllegalArgumentException("Give the job's id");
        }
        return Key.of(Objects.requireNonNullElse(tenant, ""), id);
    }

    /** A request names no path. One backup runs at a time, so each has its own name. */
    @WriteOperation
    public synchronized WebEndpointResponse<OperationResponseBody> backUp(@Selector String action) {
        return answer(() -> {
            String folder = settings.backupDirectory();
            if (!action.equals("backup")) {
                throw new IllegalArgumentException("The only action that names no queue is backup, not " + action);
            } else if (folder == null || folder.isBlank()) {
                throw new IllegalArgumentException("Set tidemark.endpoint.backup-directory to allow backups");
            }
            Path target =
                    Path.of(folder, Instant.now().toString().replace(":", "")).toAbsolutePath();
            store.backup(target);
            return new Backup(target.toString());
        });
    }

    private static int checked(@Nullable Integer limit) {
        if (limit != null && (limit < 1 || limit > MAX_LIMIT)) {
            throw new IllegalArgumentException("The limit must be from 1 to " + MAX_LIMIT + ", not " + limit);
        }
        return Objects.requireNonNullElse(limit, DEFAULT_LIMIT);
    }

    /** A refusal says why, which Boot's own error page would not by default. */
    private static WebEndpointResponse<OperationResponseBody> answer(Supplier<OperationResponseBody> operation) {
        try {
            return new WebEndpointResponse<>(operation.get());
        } catch (IllegalArgumentException bad) {
            return new WebEndpointResponse<>(new Refusal(bad.getMessage()), WebEndpointResponse.STATUS_BAD_REQUEST);
        }
    }
}
