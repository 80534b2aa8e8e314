package dev.tidemark.bench.queues;

import dev.tidemark.Column;
import dev.tidemark.Durability;
import dev.tidemark.Key;
import dev.tidemark.Options;
import dev.tidemark.Store;
import dev.tidemark.bench.stores.TidemarkAdapter;
import dev.tidemark.work.DrainReport;
import dev.tidemark.work.Outcome;
import dev.tidemark.work.TimerQueue;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.function.Consumer;

/** {@link TimerQueue} as the manual shows it, with every option but durability at its default. */
final class TidemarkQueue implements DueQueue {
    private static final long NANOS_PER_SECOND = 1_000_000_000;

    private final Path folder;
    private final Store store;
    private final TimerQueue queue;

    TidemarkQueue(Path folder) {
        this.folder = folder;
        store = Store.open(folder, Options.defaults().withDurability(Durability.BUFFERED));
        queue = TimerQueue.open(store, "timers", Column.uuid("id"));
    }

    @Override
    public void schedule(List<Timer> timers) {
        queue.owner().write(transaction -> {
            for (Timer timer : timers) {
                Instant dueAt = Instant.ofEpochSecond(0, timer.dueNanos());
                queue.schedule(transaction, Key.of(timer.identity()), dueAt, timer.payload());
            }
        });
    }

    @Override
    public int fire(long nowNanos, int limit, Consumer<Timer> handler) {
        DrainReport report = queue.fire(Instant.ofEpochSecond(0, nowNanos), limit, timer -> {
            Instant dueAt = timer.dueAt();
            long dueNanos = dueAt.getEpochSecond() * NANOS_PER_SECOND + dueAt.getNano();
            handler.accept(new Timer(timer.identity().getUuid(0), dueNanos, timer.payload()));
            return Outcome.DONE;
        });
        return Math.toIntExact(report.done());
    }

    @Override
    public void settle() {
        store.sync();
    }

    @Override
    public void rest() throws InterruptedException {
        TidemarkAdapter.rest(store);
    }

    @Override
    public void warm() {
        store.verify();
    }

    @Override
    public long fileBytes() {
        return DueQueue.bytesIn(folder);
    }

    @Override
    public void compactInto(Path target) {
        store.backup(target);
    }

    @Override
    public void close() {
        store.close();
    }
}
