package dev.tidemark.spring;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import dev.tidemark.Stats;
import dev.tidemark.Store;
import dev.tidemark.work.WorkerListener.Result;
import io.micrometer.core.instrument.FunctionCounter;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.TimeGauge;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.binder.BaseUnits;
import io.micrometer.core.instrument.binder.MeterBinder;
import java.util.EnumMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToDoubleFunction;

/** The meters of the store and of each queue. None scans a queue or waits for a writer. */
record StoreMetrics(Store store, JobQueues queues) implements MeterBinder {
    @Override
    public void bindTo(MeterRegistry registry) {
        Map.<String, ToDoubleFunction<Stats>>of(
                        "used", Stats::usedBytes,
                        "free", Stats::freeBytes,
                        "held", Stats::heldBytes,
                        "log", Stats::logFileBytes)
                .forEach((part, bytes) -> Gauge.builder("tidemark.store.size", store, ofStats(bytes))
                        .description("The parts of the store's files")
                        .tag("part", part)
                        .baseUnit(BaseUnits.BYTES)
                        .register(registry));
        Gauge.builder("tidemark.store.rows", store, ofStats(Stats::rows)).register(registry);
        FunctionCounter.builder("tidemark.store.commits", store, ofStats(Stats::commits))
                .register(registry);
        FunctionCounter.builder("tidemark.store.syncs", store, ofStats(Stats::syncs))
                .register(registry);
        queues.all().forEach(queue -> bind(queue, registry));
    }

    private static ToDoubleFunction<Store> ofStats(ToDoubleFunction<Stats> figure) {
        return store -> figure.applyAsDouble(store.stats());
    }

    private static void bind(JobQueue queue, MeterRegistry registry) {
        Map.<String, ToDoubleFunction<JobQueue>>of(
                        "scheduled",
                        each -> each.timers().size(),
                        "backlog",
                        JobQueue::backlog,
                        "running",
                        JobQueue::running,
                        "dead",
                        each -> each.timers().deadCount())
                .forEach((name, count) -> Gauge.builder("tidemark.jobs." + name, queue, count)
                        .tag("queue", queue.name())
                        .register(registry));
        Map<Result, Timer> runs = new EnumMap<>(Result.class);
        for (Result result : Result.values()) {
            runs.put(
                    result,
                    Timer.builder("tidemark.jobs.runs")
                            .description("The attempts that have ended, and how long their handlers ran")
                            .tags(
                                    "queue",
                                    queue.name(),
                                    "outcome",
                                    result.name().toLowerCase(Locale.ROOT))
                            .register(registry));
        }
        queue.addListener(ended -> requireNonNull(runs.get(ended.result())).record(ended.duration()));
        TimeGauge.builder(
                        "tidemark.jobs.oldest",
                        queue,
                        MILLISECONDS,
                        each -> each.oldestDueAge().toMillis())
                .description("For how long the earliest job has been due")
                .tag("queue", queue.name())
                .register(registry);
    }
}
