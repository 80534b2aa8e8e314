package dev.tidemark.spring;

import static java.util.Objects.requireNonNull;

import dev.tidemark.spring.StoreTransactions.Held;
import org.springframework.transaction.InvalidTimeoutException;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.support.AbstractPlatformTransactionManager;
import org.springframework.transaction.support.DefaultTransactionStatus;
import org.springframework.transaction.support.SmartTransactionObject;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Spring's transactions on the store. It has one writer, so a transaction cannot be suspended for another, and Spring
 * refuses {@code REQUIRES_NEW}, {@code NOT_SUPPORTED} and {@code NESTED} inside one.
 */
@SuppressWarnings("serial") // As with Spring's own managers, its resource cannot be serialized.
final class StoreTransactionManager extends AbstractPlatformTransactionManager {
    private final StoreTransactions transactions;

    private record Handle(Held held, boolean isExisting) implements SmartTransactionObject {
        @Override
        public boolean isRollbackOnly() {
            return held.isRollbackOnly();
        }
    }

    StoreTransactionManager(StoreTransactions transactions) {
        this.transactions = transactions;
    }

    @Override
    protected Object doGetTransaction() {
        Held held = transactions.held();
        return held == null ? new Handle(new Held(), false) : new Handle(held, true);
    }

    @Override
    protected boolean isExistingTransaction(Object transaction) {
        return ((Handle) transaction).isExisting;
    }

    @Override
    protected void doBegin(Object transaction, TransactionDefinition definition) {
        if (determineTimeout(definition) != TransactionDefinition.TIMEOUT_DEFAULT) {
            throw new InvalidTimeoutException("The store's transactions take no timeout", determineTimeout(definition));
        }
        Held held = ((Handle) transaction).held;
        if (definition.isReadOnly()) {
            held.reading = transactions.store.snapshot();
        } else {
            held.writing = transactions.store.begin();
        }
        TransactionSynchronizationManager.bindResource(transactions.store, held);
    }

    @Override
    protected void prepareSynchronization(DefaultTransactionStatus status, TransactionDefinition definition) {
        super.prepareSynchronization(status, definition);
        if (status.isNewSynchronization()) {
            TransactionSynchronizationManager.registerSynchronization(transactions.marker);
        }
    }

    @Override
    protected void doCommit(DefaultTransactionStatus status) {
        Held held = heldBy(status);
        try {
            if (held.writing != null) {
                held.writing.commit();
            }
        } finally {
            end(held);
        }
    }

    @Override
    protected void doRollback(DefaultTransactionStatus status) {
        end(heldBy(status));
    }

    @Override
    protected void doSetRollbackOnly(DefaultTransactionStatus status) {
        heldBy(status).setRollbackOnly();
    }

    private static Held heldBy(DefaultTransactionStatus status) {
        return ((Handle) requireNonNull(status.getTransaction())).held;
    }

    /** Comes before the callbacks that follow a commit, so that they can use the store and begin another transaction. */
    private void end(Held held) {
        TransactionSynchronizationManager.unbindResourceIfPossible(transactions.store);
        if (held.writing != null) {
            held.writing.close();
        }
        if (held.reading != null) {
            held.reading.close();
        }
    }
}
