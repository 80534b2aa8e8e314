package dev.tidemark.spring;

import dev.tidemark.OpenTransaction;
import dev.tidemark.Snapshot;
import dev.tidemark.Store;
import dev.tidemark.Transaction;
import org.jspecify.annotations.Nullable;
import org.springframework.transaction.support.ResourceHolderSupport;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Gives a {@code @Transactional} method the store's transaction, for the tables, maps and indexes that it changes.
 * {@link Jobs} joins by itself.
 *
 * <pre>{@code
 * orders.in(transactions.current()).put(id, order);
 * jobs.schedule("payments", "order-" + id, now, new Payment(id));
 * }</pre>
 */
public final class StoreTransactions {
    /** What a thread has open: a transaction or, if that is read-only, a snapshot. */
    static final class Held extends ResourceHolderSupport {
        @Nullable
        OpenTransaction writing;

        @Nullable
        Snapshot reading;
    }

    final Store store;
    /** Marks a transaction as the store's. Spring hides it while another manager's transaction runs inside that one. */
    final TransactionSynchronization marker = new TransactionSynchronization() {};

    StoreTransactions(Store store) {
        this.store = store;
    }

    /** Whether this thread is in one of the store's Spring transactions. */
    public boolean isActive() {
        return held() != null;
    }

    /**
     * This thread's transaction.
     *
     * @throws IllegalStateException if it has none, or that is read-only
     */
    public Transaction current() {
        OpenTransaction writing = requireHeld().writing;
        if (writing == null) {
            throw new IllegalStateException(
                    "This transaction is read-only. Read through snapshot(), or remove readOnly");
        }
        return writing;
    }

    /**
     * The one commit that this thread's read-only transaction sees. It keeps no writer waiting.
     *
     * @throws IllegalStateException if it has no transaction, or that can write
     */
    public Snapshot snapshot() {
        Snapshot reading = requireHeld().reading;
        if (reading == null) {
            throw new IllegalStateException("This transaction can write, so read through current()");
        }
        return reading;
    }

    /** Whether this thread's innermost transaction is of another resource, such as a SQL database. */
    boolean isInnermostForeign() {
        return TransactionSynchronizationManager.isSynchronizationActive()
                && TransactionSynchronizationManager.isActualTransactionActive()
                && !TransactionSynchronizationManager.getSynchronizations().contains(marker);
    }

    @Nullable
    Held held() {
        return (Held) TransactionSynchronizationManager.getResource(store);
    }

    private Held requireHeld() {
        Held held = held();
        if (held == null) {
            throw new IllegalStateException("This thread has no transaction of the store. Call through a method with"
                    + " @Transactional, or with @Transactional(\"tidemark\") beside another transaction manager");
        }
        return held;
    }
}
