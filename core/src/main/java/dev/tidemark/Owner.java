package dev.tidemark;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.engine.Engine;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The sole right to change some indexes and watermarks, until the same name is acquired again. The fence is checked
 * inside the commit, so there is no gap between the check and the write. Guards last across restarts.
 *
 * <pre>{@code
 * Owner owner = store.acquire("shard-7", "timers");
 * owner.write(tx -> tx.index("timers").put(key, payload));   // FencedException once a successor has acquired
 * }</pre>
 */
public final class Owner {
    private final Engine engine;
    private final Options options;
    private final String name;
    private final long epoch;

    Owner(Engine engine, Options options, String name, long epoch) {
        this.engine = engine;
        this.options = options;
        this.name = name;
        this.epoch = epoch;
    }

    /** The name that was acquired. */
    public String name() {
        return name;
    }

    /** Higher than that of every earlier owner of the name. */
    public long epoch() {
        return epoch;
    }

    /** Whether no successor has acquired the name and it has not been released. It never waits for a writer. */
    public boolean isCurrent() {
        return engine.catalog().epochOf(name) == epoch;
    }

    /**
     * Guards more names, and keeps the epoch, so that everything opened under this owner goes on. Always syncs.
     *
     * @throws FencedException if the epoch is over, or an owner of another name guards one of them
     */
    public void guard(String... guardedNames) {
        List<String> guarded = Arguments.guardedNames(guardedNames);
        engine.write(transaction -> {
            transaction.actAs(name, epoch);
            transaction.guard(name, guarded);
            return transaction;
        });
        engine.sync();
    }

    /**
     * As {@link Store#write}, but may also change what this owner guards.
     *
     * @throws FencedException before the body runs, if this owner's epoch is over
     */
    public void write(Consumer<Transaction> body) {
        compute(RunningTransaction.withResult(body));
    }

    /** As {@link #write}, and returns the body's result. */
    @SuppressWarnings("exports") // Callers do not need JSpecify.
    public <T extends @Nullable Object> T compute(Function<Transaction, T> body) {
        requireNonNull(body, "body");
        return engine.write(transaction -> {
            transaction.actAs(name, epoch);
            return body.apply(new RunningTransaction(transaction, options));
        });
    }

    /**
     * Runs {@code body} as this owner inside a transaction that someone else began, so that one commit can change what
     * several owners guard.
     *
     * @throws FencedException before the body runs, if this owner's epoch is over
     * @throws IllegalArgumentException if the transaction is another store's
     */
    @SuppressWarnings("exports") // Callers do not need JSpecify.
    public <T extends @Nullable Object> T computeIn(Transaction tx, Function<Transaction, T> body) {
        requireNonNull(body, "body");
        if (tx instanceof OpenTransaction open) {
            // The body gets the open one, whose handles take the lock even if they outlive this call.
            return open.call(running -> computeIn(running, unlocked -> body.apply(open)));
        }
        if (!(requireNonNull(tx, "tx") instanceof RunningTransaction running) || !engine.runs(running.transaction())) {
            throw new IllegalArgumentException("The transaction belongs to another store than " + this);
        }
        return running.transaction().actingAs(name, epoch, () -> body.apply(tx));
    }

    /**
     * Lifts the guards, so that plain handles can write again, and ends this owner's epoch. Always syncs.
     *
     * @throws FencedException if the epoch is already over
     */
    public void release() {
        engine.write(transaction -> {
            transaction.actAs(name, epoch);
            transaction.release(name);
            return transaction;
        });
        engine.sync();
    }

    @Override
    public String toString() {
        return "Owner[" + name + ", epoch " + epoch + "]";
    }
}
