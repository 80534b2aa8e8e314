package dev.tidemark.linear;

import static dev.tidemark.linear.Client.bytes;
import static dev.tidemark.linear.Client.numberIn;

import dev.tidemark.Column;
import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.Store;
import dev.tidemark.work.Drain;
import dev.tidemark.work.Outcome;
import java.util.Objects;

/** Overlapping ticks of one drain, over rows that are being rewritten and deleted. */
final class DrainCalls implements Subject {
    private static final String ROWS = "rows";
    private static final int KEYS = 4;

    private final Store store;
    private final Client client;
    private final Index index;
    private final Drain drain;

    DrainCalls(Store store, Client client) {
        this.store = store;
        this.client = client;
        Deliveries.createEffects(store);
        index = store.index(ROWS, Column.int64("key"));
        drain = Drain.open(store, "drain", ROWS);
    }

    @Override
    public void call() {
        long key = client.random.nextInt(KEYS);
        long value = client.freshValue();
        switch (client.random.nextInt(10)) {
            case 0, 1, 2, 3 ->
                client.expect("put " + key + "=" + value, () -> index.put(Key.of(key), bytes(value)) > 0, state -> {
                    state.table(ROWS).put(key, value);
                    return true;
                });
            case 4 ->
                client.expect(
                        "delete " + key,
                        () -> index.delete(Key.of(key)),
                        state -> state.table(ROWS).remove(key) != null);
            case 5 -> client.expect("page", () -> IndexCalls.rows(index), state -> state.table(ROWS));
            case 6 -> Deliveries.checkEffects(store, client);
            default -> tick(1 + client.random.nextInt(KEYS), client.random.nextInt(4) > 0);
        }
    }

    /** With nothing else going on, the rest of one lap and the whole of another leave no row. */
    @Override
    public void finish() {
        tick(KEYS, true);
        tick(KEYS, true);
        client.allow(
                "count",
                () -> index.count(Range.all()),
                (state, count) -> count.equals(0L) && state.table(ROWS).isEmpty());
        Deliveries.checkEffects(store, client);
    }

    private void tick(int limit, boolean isDone) {
        Deliveries.run(
                client,
                state -> true,
                deliveries -> drain.tick(Range.all(), limit, row -> handle(deliveries, row, isDone))
                        .failures());
    }

    private static Outcome handle(Deliveries deliveries, Row row, boolean isDone) {
        long key = row.key().getLong(0);
        long value = numberIn(row.value());
        return deliveries.handle(
                value,
                isDone,
                state -> Objects.equals(state.table(ROWS).get(key), value),
                state -> state.table(ROWS).remove(key));
    }
}
