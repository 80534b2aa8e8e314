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
 * Commits each change to a job with its thread's innermost Spring transaction. A transaction of another resource, such as a SQL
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
            if (transactions.isInnermostForeign()) {
                join();
            }
        }
    }

    void commit(JobChange change) {
        if (transactions.isInnermostForeign()) {
            if (store.isInTransaction()) {
                // Step 2 needs a commit of the store, and this thread holds its one writer.
                throw new IllegalStateException("A job cannot wait for a SQL or other transaction that runs inside one"
                        + " of the store. Run it outside, or give the job to the store's with jobs.in(tx)");
            }
            join().add(change);
        } else if (transactions.isActive()) {
            change.applyIn(transactions.current());
        } else {
            store.write(change::applyIn);
        }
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

        /** Settles before the application's listeners run, so that their later changes are not overwritten. */
        @Override
        public int getOrder() {
            return HIGHEST_PRECEDENCE;
        }

        void add(JobChange change) {
            inMemory.add(change);
            if (isCommitting) {
                stage();
            }
        }

        @Override
        public void savepoint(Object savepoint) {
            sizeAtSavepoint.put(savepoint, inStore.size() + inMemory.size());
        }

        @Override
        public void savepointRollback(Object savepoint) {
            int kept = sizeAtSavepoint.getOrDefault(savepoint, 0);
            after(kept - inStore.size(), inMemory).clear();
            // A listener to the commit may roll back changes that are staged already.
            List<StagedJobs.Staged> undone = after(kept, inStore);
            settle(undone, StagedJobs.Fate.ROLLED_BACK);
            undone.clear();
        }

        private static <T> List<T> after(int kept, List<T> changes) {
            return changes.subList(Math.max(0, Math.min(kept, changes.size())), changes.size());
        }

        private void settle(List<StagedJobs.Staged> changes, StagedJobs.Fate fate) {
            if (!changes.isEmpty()) {
                staged.settle(List.copyOf(changes), fate);
            }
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
            settle(
                    inStore,
                    switch (status) {
                        case STATUS_COMMITTED -> StagedJobs.Fate.COMMITTED;
                        case STATUS_ROLLED_BACK -> StagedJobs.Fate.ROLLED_BACK;
                        default -> StagedJobs.Fate.IN_DOUBT;
                    });
        }
    }
}
