package dev.tidemark.linear;

import dev.tidemark.Key;
import dev.tidemark.Owner;
import dev.tidemark.Store;
import dev.tidemark.work.Backfill;
import dev.tidemark.work.Outcome;
import dev.tidemark.work.Parent;
import dev.tidemark.work.Parents;
import dev.tidemark.work.Slice;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.LongStream;

/** Overlapping slices of one job, which now and then passes to a successor. */
final class BackfillCalls implements Subject {
    /** A handle on the job, and the epoch of its owner. */
    record Opened(Backfill job, long epoch) {}

    private static final String DONE = "done";
    private static final String EPOCH = "epoch";
    private static final int COUNT = 20;
    private static final Parents PARENTS =
            Parents.of(LongStream.rangeClosed(1, COUNT).mapToObj(Key::of).toList());

    private final Store store;
    private final Client client;
    private final AtomicReference<Opened> latest;

    BackfillCalls(Store store, Client client, AtomicReference<Opened> latest) {
        this.store = store;
        this.client = client;
        this.latest = latest;
        Deliveries.createEffects(store);
        takeOver();
    }

    @Override
    public void call() {
        Backfill job = latest.get().job;
        switch (client.random.nextInt(20)) {
            case 0, 1, 2, 3 -> client.expect("doneThrough", () -> doneThrough(job), BackfillCalls::unbrokenRun);
            case 4, 5 ->
                client.expect(
                        "doneThrough inside a transaction",
                        () -> store.compute(tx -> doneThrough(job)),
                        BackfillCalls::unbrokenRun);
            case 6, 7 ->
                client.allow(
                        "state", job::state, (state, result) -> result != Backfill.State.COMPLETE || isAllDone(state));
            case 8, 9 -> Deliveries.checkEffects(store, client);
            case 10 -> takeOver();
            default -> run(Slice.ofParents(1 + client.random.nextInt(3)), client.random.nextInt(4) > 0);
        }
    }

    @Override
    public void finish() {
        run(Slice.all(), true);
        client.allow(
                "state",
                latest.get().job::state,
                (state, result) -> result == Backfill.State.COMPLETE && isAllDone(state));
        Deliveries.checkEffects(store, client);
    }

    private void takeOver() {
        synchronized (latest) {
            client.allow(
                    "acquire and open",
                    () -> {
                        Owner owner = store.acquire("owner");
                        latest.set(new Opened(Backfill.open(store, owner, "job"), owner.epoch()));
                        return owner.epoch();
                    },
                    (state, result) -> result instanceof Long epoch && state.raise(EPOCH, epoch));
        }
    }

    private void run(Slice slice, boolean isDone) {
        Opened opened = latest.get();
        Deliveries.run(client, state -> state.get(EPOCH) == opened.epoch, deliveries -> {
            opened.job.run(PARENTS, slice, parent -> handle(deliveries, parent, isDone));
            return List.of();
        });
    }

    private static Outcome handle(Deliveries deliveries, Parent parent, boolean isDone) {
        long number = parent.key().getLong(0);
        return deliveries.handle(
                number,
                isDone,
                state -> !state.table(DONE).containsKey(number),
                state -> state.table(DONE).put(number, 1L));
    }

    private static long doneThrough(Backfill job) {
        return OwnerCalls.numberOf(job.doneThrough());
    }

    private static long unbrokenRun(State state) {
        long through = 0;
        while (state.table(DONE).containsKey(through + 1)) {
            through++;
        }
        return through;
    }

    private static boolean isAllDone(State state) {
        return unbrokenRun(state) == COUNT;
    }
}
