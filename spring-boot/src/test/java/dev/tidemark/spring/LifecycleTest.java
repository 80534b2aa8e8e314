package dev.tidemark.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import dev.tidemark.Key;
import dev.tidemark.Store;
import dev.tidemark.work.ScheduledTimer;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledForJreRange;
import org.junit.jupiter.api.condition.JRE;
import org.springframework.boot.ApplicationArguments;
import org.springframework.boot.ApplicationRunner;

class LifecycleTest extends WithApplication {
    record Migration(Jobs jobs, JobQueues queues, Calls calls) implements ApplicationRunner {
        @Override
        public void run(ApplicationArguments arguments) {
            jobs.schedule("payments", "early", PAST, new Payment(1, "visa"));
            calls.all.add(queues.get("payments").state());
        }
    }

    @Test
    void workersStartOnlyOnceTheApplicationIsReady() {
        Jobs jobs = start(onDisk(), Payments.class, Migration.class);
        eventually(() -> calls.all.size() == 2);
        assertThat(calls.all).containsExactly("not started", new Payment(1, "visa"));
        assertThatIllegalStateException().isThrownBy(jobs::runDue).withMessageContaining("tidemark.auto-start");
    }

    static final class Slow {
        final Semaphore mayEnd = new Semaphore(0);
        private final Calls calls;

        Slow(Calls calls) {
            this.calls = calls;
        }

        @JobHandler("slow")
        void run(ScheduledTimer timer) throws InterruptedException {
            calls.all.add(Thread.currentThread());
            mayEnd.acquire();
        }
    }

    @Test
    void aShutdownFinishesTheRunningJobsStartsNoMoreAndThenClosesTheStore() {
        Jobs jobs = start(onDisk(), Slow.class, "tidemark.jobs.slow.concurrency=2");
        List.of("a", "b", "c").forEach(id -> jobs.schedule("slow", id, PAST, null));
        eventually(() -> calls.all.size() == 2);
        Slow slow = bean(Slow.class);
        Store store = bean(Store.class);
        JobQueue queue = bean(JobQueues.class).get("slow");

        CompletableFuture<Void> closing = CompletableFuture.runAsync(context::close, task -> new Thread(task).start());
        eventually(() -> queue.worker().isEmpty());
        jobs.schedule("slow", "d", PAST, null);
        slow.mayEnd.release(9);
        closing.join();

        assertThatIllegalStateException().isThrownBy(store::snapshot);
        assertThat(calls.all).hasSize(2);
        Jobs restarted = start(onDisk(), Slow.class, "tidemark.auto-start=false");
        assertThat(restarted.queue("slow").size()).isEqualTo(2);
        assertThat(restarted.queue("slow").running()).isEmpty();
    }

    @Test
    void aJobThatOutlastsTheShutdownPhaseStaysDueAndIsNoCrash() {
        start(onDisk(), Slow.class, "spring.lifecycle.timeout-per-shutdown-phase=600ms")
                .schedule("slow", "a", PAST, null);
        eventually(() -> calls.all.size() == 1);
        context.close();

        Jobs restarted = start(onDisk(), Slow.class, "tidemark.auto-start=false");
        assertThat(restarted.queue("slow").running()).isEmpty();
        assertThat(restarted.queue("slow").get(Key.of("", "a")).orElseThrow().dueAt())
                .isBefore(Instant.now());
    }

    @Test
    void aTimeoutInterruptsAHandler() {
        start(onDisk(), Slow.class, "tidemark.jobs.slow.timeout=20ms", "tidemark.jobs.slow.retry.max-attempts=1")
                .schedule("slow", "a", PAST, null);
        eventually(() -> deadLetters("slow").size() == 1);
    }

    /** Spring's test framework does this to a cached context while another is in use. */
    @Test
    void aPausedContextStopsItsWorkersAndARestartedOneRunsThemAgain() {
        Jobs jobs = start(IN_MEMORY, Payments.class, "tidemark.auto-start=true");
        context.pause();
        assertThat(bean(JobQueues.class).get("payments").worker()).isEmpty();
        jobs.schedule("payments", "a", PAST, new Payment(1, "visa"));
        context.restart();
        eventually(() -> calls.all.size() == 1);
    }

    @Test
    @EnabledForJreRange(min = JRE.JAVA_21)
    void handlersRunOnVirtualThreadsWhereBootHasThemOn() throws ReflectiveOperationException {
        start(onDisk(), Slow.class, "spring.threads.virtual.enabled=true").schedule("slow", "a", PAST, null);
        eventually(() -> calls.all.size() == 1);
        bean(Slow.class).mayEnd.release();
        assertThat(Thread.class.getMethod("isVirtual").invoke(calls.all.get(0))).isEqualTo(true);
    }
}
