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
import org.springframework.boot.actuate.endpoint.InvalidEndpointRequestException;
import org.springframework.boot.actuate.endpoint.OperationResponseBody;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.annotation.WriteOperation;

/**
 * Lets an operator look into the queues and mend them while the service runs. Actuator leaves out the operations that
 * write until {@code management.endpoint.tidemark.access} is {@code unrestricted}. An operation returns null, which is
 * HTTP's 404, for a queue, listing or action that does not exist.
 */
@Endpoint(id = "tidemark", defaultAccess = Access.READ_ONLY)
final class TidemarkEndpoint {
    private static final int DEFAULT_LIMIT = 50;
    private static final int MAX_LIMIT = 1000;
    private static final int MAX_PAYLOAD_BYTES = 4096;

    record Queues(List<Queue> queues, @Nullable String next) implements OperationResponseBody {}

    record Queue(String name, String worker, long scheduled, long backlog, int running, long dead, @Nullable Instant nextDue)
            implements OperationResponseBody {}

    record Listing(List<Entry> jobs, @Nullable String next) implements OperationResponseBody {}

    record Entry(
            String tenant,
            String id,
            Instant dueAt,
            int attempt,
            @Nullable String lastError,
            @Nullable String recurrence,
            @Nullable String payload) {}

    record Changed(long changed) implements OperationResponseBody {}

    record Backup(String directory) implements OperationResponseBody {}

    private final Store store;
    private final JobQueues queues;
    private final TidemarkProperties.Endpoint settings;

    TidemarkEndpoint(Store store, JobQueues queues, TidemarkProperties.Endpoint settings) {
        this.store = store;
        this.queues = queues;
        this.settings = settings;
    }

    @ReadOperation
    public Queues queues(@Nullable String token, @Nullable Integer limit) {
        int most = checked(limit);
        List<JobQueue> rest = queues.all().stream()
                .filter(queue -> token == null || queue.name().compareTo(token) > 0)
                .toList();
        return new Queues(
                rest.stream().limit(most).map(TidemarkEndpoint::describe).toList(),
                rest.size() > most ? rest.get(most - 1).name() : null);
    }

    @ReadOperation
    public @Nullable Queue queue(@Selector String queue) {
        return queues.has(queue) ? describe(queues.get(queue)) : null;
    }

    private static Queue describe(JobQueue queue) {
        TimerQueue timers = queue.timers();
        return new Queue(
                queue.name(),
                queue.state(),
                timers.size(),
                queue.backlog(),
                queue.running(),
                timers.deadCount(),
                timers.nextDue().orElse(null));
    }

    /** Lists {@code timers} by due time, or by id if a tenant or an id is given; or {@code dead} letters by id. */
    @ReadOperation
    public @Nullable Listing list(
            @Selector String queue,
            @Selector String listing,
            @Nullable String tenant,
            @Nullable String id,
            @Nullable String token,
            @Nullable Integer limit) {
        if (!queues.has(queue) || !List.of("timers", "dead").contains(listing)) {
            return null;
        }
        TimerQueue timers = queues.get(queue).timers();
        int most = checked(limit);
        TimerPage page = asRequest(() -> {
            Range range = rangeOf(tenant, id);
            PageToken from = token == null ? null : PageToken.parse(token);
            if (listing.equals("dead")) {
                return from == null ? timers.deadLetters(range, most) : timers.deadLetters(range, from, most);
            } else if (tenant == null && id == null) {
                return from == null ? timers.byDueTime(range, most) : timers.byDueTime(range, from, most);
            }
            return from == null ? timers.byIdentity(range, most) : timers.byIdentity(range, from, most);
        });
        return new Listing(
                page.timers().stream().map(this::describe).toList(),
                page.next().map(PageToken::toString).orElse(null));
    }

    private Entry describe(ScheduledTimer timer) {
        return new Entry(
                timer.identity().getText(0),
                timer.identity().getText(1),
                timer.dueAt(),
                timer.attempt(),
                timer.lastError().orElse(null),
                timer.recurrence().orElse(null),
                settings.showPayloads() ? startOf(timer.payload()) : null);
    }

    private static String startOf(byte[] payload) {
        return new String(payload, 0, Math.min(payload.length, MAX_PAYLOAD_BYTES), UTF_8)
                + (payload.length > MAX_PAYLOAD_BYTES ? "…" : "");
    }

    /** Each action names one job. A redrive may name a tenant instead, or say {@code all}. */
    @WriteOperation
    public @Nullable Changed change(
            @Selector String queue,
            @Selector String action,
            @Nullable String tenant,
            @Nullable String id,
            @Nullable Boolean all) {
        if (!queues.has(queue)) {
            return null;
        }
        TimerQueue timers = queues.get(queue).timers();
        return asRequest(() -> switch (action) {
            case "cancel" -> changed(timers.cancel(identity(tenant, id)));
            case "redrive" -> new Changed(timers.redrive(letters(tenant, id, all)));
            case "discard" -> new Changed(timers.deleteDead(letters(tenant, id, all)));
            default -> null;
        });
    }

    private static Changed changed(boolean didChange) {
        return new Changed(didChange ? 1 : 0);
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
    public synchronized @Nullable Backup backUp(@Selector String action) {
        if (!action.equals("backup")) {
            return null;
        }
        String folder = settings.backupDirectory();
        if (folder == null || folder.isBlank()) {
            throw badRequest("Set tidemark.endpoint.backup-directory to allow backups");
        }
        Path target = Path.of(folder).toAbsolutePath().resolve(Instant.now().toString().replace(":", ""));
        store.backup(target);
        return new Backup(target.toString());
    }

    private static int checked(@Nullable Integer limit) {
        if (limit != null && (limit < 1 || limit > MAX_LIMIT)) {
            throw badRequest("The limit must be from 1 to " + MAX_LIMIT + ", not " + limit);
        }
        return Objects.requireNonNullElse(limit, DEFAULT_LIMIT);
    }

    private static <T extends @Nullable Object> T asRequest(Supplier<T> operation) {
        try {
            return operation.get();
        } catch (IllegalArgumentException bad) {
            throw badRequest(String.valueOf(bad.getMessage()));
        }
    }

    private static InvalidEndpointRequestException badRequest(String why) {
        return new InvalidEndpointRequestException(why, why);
    }
}
