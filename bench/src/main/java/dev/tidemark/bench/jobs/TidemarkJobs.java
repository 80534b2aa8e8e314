package dev.tidemark.bench.jobs;

import dev.tidemark.Column;
import dev.tidemark.Key;
import dev.tidemark.Store;
import dev.tidemark.work.Outcome;
import dev.tidemark.work.TimerQueue;
import dev.tidemark.work.Worker;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;

/** A {@link Worker} with every option but its concurrency at the default. */
final class TidemarkJobs implements Jobs {
    private final Store store;
    private final TimerQueue queue;
    private final Worker worker;

    TidemarkJobs(Path folder) {
        store = Store.open(folder);
        queue = TimerQueue.open(store, "jobs", Column.uuid("id"));
        worker = Worker.on(queue).withConcurrency(HANDLERS);
    }

    @Override
    public void schedule(List<UUID> ids, Instant dueAt) {
        store.write(tx -> ids.forEach(id -> queue.schedule(tx, Key.of(id), dueAt, new byte[PAYLOAD_BYTES])));
    }

    @Override
    public void start(Consumer<Instant> handler) {
        worker.start(timer -> {
            handler.accept(timer.dueAt());
            return Outcome.DONE;
        });
    }

    @Override
    public long finished() {
        return worker.done();
    }

    @Override
    public long stop() {
        worker.close();
        return queue.size();
    }

    @Override
    public void close() {
        worker.close();
        store.close();
    }
}
