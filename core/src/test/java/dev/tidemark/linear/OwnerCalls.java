package dev.tidemark.linear;

import static dev.tidemark.linear.Client.Refusal.FENCED;
import static dev.tidemark.linear.Client.bytes;

import dev.tidemark.Column;
import dev.tidemark.Key;
import dev.tidemark.Owner;
import dev.tidemark.Snapshot;
import dev.tidemark.Store;
import dev.tidemark.Transaction;
import dev.tidemark.Watermark;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** A watermark and a row that move together, under owners that fence one another, and under none. */
final class OwnerCalls implements Subject {
    private static final String NAME = "guarded";
    private static final String MARK = "mark";

    private final Store store;
    private final Client client;
    private final Ownership ownership;
    private final Watermark watermark;
    private Owner owner;

    OwnerCalls(Store store, Client client) {
        this.store = store;
        this.client = client;
        ownership = new Ownership(client);
        watermark = store.watermark(NAME);
        store.index(NAME, Column.int64("key"));
        acquire();
    }

    @Override
    public void call() {
        switch (client.random.nextInt(14)) {
            case 0, 1 -> acquire();
            case 2, 3 -> release();
            case 4, 5, 6 -> step("the owner's step", owner::compute, ownership::isMine);
            case 7, 8 -> step("a plain step", store::compute, ownership::isFree);
            case 9 -> client.expect("read inside", () -> store.compute(tx -> mark()), state -> state.get(MARK));
            case 10 -> client.expect("read and roll back", this::readAndRollBack, state -> "at " + state.get(MARK));
            case 11 -> finish();
            default -> client.expect("doneThrough", this::mark, state -> state.get(MARK));
        }
    }

    @Override
    public void finish() {
        Supplier<List<?>> both = () -> {
            try (Snapshot snapshot = store.snapshot()) {
                return List.of(numberOf(snapshot.doneThrough(NAME)), IndexCalls.rows(snapshot.index(NAME)));
            }
        };
        client.expect("snapshot", both, state -> {
            long mark = state.get(MARK);
            return List.of(mark, mark == 0 ? Map.of() : Map.of(0L, mark));
        });
    }

    private void acquire() {
        Supplier<Long> call = () -> {
            owner = store.acquire("owner", NAME);
            return owner.epoch();
        };
        client.allow("acquire", call, ownership::acquire);
    }

    private void release() {
        Supplier<String> call = () -> {
            owner.release();
            return "released";
        };
        client.expect("release", call, state -> {
            if (!ownership.isMine(state)) {
                return FENCED;
            }
            ownership.release(state);
            return "released";
        });
    }

    /** Reads the watermark through the store's handle, and moves it and the row on by one. */
    private void step(String name, Function<Function<Transaction, Long>, Long> writer, Predicate<State> mayWrite) {
        Supplier<Long> call = () -> writer.apply(tx -> {
            long next = mark() + 1;
            tx.index(NAME).put(Key.of(0), bytes(next));
            tx.watermark(NAME).reset();
            tx.watermark(NAME).advance(Key.of(next));
            return next;
        });
        client.expect(name, call, state -> {
            if (!mayWrite.test(state)) {
                return FENCED;
            }
            state.set(MARK, state.get(MARK) + 1);
            return state.get(MARK);
        });
    }

    /** An exception carries what a transaction learned, just as a result does. */
    private String readAndRollBack() {
        try {
            return store.compute(tx -> {
                throw new CancellationException(
                        "at " + numberOf(tx.watermark(NAME).doneThrough()));
            });
        } catch (CancellationException rolledBack) {
            return rolledBack.getMessage();
        }
    }

    private long mark() {
        return numberOf(watermark.doneThrough());
    }

    static long numberOf(Optional<Key> mark) {
        return mark.map(key -> key.getLong(0)).orElse(0L);
    }
}
