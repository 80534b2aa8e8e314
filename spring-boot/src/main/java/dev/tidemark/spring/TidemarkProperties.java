package dev.tidemark.spring;

import dev.tidemark.Durability;
import dev.tidemark.Options;
import dev.tidemark.work.Retry;
import dev.tidemark.work.Worker;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.ConfigurationPropertiesSource;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.util.unit.DataSize;

/**
 * The settings under {@code tidemark}. One that is unknown or out of range fails the start.
 *
 * @param directory Directory of the store, on a local disk. Needed unless the store is in memory.
 * @param inMemory Whether the store is on the heap and ends with the context, as for a test. It overrides the directory.
 * @param autoStart Whether workers start once the application is ready. By default they do, unless the store is in memory.
 * @param durability What a commit survives: power loss if synced, or a killed process if buffered.
 * @param createIfMissing Whether a missing store is created.
 * @param writeBuffer Cap on the store's off-heap memory. The default is 256 MB.
 * @param pageBudget Size of keys and values at which a page stops. The default is 4 MB.
 * @param lockWait How long to wait for another process to close the store. The default is not at all.
 * @param jobs Settings of each queue, by its name.
 * @param endpoint Settings of the Actuator endpoint.
 */
@ConfigurationProperties(prefix = "tidemark", ignoreUnknownFields = false)
public record TidemarkProperties(
        @Nullable String directory,
        @DefaultValue("false") boolean inMemory,
        @Nullable Boolean autoStart,
        @DefaultValue("synced") Durability durability,
        @DefaultValue("true") boolean createIfMissing,
        @Nullable DataSize writeBuffer,
        @Nullable DataSize pageBudget,
        @Nullable Duration lockWait,
        @DefaultValue Map<String, Queue> jobs,
        @DefaultValue Endpoint endpoint) {

    /**
     * The settings of one queue's worker.
     *
     * @param concurrency Jobs that run at once. The default is 8.
     * @param timeout Time after which a handler is interrupted, and has failed. The default is none.
     * @param retry When a job that failed runs again.
     * @param fairness Whether tenants take turns. By default they do if there is a limit for each tenant, or strict order.
     * @param maxRunningPerTenant Jobs of one tenant that run at once. The default is no cap.
     * @param rateLimitPerTenant Attempts of one tenant that start in any rate-limit-period. The default is no limit.
     * @param rateLimitPeriod Period of the rate limit.
     * @param strictOrder Whether each tenant's jobs run one at a time and in order, so that one which fails holds back the rest.
     */
    @ConfigurationPropertiesSource
    public record Queue(
            @Nullable Integer concurrency,
            @Nullable Duration timeout,
            @DefaultValue Retries retry,
            @Nullable Boolean fairness,
            @Nullable Integer maxRunningPerTenant,
            @Nullable Integer rateLimitPerTenant,
            @DefaultValue("1s") Duration rateLimitPeriod,
            @DefaultValue("false") boolean strictOrder) {}

    /**
     * When a job that failed runs again.
     *
     * @param delay Wait after the first failure.
     * @param maxDelay Limit up to which the wait doubles.
     * @param fixed Whether each wait is exactly the delay, with no doubling and no jitter.
     * @param maxAttempts Failures after which a job becomes a dead letter. The default is 25.
     * @param abortOn Classes of exception that make a dead letter at once.
     */
    @ConfigurationPropertiesSource
    public record Retries(
            @DefaultValue("1s") Duration delay,
            @DefaultValue("1h") Duration maxDelay,
            @DefaultValue("false") boolean fixed,
            @Nullable Integer maxAttempts,
            @DefaultValue List<Class<?>> abortOn) {}

    /**
     * The settings of the Actuator endpoint.
     *
     * @param backupDirectory Directory in which each backup gets a directory of its own. Without it, backups are refused.
     * @param showPayloads Whether listings show the jobs' payloads.
     */
    public record Endpoint(
            @Nullable String backupDirectory,
            @DefaultValue("false") boolean showPayloads) {}

    Options options() {
        Options options = Options.defaults().withDurability(durability).withCreateIfMissing(createIfMissing);
        options = set(options, "write-buffer", writeBuffer, (o, size) -> o.withWriteBufferBytes(size.toBytes()));
        options = set(
                options,
                "page-budget",
                pageBudget,
                (o, size) -> o.withPageBudgetBytes(Math.toIntExact(size.toBytes())));
        return set(options, "lock-wait", lockWait, Options::withLockWait);
    }

    boolean startsWorkers() {
        return autoStart == null ? !inMemory : autoStart;
    }

    Worker configure(String name, Worker defaults) {
        return jobs.entrySet().stream()
                .filter(entry -> isSameName(entry.getKey(), name))
                .findFirst()
                .map(entry -> configure("jobs." + name + ".", entry.getValue(), defaults))
                .orElse(defaults);
    }

    private static Worker configure(String prefix, Queue queue, Worker defaults) {
        Worker worker = defaults.withRetry(retry(prefix + "retry.", queue.retry));
        worker = set(worker, prefix + "concurrency", queue.concurrency, Worker::withConcurrency);
        worker = set(worker, prefix + "timeout", queue.timeout, Worker::withTimeout);
        worker = set(
                worker, prefix + "max-running-per-tenant", queue.maxRunningPerTenant, Worker::withMaxRunningPerTenant);
        // The result is dropped: this checks the period alone, so that a refusal names the right property.
        set(
                worker,
                prefix + "rate-limit-period",
                queue.rateLimitPeriod,
                (w, period) -> w.withRateLimitPerTenant(1, period));
        worker = set(
                worker,
                prefix + "rate-limit-per-tenant",
                queue.rateLimitPerTenant,
                (w, starts) -> w.withRateLimitPerTenant(starts, queue.rateLimitPeriod));
        worker = queue.strictOrder ? worker.withStrictOrder() : worker;
        boolean hasTenants = queue.strictOrder || queue.maxRunningPerTenant != null || queue.rateLimitPerTenant != null;
        return Objects.requireNonNullElse(queue.fairness, hasTenants) ? worker.withFairness(1) : worker;
    }

    private static Retry retry(String prefix, Retries settings) {
        Retry retry = set(
                Retry.fixed(Duration.ZERO), prefix + "max-delay", settings.maxDelay, (r, most) -> Retry.fixed(most));
        if (!settings.fixed && settings.delay.compareTo(settings.maxDelay) > 0) {
            throw refusal(
                    prefix + "delay",
                    settings.delay,
                    "It is longer than tidemark." + prefix + "max-delay, which is " + settings.maxDelay);
        }
        retry = set(
                retry,
                prefix + "delay",
                settings.delay,
                (r, delay) -> settings.fixed ? Retry.fixed(delay) : Retry.exponential(delay, settings.maxDelay));
        for (Class<?> fatal : settings.abortOn) {
            if (!Throwable.class.isAssignableFrom(fatal)) {
                throw refusal(prefix + "abort-on", fatal.getName(), "This class is not an exception");
            }
            retry = retry.abortOn(fatal.asSubclass(Throwable.class));
        }
        return set(retry, prefix + "max-attempts", settings.maxAttempts, Retry::atMost);
    }

    /** Applies a setting that is given. The library checks the value, and this adds the property's name. */
    private static <T, V> T set(T target, String property, @Nullable V value, BiFunction<T, V, T> setter) {
        try {
            return value == null ? target : setter.apply(target, value);
        } catch (IllegalArgumentException | ArithmeticException bad) {
            throw refusal(property, value, bad.getMessage());
        }
    }

    private static RuntimeException refusal(String property, @Nullable Object value, @Nullable String why) {
        return new InvalidConfigurationPropertyValueException("tidemark." + property, value, why);
    }

    void requireOnlyJobsOf(Collection<String> queues) {
        for (String key : jobs.keySet()) {
            if (queues.stream().noneMatch(queue -> isSameName(key, queue))) {
                throw refusal(
                        "jobs." + key, key, "No @JobHandler has this queue. The queues are " + List.copyOf(queues));
            }
        }
    }

    /** As Spring compares the names of properties, since an environment variable has no dashes or lower case. */
    static boolean isSameName(String one, String other) {
        return canonical(one).equals(canonical(other));
    }

    private static String canonical(String name) {
        return name.replaceAll("[-_]", "").toLowerCase(Locale.ROOT);
    }
}
