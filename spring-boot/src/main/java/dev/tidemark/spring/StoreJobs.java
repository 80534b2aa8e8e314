package dev.tidemark.spring;

import static java.util.Objects.requireNonNull;

import dev.tidemark.Transaction;
import dev.tidemark.work.TimerQueue;
import java.util.function.Consumer;

/** Turns calls into changes to the queues, which {@code committer} puts in the right transaction. */
record StoreJobs(JobQueues queues, Consumer<JobChange> committer) implements Jobs {
    @Override
    public void schedule(String queue, Job job) {
        requireNonNull(job, "job");
        JobQueue target = queues.get(queue);
        committer.accept(new JobChange(
                target.timers(),
                JobChange.identity(job.tenant(), job.id()),
                job.dueAt(),
                job.priority(),
                target.method().encode(job.payload())));
    }

    @Override
    public void cancel(String queue, String tenant, String id) {
        committer.accept(new JobChange(queue(queue), JobChange.identity(tenant, id), null, 0, new byte[0]));
    }

    @Override
    public Jobs in(Transaction tx) {
        requireNonNull(tx, "tx");
        return new StoreJobs(queues, change -> change.applyIn(tx));
    }

    @Override
    public TimerQueue queue(String queue) {
        return queues.get(queue).timers();
    }

    @Override
    public long runDue() {
        return queues.all().stream().mapToLong(JobQueue::runDue).sum();
    }
}
