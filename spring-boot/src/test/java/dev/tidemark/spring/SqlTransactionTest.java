package dev.tidemark.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Store;
import dev.tidemark.work.ScheduledTimer;
import java.nio.file.Path;
import java.time.Instant;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import org.springframework.boot.jdbc.autoconfigure.DataSourceTransactionManagerAutoConfiguration;
import org.springframework.boot.transaction.autoconfigure.TransactionAutoConfiguration;
import org.springframework.jdbc.support.JdbcTransactionManager;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionDefinition;
import org.springframework.transaction.TransactionStatus;
import org.springframework.transaction.annotation.Transactional;
import org.springframework.transaction.support.TransactionSynchronization;
import org.springframework.transaction.support.TransactionSynchronizationManager;
import org.springframework.transaction.support.TransactionTemplate;

/** Jobs inside H2's transactions. A backup stands for what a crash at that moment would leave. */
class SqlTransactionTest extends WithApplication {
    @ImportAutoConfiguration({
        DataSourceAutoConfiguration.class,
        DataSourceTransactionManagerAutoConfiguration.class,
        TransactionAutoConfiguration.class
    })
    static class Service {
        @Transactional
        public void byDefault(Runnable body) {
            body.run();
        }

        @Transactional("tidemark")
        public void inStore(Runnable body) {
            body.run();
        }

        @Transactional(transactionManager = "tidemark", readOnly = true)
        public void readingStore(Runnable body) {
            body.run();
        }
    }

    private Jobs jobs;
    private Store store;
    private Service service;

    @BeforeEach
    void startService() {
        jobs = start(IN_MEMORY, Payments.class, Service.class);
        store = bean(Store.class);
        service = bean(Service.class);
    }

    private void schedule(String id, long order) {
        jobs.schedule("payments", id, PAST, new Payment(order, "visa"));
    }

    private void assertRuns(Jobs of, Long... orders) {
        calls.all.clear();
        of.runDue();
        assertThat(calls.all).map(payment -> ((Payment) payment).order()).containsExactlyInAnyOrder(orders);
    }

    private void assertNothingIsStaged() {
        assertThat(bean(Store.class).index(StagedJobs.INDEX).count(Range.all())).isZero();
    }

    private void propagating(int propagation, Consumer<TransactionStatus> body) {
        TransactionTemplate template = new TransactionTemplate(bean(PlatformTransactionManager.class));
        template.setPropagationBehavior(propagation);
        template.executeWithoutResult(body);
    }

    private static void beforeCommit(Runnable step) {
        TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
            @Override
            public void beforeCommit(boolean readOnly) {
                step.run();
            }
        });
    }

    private static void betweenTheCommits(Runnable step) {
        TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
            @Override
            public void afterCommit() {
                step.run();
            }
        });
    }

    private Jobs restartFrom(Path crash) {
        return start("tidemark.directory=" + crash, "tidemark.auto-start=false", Payments.class);
    }

    @Test
    void theDatabaseKeepsTheDefaultManagerAndTheStoreHasANamedOne() {
        assertThat(bean(PlatformTransactionManager.class)).isInstanceOf(JdbcTransactionManager.class);
        assertThat(bean(TransactionTemplate.class).getTransactionManager()).isInstanceOf(JdbcTransactionManager.class);
        service.byDefault(() -> assertThat(store.isInTransaction()).isFalse());
        service.inStore(() -> assertThat(store.isInTransaction()).isTrue());
    }

    @Test
    void changesWaitForTheCommitAndThenApplyInOrder() {
        schedule("cancelled", 1);
        service.byDefault(() -> {
            jobs.cancel("payments", "cancelled");
            schedule("replaced", 2);
            schedule("replaced", 3);
            schedule("x".repeat(512), 4);
            schedule("gone", 5);
            jobs.cancel("payments", "gone");
            assertThat(jobs.queue("payments").size()).isEqualTo(1);
        });
        assertRuns(jobs, 3L, 4L);
        assertNothingIsStaged();
    }

    @Test
    void aRollbackWritesNothingAndOneAtTheLastMomentLeavesNothing() {
        schedule("kept", 1);
        long commits = store.stats().commits();
        propagating(TransactionDefinition.PROPAGATION_REQUIRED, status -> {
            schedule("new", 2);
            status.setRollbackOnly();
        });
        service.byDefault(() -> {});
        assertThat(store.stats().commits()).isEqualTo(commits);

        assertThatThrownBy(() -> service.byDefault(() -> {
                    schedule("kept", 3);
                    jobs.cancel("payments", "kept");
                    beforeCommit(() -> {
                        throw new ArithmeticException();
                    });
                }))
                .isInstanceOf(ArithmeticException.class);
        assertRuns(jobs, 1L);
        assertNothingIsStaged();
    }

    @Test
    void savepointsAndInnerTransactionsDecideForTheirOwnJobs() {
        service.byDefault(() -> {
            schedule("outer", 1);
            propagating(TransactionDefinition.PROPAGATION_NESTED, status -> {
                schedule("undone", 2);
                status.setRollbackOnly();
            });
            propagating(TransactionDefinition.PROPAGATION_NESTED, status -> schedule("nested", 3));
        });
        propagating(TransactionDefinition.PROPAGATION_REQUIRED, status -> {
            schedule("rolled back", 4);
            propagating(TransactionDefinition.PROPAGATION_REQUIRES_NEW, inner -> schedule("apart", 5));
            service.inStore(() -> schedule("in store", 6));
            status.setRollbackOnly();
        });
        assertRuns(jobs, 1L, 3L, 5L, 6L);
    }

    @Test
    void aCrashBetweenTheCommitsLosesNeitherTheNewJobsNorThoseTheyWouldReplace() {
        schedule("same", 1);
        schedule("cancelled", 2);
        Instant later = Instant.parse("2999-01-01T00:00:00.000000001Z");
        service.byDefault(() -> {
            schedule("same", 3);
            jobs.cancel("payments", "cancelled");
            jobs.schedule(
                    "payments", Job.of("later", later, new Payment(4, "visa")).withPriority(-3));
            store.backup(directory.resolve("early"));
            betweenTheCommits(() -> store.backup(directory.resolve("between")));
        });
        assertRuns(jobs, 3L);
        assertRuns(restartFrom(directory.resolve("early")), 1L, 2L);

        Jobs restarted = restartFrom(directory.resolve("between"));
        assertRuns(restarted, 1L, 2L, 3L);
        assertThat(restarted.queue("payments").get(Key.of("", "later")).orElseThrow())
                .extracting(ScheduledTimer::dueAt, ScheduledTimer::priority)
                .containsExactly(later, -3);
        assertNothingIsStaged();
    }

    @Test
    void aJobFromAListenerToTheCommitIsAsSafe() {
        service.byDefault(() -> {
            beforeCommit(() -> schedule("late", 1));
            betweenTheCommits(() -> store.backup(directory.resolve("between")));
        });
        assertRuns(jobs, 1L);
        assertRuns(restartFrom(directory.resolve("between")), 1L);
    }

    @Test
    void aLaterCommitWinsThoughItReachesTheQueueFirst() {
        Runnable overtake = () -> CompletableFuture.runAsync(() -> service.byDefault(() -> {
                    schedule("a", 3);
                    schedule("b", 4);
                }))
                .join();
        service.byDefault(() -> {
            schedule("a", 1);
            jobs.cancel("payments", "b");
            schedule("c", 2);
            betweenTheCommits(overtake);
        });
        assertRuns(jobs, 2L, 3L, 4L);
        assertNothingIsStaged();
    }

    @Test
    void aJobThatItsQueueWouldRefuseIsRefusedBeforeTheCommit() {
        Job job = Job.of("a", PAST, new Payment(1, "visa"));
        service.byDefault(() -> {
            for (int priority : new int[] {-101, 101}) {
                assertThatThrownBy(() -> jobs.schedule("payments", job.withPriority(priority)))
                        .hasMessageContaining("priority");
            }
            jobs.schedule("payments", job.withPriority(100));
            jobs.schedule("payments", job.forTenant("acme").withPriority(-100));
        });
        assertRuns(jobs, 1L, 1L);
        assertNothingIsStaged();
    }

    @Test
    void aSavepointInAListenerToTheCommitTakesItsJobBack() {
        service.byDefault(() -> {
            schedule("kept", 1);
            beforeCommit(() -> propagating(TransactionDefinition.PROPAGATION_NESTED, status -> {
                schedule("undone", 2);
                status.setRollbackOnly();
            }));
        });
        assertRuns(jobs, 1L);
        assertNothingIsStaged();
    }

    /** A {@code @TransactionalEventListener} with an {@code @Order} is such a synchronization. */
    @Test
    void aListenerAfterTheCommitHasTheLastWord() {
        service.byDefault(() -> {
            jobs.cancel("payments", "a");
            TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                @Override
                public int getOrder() {
                    return HIGHEST_PRECEDENCE;
                }

                @Override
                public void afterCompletion(int status) {
                    schedule("a", 1);
                }
            });
        });
        assertRuns(jobs, 1L);
    }

    @Test
    void aSqlTransactionInsideOneOfTheStoreNeverLeavesItsJobToThatOne() {
        service.inStore(() -> {
            assertThatThrownBy(() -> service.byDefault(() -> schedule("refused", 1)))
                    .hasMessageContaining("jobs.in(");
            service.byDefault(() -> jobs.in(bean(StoreTransactions.class).current())
                    .schedule("payments", "chosen", PAST, new Payment(2, "visa")));
            schedule("afterwards", 3);
        });
        service.readingStore(() -> {
            service.byDefault(() -> schedule("committed", 4));
            propagating(TransactionDefinition.PROPAGATION_REQUIRED, status -> {
                schedule("rolled back", 5);
                status.setRollbackOnly();
            });
        });
        assertRuns(jobs, 2L, 3L, 4L);
    }

    @Test
    void aStoreThatCannotTakeTheJobRollsTheDatabaseBack() {
        int[] outcome = {-1};
        assertThatThrownBy(() -> service.byDefault(() -> {
                    schedule("a", 1);
                    TransactionSynchronizationManager.registerSynchronization(new TransactionSynchronization() {
                        @Override
                        public void afterCompletion(int status) {
                            outcome[0] = status;
                        }
                    });
                    store.close();
                }))
                .isInstanceOf(IllegalStateException.class);
        assertThat(outcome).containsExactly(TransactionSynchronization.STATUS_ROLLED_BACK);
    }
}
