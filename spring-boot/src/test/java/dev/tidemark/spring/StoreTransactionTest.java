package dev.tidemark.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.Column;
import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Store;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.transaction.TransactionSuspensionNotSupportedException;
import org.springframework.transaction.UnexpectedRollbackException;
import org.springframework.transaction.annotation.Propagation;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** {@code @Transactional} in an application whose only resource is the store. */
class StoreTransactionTest extends WithApplication {
    static class Service {
        @Transactional
        public void writing(Runnable body) {
            body.run();
        }

        @Transactional(readOnly = true)
        public void reading(Runnable body) {
            body.run();
        }

        @Transactional(propagation = Propagation.REQUIRES_NEW)
        public void apart(Runnable body) {
            body.run();
        }
    }

    private Jobs jobs;
    private Service service;
    private StoreTransactions transactions;
    private Index orders;

    @BeforeEach
    void startService() {
        jobs = start(IN_MEMORY, Payments.class, Service.class);
        service = bean(Service.class);
        transactions = bean(StoreTransactions.class);
        orders = bean(Store.class).index("orders", Column.int64("id"));
    }

    private void place(long id) {
        transactions.current().index("orders").put(Key.of(id), new byte[0]);
        jobs.schedule("payments", "order-" + id, PAST, new Payment(id, "visa"));
    }

    private void assertPlaced(long count) {
        assertThat(orders.count(Range.all())).isEqualTo(count);
        assertThat(jobs.queue("payments").size()).isEqualTo(count);
    }

    private static void fail() {
        throw new ArithmeticException();
    }

    @Test
    void rowsAndJobsAreOneCommit() {
        long commits = bean(Store.class).stats().commits();
        service.writing(() -> {
            place(1);
            bean(TransactionTemplate.class).executeWithoutResult(inner -> place(2));
            assertPlaced(0);
        });
        assertPlaced(2);
        assertThat(bean(Store.class).stats().commits()).isEqualTo(commits + 1);
    }

    @Test
    void aThrowRollsBackBothEvenIfAnOuterMethodCatchesIt() {
        assertThatThrownBy(() -> service.writing(() -> {
                    place(1);
                    assertThatThrownBy(() -> service.writing(StoreTransactionTest::fail))
                            .isInstanceOf(ArithmeticException.class);
                }))
                .isInstanceOf(UnexpectedRollbackException.class);
        assertPlaced(0);
        service.writing(() -> place(2));
        assertPlaced(1);
    }

    @Test
    void aReadOnlyTransactionIsASnapshotThatHoldsUpNoWriter() {
        service.reading(() -> {
            orders.put(Key.of(1), new byte[0]);
            assertThat(transactions.snapshot().index("orders").count(Range.all()))
                    .isZero();
            assertThatIllegalStateException()
                    .isThrownBy(() -> jobs.cancel("payments", "a"))
                    .withMessageContaining("read-only");
        });
        assertThat(bean(Store.class).stats().openSnapshots()).isZero();
    }

    @Test
    void whatWouldWaitForItselfIsRefused() {
        assertThatIllegalStateException().isThrownBy(transactions::current).withMessageContaining("@Transactional");
        service.writing(() -> {
            assertThatThrownBy(() -> service.apart(() -> place(1)))
                    .isInstanceOf(TransactionSuspensionNotSupportedException.class);
            place(2);
        });
        assertPlaced(1);
    }

    @Test
    void aCallbackAfterTheCommitCanScheduleAndWrite() {
        service.writing(() ->
                TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                    @Override
                    public void afterCommit() {
                        service.apart(() -> place(1));
                        orders.put(Key.of(2), new byte[0]);
                        jobs.schedule("payments", "order-2", PAST, new Payment(2, "visa"));
                        assertPlaced(2);
                    }
                }));
        assertPlaced(2);
    }
}
