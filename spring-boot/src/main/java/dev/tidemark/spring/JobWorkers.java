package dev.tidemark.spring;

import dev.tidemark.work.Worker;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.apache.commons.logging.Log;
import org.apache.commons.logging.LogFactory;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.boot.context.event.ApplicationReadyEvent;
import org.springframework.context.ApplicationContext;
import org.springframework.context.ApplicationListener;
import org.springframework.context.SmartLifecycle;

/** Runs the workers while the application is ready and its context is running, which a cached test context resumes. */
final class JobWorkers implements SmartLifecycle, DisposableBean, ApplicationListener<ApplicationReadyEvent> {
    private static final Log LOG = LogFactory.getLog(JobWorkers.class);
    /** That of the web server's graceful shutdown, so that requests and jobs finish side by side. */
    private static final int PHASE = DEFAULT_PHASE - 1024;
    /** What a worker needs after it interrupts its handlers. */
    private static final Duration LAST_COMMIT = Duration.ofSeconds(3);

    private final JobQueues queues;
    private final ApplicationContext context;
    private final boolean startsWorkers;
    private final Duration patience;
    private boolean isReady;
    private boolean isRunning;
    private volatile CompletableFuture<Void> stopping = CompletableFuture.allOf();

    JobWorkers(JobQueues queues, ApplicationContext context, boolean startsWorkers, Duration phaseTimeout) {
        this.queues = queues;
        this.context = context;
        this.startsWorkers = startsWorkers;
        Duration half = phaseTimeout.dividedBy(2);
        patience = phaseTimeout.minus(half.compareTo(LAST_COMMIT) < 0 ? half : LAST_COMMIT);
    }

    @Override
    public synchronized void onApplicationEvent(ApplicationReadyEvent event) {
        if (event.getApplicationContext().equals(context) && !isReady) {
            isReady = true;
            startIfDue();
        }
    }

    @Override
    public synchronized void start() {
        if (!isRunning) {
            isRunning = true;
            startIfDue();
        }
    }

    private void startIfDue() {
        List<String> names = queues.all().stream().map(JobQueue::name).toList();
        if (!isReady || !isRunning || names.isEmpty()) {
            return;
        }
        if (startsWorkers) {
            queues.all().forEach(JobQueue::start);
            LOG.info("Running the jobs of " + names);
        } else {
            LOG.info("The jobs of " + names + " wait for Jobs.runDue(). Set tidemark.auto-start=true to start workers");
        }
    }

    @Override
    public void stop() {
        beginToStop().join();
    }

    @Override
    @SuppressWarnings("FutureReturnValueIgnored")
    public void stop(Runnable callback) {
        beginToStop().whenComplete((unused, failure) -> callback.run());
    }

    private synchronized CompletableFuture<Void> beginToStop() {
        isRunning = false;
        stopping = CompletableFuture.allOf(queues.all().stream()
                .flatMap(queue -> queue.stop().map(worker -> closing(queue, worker)).stream())
                .toArray(CompletableFuture[]::new));
        return stopping;
    }

    /** If the phase timed out, this keeps the store open for the workers' last commits. Their wait is bounded. */
    @Override
    public void destroy() {
        stopping.join();
    }

    /** Each on a thread of its own, since a worker waits a little longer for a handler that ignores its interrupt. */
    private CompletableFuture<Void> closing(JobQueue queue, Worker worker) {
        Runnable close = () -> {
            if (!worker.close(patience)) {
                LOG.warn("Jobs of '" + queue.name() + "' were interrupted after " + patience + ", and stay due");
            }
        };
        return CompletableFuture.runAsync(close, task -> new Thread(task, "tidemark-stop-" + queue.name()).start());
    }

    @Override
    public synchronized boolean isRunning() {
        return isRunning;
    }

    @Override
    public int getPhase() {
        return PHASE;
    }
}
