package dev.tidemark.spring;

import static java.util.Objects.requireNonNull;

import dev.tidemark.Column;
import dev.tidemark.Key;
import dev.tidemark.Store;
import dev.tidemark.work.Recurrence;
import dev.tidemark.work.TimerQueue;
import dev.tidemark.work.TimerReader;
import dev.tidemark.work.Worker;
import dev.tidemark.work.WorkerListener;
import java.lang.reflect.Method;
import java.time.Clock;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.regex.Pattern;
import org.apache.commons.logging.LogFactory;
import org.springframework.aop.framework.autoproxy.AutoProxyUtils;
import org.springframework.aop.scope.ScopedProxyUtils;
import org.springframework.beans.factory.BeanInitializationException;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.thread.Threading;
import org.springframework.core.MethodIntrospector;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.core.env.Environment;
import org.springframework.core.task.VirtualThreadTaskExecutor;
import org.springframework.scheduling.annotation.Scheduled;
import org.springframework.scheduling.support.CronExpression;
import org.springframework.util.ClassUtils;
import tools.jackson.databind.json.JsonMapper;

/**
 * Finds the {@link JobHandler} methods, and opens a queue for each. It looks at the beans' declared types at once, so
 * that a bean can schedule while it is being made, and at their real types when all are made.
 */
final class JobQueues implements SmartInitializingSingleton {
    private static final Column[] IDENTITY = {Column.text("tenant"), Column.text("id")};
    private static final Key CRON_JOB = Key.of("", "cron");
    /** A name is part of a property's name and of a URL. */
    private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9_-]{0,99}");

    private final Store store;
    private final TidemarkProperties properties;
    private final Clock clock;
    private final JsonMapper json;
    private final ConfigurableListableBeanFactory beans;
    private final Environment environment;
    private final Map<String, JobQueue> queues = new ConcurrentSkipListMap<>();
    /** The bean, name and parameters of each handler, which both looks may find. */
    private final Set<List<Object>> found = new HashSet<>();

    private final List<Runnable> bindings = new ArrayList<>();
    private boolean isComplete;

    JobQueues(
            Store store,
            TidemarkProperties properties,
            Clock clock,
            JsonMapper json,
            ConfigurableListableBeanFactory beans,
            Environment environment) {
        this.store = store;
        this.properties = properties;
        this.clock = clock;
        this.json = json;
        this.beans = beans;
        this.environment = environment;
        findHandlers();
    }

    Instant now() {
        return clock.instant();
    }

    JobQueue get(String queue) {
        JobQueue named = queues.get(requireNonNull(queue, "queue"));
        if (named == null) {
            throw new IllegalArgumentException(
                    "No @JobHandler has the queue '" + queue + "'. The queues are " + queues.keySet());
        }
        return named;
    }

    /** In the order of their names. Only for when every singleton has been made. */
    Collection<JobQueue> all() {
        afterSingletonsInstantiated();
        return queues.values();
    }

    @Override
    public synchronized void afterSingletonsInstantiated() {
        if (isComplete) {
            return;
        }
        isComplete = true;
        findHandlers();
        bindings.forEach(Runnable::run);
        beans.getBeanProvider(WorkerListener.class)
                .orderedStream()
                .forEach(listener -> queues.values().forEach(queue -> queue.addListener(listener)));
        properties.requireOnlyJobsOf(queues.keySet());
        for (String name : TimerReader.names(store)) {
            TimerReader stored = TimerReader.of(store, name);
            if (!queues.containsKey(name) && stored.identityColumns().equals(List.of(IDENTITY)) && stored.size() > 0) {
                LogFactory.getLog(JobQueues.class)
                        .warn("The queue '" + name + "' has " + stored.size()
                                + " jobs, and no @JobHandler to run them");
            }
        }
    }

    private void findHandlers() {
        for (String bean : beans.getBeanNamesForType(Object.class, true, false)) {
            Class<?> type = isComplete ? AutoProxyUtils.determineTargetClass(beans, bean) : beans.getType(bean, false);
            if (type == null
                    || type.getName().startsWith("org.springframework.")
                    || ScopedProxyUtils.isScopedTarget(bean)) {
                continue;
            }
            MethodIntrospector.MetadataLookup<JobHandler> lookup =
                    method -> AnnotatedElementUtils.findMergedAnnotation(method, JobHandler.class);
            MethodIntrospector.selectMethods(type, lookup).forEach((method, handler) -> {
                if (found.add(List.of(bean, method.getName(), List.of(method.getParameterTypes())))) {
                    blaming(method, () -> open(bean, ClassUtils.getUserClass(type), method, handler));
                }
            });
        }
    }

    private static void blaming(Method method, Runnable step) {
        try {
            step.run();
        } catch (IllegalArgumentException | IllegalStateException | DateTimeException bad) {
            throw new BeanInitializationException(
                    "The @JobHandler " + JobMethod.nameOf(method) + " cannot be used: " + bad.getMessage(), bad);
        }
    }

    private void open(String bean, Class<?> type, Method method, JobHandler handler) {
        String name = environment.resolveRequiredPlaceholders(handler.value());
        if (!NAME.matcher(name).matches()) {
            throw new IllegalArgumentException(
                    "a queue's name has 1 to 100 letters, digits, dashes and underscores, unlike '" + name + "'");
        }
        for (JobQueue other : queues.values()) {
            if (TidemarkProperties.isSameName(name, other.name())) {
                throw new IllegalArgumentException(
                        "the queue '" + other.name() + "' already has the handler " + other.method());
            }
        }
        JobMethod call = new JobMethod(type, method, json);
        TimerQueue timers = TimerQueue.open(store, name, IDENTITY);
        JobQueue queue = new JobQueue(timers, call, () -> worker(timers));
        setCron(queue, handler);
        queues.put(name, queue);
        bindings.add(() -> blaming(method, () -> queue.runOn(beans.getBean(bean))));
    }

    private Worker worker(TimerQueue timers) {
        Worker worker = properties.configure(timers.name(), Worker.on(timers).withClock(clock));
        return Threading.VIRTUAL.isActive(environment)
                ? worker.withExecutor(new VirtualThreadTaskExecutor("tidemark-" + timers.name() + "-"))
                : worker;
    }

    private void setCron(JobQueue queue, JobHandler handler) {
        String cron = environment.resolveRequiredPlaceholders(handler.cron());
        String zone = environment.resolveRequiredPlaceholders(handler.zone());
        if (cron.isEmpty() && !zone.isEmpty()) {
            throw new IllegalArgumentException("it has a zone, but no cron");
        }
        if (cron.isEmpty() || cron.equals(Scheduled.CRON_DISABLED)) {
            // An earlier release of the service may have had one.
            queue.timers()
                    .get(CRON_JOB)
                    .filter(job -> job.recurrence().isPresent())
                    .ifPresent(queue.timers()::cancel);
            return;
        }
        if (queue.method().takesPayload()) {
            throw new IllegalArgumentException("it has a cron, which gives it no payload to take");
        }
        CronExpression times = CronExpression.parse(cron);
        ZoneId zoneId = zone.isEmpty() ? ZoneId.systemDefault() : ZoneId.of(zone);
        if (times.next(LocalDateTime.ofInstant(clock.instant(), zoneId)) == null) {
            throw new IllegalArgumentException("the cron '" + cron + "' never comes");
        }
        Recurrence recurrence = Recurrence.local(cron, zoneId, after -> requireNonNull(times.next(after)));
        queue.timers().repeat(CRON_JOB, recurrence, new byte[0], clock.instant());
    }
}
