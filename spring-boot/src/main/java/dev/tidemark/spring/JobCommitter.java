package dev.tidemark.spring;

import dev.tidemark.Store;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.ListableBeanFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.transaction.ConfigurableTransactionManager;
import org.springframework.transaction.TransactionExecution;
import org.springframework.transaction.TransactionExecutionListener;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;

/**
 * Commits each change to a job with its thread's Spring transaction. A transaction of another resource, such as a SQL
 * database, cannot share a commit with the store, so there it takes three steps:
 *
 * <ol>
 *   <li>While the transaction runs, its changes wait in memory. A rollback or a crash leaves nothing.
 *   <li>Just before it commits, they are {@linkplain StagedJobs staged}, durably. If that fails, it rolls back.
 *   <li>Afterwards they move to their queues, or are deleted if it rolled back after all.
 * </ol>
 *
 * So a committed transaction's jobs are always in the store. Those that a crash leaves staged are in doubt, and run.
 */
final class JobCommitter implements SmartInitializingSingleton {
    private final Store store;
    private final StoreTransactions transactions;
    private final ListableBeanFactory beans;
    private final StagedJobs staged;
    private final JobQueues queues;

    JobCommitter(Store store, StoreTransactions transactions, JobQueues queues, ListableBeanFactory beans) {
        this.store = store;
        this.transactions = transactions;
        this.queues = queues;
        this.beans = beans;
        staged = new StagedJobs(store);
    }

    @Override
    public void afterSingletonsInstantiated() {
        queues.all().forEach(queue -> staged.recover(queue.timers()));
        for (ConfigurableTransactionManager manager :
                beans.getBeansOfType(ConfigurableTransactionManager.class).values()) {
            List<TransactionExecutionListener> listeners = new ArrayList<>(manager.getTransactionExecutionListeners());
            listeners.add(new JoinAtBegin());
            manager.setTransactionExecutionListeners(listeners);
        }
    }

    /** Joining at the first job would miss step 2 if that job came from a listener to the commit. */
    private final class JoinAtBegin implements TransactionExecutionListener {
        @Override
        public void afterBegin(TransactionExecution transaction, @Nullable Throwable beginFailure) {
            if (isInForeignTransaction()) {
                join();
            }
        }
    }

    void commit(JobChange change) {
        if (transactions.isActive()) {
            change.applyIn(transactions.current());
        } else if (isInForeignTransaction()) {
            join().add(change);
        } else {
            store.write(change::applyIn);
        }
    }

    private boolean isInForeignTransaction() {
        return TransactionSynchronizationManager.isSynchronizationActive()
                && TransactionSynchronizationManager.isActualTransactionActive()
                && !transactions.isActive();
    }

    /** Spring suspends synchronizations with their transaction, so each transaction finds its own. */
    private Waiting join() {
        for (TransactionSynchronization each : TransactionSynchronizationManager.getSynchronizations()) {
            if (each instanceof Waiting waiting && waiting.belongsTo(this)) {
                return waiting;
            }
        }
        Waiting waiting = new Waiting();
        TransactionSynchronizationManager.registerSynchronization(waiting);
        return waiting;
    }

    /** The changes of one transaction. */
    private final class Waiting implements TransactionSynchronization {
        private final List<JobChange> inMemory = new ArrayList<>();
        private final Map<Object, Integer> sizeAtSavepoint = new HashMap<>();
        private final List<StagedJobs.Staged> inStore = new ArrayList<>();
        private boolean isCommitting;

        boolean belongsTo(JobCommitter committer) {
            return committer.equals(JobCommitter.this);
        }

        void add(JobChange change) {
            inMemory.add(change);
            if (isCommitting) {
                stage();
            }
        }

        @Override
        public void savepoint(Object savepoint) {
            sizeAtSavepoint.put(savepoint, inMemory.size());
        }

        @Override
        public void savepointRollback(Object savepoint) {
            int kept = Math.min(sizeAtSavepoint.getOrDefault(savepoint, 0), inMemory.size());
            inMemory.subList(kept, inMemory.size()).clear();
        }

        @Override
        public void beforeCommit(boolean readOnly) {
            isCommitting = true;
            stage();
        }

        private void stage() {
            if (!inMemory.isEmpty()) {
                List<JobChange> changes = List.copyOf(inMemory);
                inMemory.clear();
                inStore.addAll(staged.stage(changes));
                store.sync();
            }
        }

        @Override
        public void afterCompletion(int status) {
            if (status == STATUS_COMMITTED) {
                stage();
            }
            if (!inStore.isEmpty()) {
                staged.settle(
                        inStore,
                        switch (status) {
                            case STATUS_COMMITTED -> StagedJobs.Fate.COMMITTED;
                            case STATUS_ROLLED_BACK -> StagedJobs.Fate.ROLLED_BACK;
                            default -> StagedJobs.Fate.IN_DOUBT;
                        });
            }
        }
    }
}
