package dev.tidemark.linear;

import static dev.tidemark.linear.Client.Refusal.FENCED;
import static dev.tidemark.linear.Client.Refusal.STALE;
import static dev.tidemark.linear.Client.bytes;

import dev.tidemark.Column;
import dev.tidemark.Key;
import dev.tidemark.Store;
import dev.tidemark.work.Outcome;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/**
 * One tick or slice, which is not atomic as a whole but has atomic steps. A handler starts only for work that was owed
 * at some moment since the handler before it returned. A {@code DONE} commits, with its writes, exactly if the work is
 * still owed.
 */
final class Deliveries {
    private static final String EFFECTS = "effects";

    private record Finish(long work, long start, AtomicBoolean wrote, Predicate<State> isOwed, Consumer<State> done) {}

    private final Client client;
    private final Predicate<State> isOwner;
    private final List<Finish> finishes = new ArrayList<>();
    private long idleSince;

    private Deliveries(Client client, Predicate<State> isOwner) {
        this.client = client;
        this.isOwner = isOwner;
        idleSince = client.now();
    }

    static void createEffects(Store store) {
        store.index(EFFECTS, Column.int64("work"));
    }

    /** Every {@code DONE} that committed has left its write, once. */
    static void checkEffects(Store store, Client client) {
        client.expect(EFFECTS, () -> IndexCalls.rows(store.index(EFFECTS)), state -> state.table(EFFECTS));
    }

    /** Runs a tick or slice, which returns its failures. */
    static void run(Client client, Predicate<State> isOwner, Function<Deliveries, List<?>> tick) {
        Deliveries deliveries = new Deliveries(client, isOwner);
        long start = deliveries.idleSince;
        Supplier<List<?>> call = () -> tick.apply(deliveries);
        Object result = Client.attempt(call);
        long end = client.now();
        client.record(
                "tick -> " + result,
                start,
                end,
                state -> result == FENCED ? !isOwner.test(state) : result != STALE && result.equals(List.of()));
        deliveries.finishes.forEach(finish -> deliveries.record(finish, end));
    }

    /** What a handler does. {@code isOwed} and {@code done} say what the work means in the model. */
    Outcome handle(long work, boolean isDone, Predicate<State> isOwed, Consumer<State> done) {
        client.record("offered " + work, idleSince, client.now(), isOwed.and(isOwner));
        Client.pause();
        idleSince = client.now();
        if (!isDone) {
            return Outcome.KEEP;
        }
        AtomicBoolean wrote = new AtomicBoolean();
        finishes.add(new Finish(work, idleSince, wrote, isOwed, done));
        return Outcome.DONE.with(tx -> {
            long times = IndexCalls.rows(tx.index(EFFECTS)).getOrDefault(work, 0L);
            tx.index(EFFECTS).put(Key.of(work), bytes(times + 1));
            wrote.set(true);
        });
    }

    private void record(Finish finish, long end) {
        boolean wrote = finish.wrote.get();
        client.record("DONE of " + finish.work + (wrote ? " commits" : " is left out"), finish.start, end, state -> {
            if (wrote != finish.isOwed.and(isOwner).test(state)) {
                return false;
            }
            if (wrote) {
                finish.done.accept(state);
                state.table(EFFECTS).merge(finish.work, 1L, Long::sum);
            }
            return true;
        });
    }
}
