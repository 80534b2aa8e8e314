package dev.tidemark.spring;

import static java.util.Objects.requireNonNull;

import dev.tidemark.work.Handler;
import dev.tidemark.work.ScheduledTimer;
import dev.tidemark.work.TimerQueue;
import dev.tidemark.work.Worker;
import dev.tidemark.work.WorkerListener;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A queue, its handler, and its worker while that is meant to run. */
final class JobQueue {
    private final TimerQueue timers;
    private final JobMethod method;
    /** A worker starts only once, and a context can be stopped and started again. */
    private final Supplier<Worker> workers;
    /** Never started. Making it checks the settings, and it answers what needs no running worker. */
    private final Worker idle;

    private final List<WorkerListener> listeners = new CopyOnWriteArrayList<>();

    private volatile @Nullable Handler<ScheduledTimer> handler;
    private volatile @Nullable Worker started;

    JobQueue(TimerQueue timers, JobMethod method, Supplier<Worker> workers) {
        this.timers = timers;
        this.method = method;
        this.workers = workers;
        idle = workers.get();
    }

    String name() {
        return timers.name();
    }

    TimerQueue timers() {
        return timers;
    }

    JobMethod method() {
        return method;
    }

    void runOn(Object bean) {
        handler = method.on(bean);
    }

    private Handler<ScheduledTimer> handler() {
        return requireNonNull(handler, "Jobs cannot run until the application's beans are made");
    }

    /** For the workers that start after this. */
    void addListener(WorkerListener listener) {
        listeners.add(listener);
    }

    private Worker newWorker() {
        Worker worker = workers.get();
        for (WorkerListener listener : listeners) {
            worker = worker.withListener(listener);
        }
        return worker;
    }

    long runDue() {
        if (started != null) {
            throw new IllegalStateException("runDue is for tests, where no worker runs. Set tidemark.auto-start=false");
        }
        return newWorker().runDue(handler());
    }

    void start() {
        started = newWorker().start(handler());
    }

    /** Takes no more jobs, and returns the worker to wait for. */
    Optional<Worker> stop() {
        Optional<Worker> stopping = worker();
        stopping.ifPresent(Worker::stop);
        started = null;
        return stopping;
    }

    /** Empty before the start and once the stop has begun. */
    Optional<Worker> worker() {
        return Optional.ofNullable(started);
    }

    /** Whether its worker is meant to run, and does not. */
    boolean hasFailed() {
        return worker().filter(worker -> !worker.isRunning()).isPresent();
    }

    String state() {
        return worker().map(worker -> worker.isRunning()
                        ? "running"
                        : "stopped" + worker.failure().map(why -> ": " + why).orElse(""))
                .orElse("not started");
    }

    long backlog() {
        return idle.backlog();
    }

    Duration oldestDueAge() {
        return idle.oldestDueAge();
    }

    int running() {
        return worker().map(Worker::running).orElse(0);
    }
}
