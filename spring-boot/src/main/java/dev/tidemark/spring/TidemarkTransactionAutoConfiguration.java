package dev.tidemark.spring;

import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Fallback;
import org.springframework.transaction.PlatformTransactionManager;
import org.springframework.transaction.TransactionManager;
import org.springframework.transaction.annotation.AbstractTransactionManagementConfiguration;
import org.springframework.transaction.annotation.EnableTransactionManagement;
import org.springframework.transaction.support.TransactionOperations;
import org.springframework.transaction.support.TransactionTemplate;

/**
 * The store's transaction manager, which {@code @Transactional("tidemark")} names. It is the default only where there is
 * no other, so this comes after Boot has set up those of databases.
 */
@AutoConfiguration(
        after = TidemarkAutoConfiguration.class,
        afterName = "org.springframework.boot.transaction.autoconfigure.TransactionAutoConfiguration")
@ConditionalOnBean(StoreTransactions.class)
public final class TidemarkTransactionAutoConfiguration {
    private static final String QUALIFIER = "tidemark";

    TidemarkTransactionAutoConfiguration() {}

    /** Nothing that asks for a manager by type gets this one, or counts it. */
    @Bean(defaultCandidate = false)
    @Qualifier(QUALIFIER)
    @ConditionalOnBean(TransactionManager.class)
    PlatformTransactionManager tidemarkNamedTransactionManager(StoreTransactions transactions) {
        return new StoreTransactionManager(transactions);
    }

    @Bean
    @Fallback
    @Qualifier(QUALIFIER)
    @ConditionalOnMissingBean(TransactionManager.class)
    PlatformTransactionManager tidemarkTransactionManager(StoreTransactions transactions) {
        return new StoreTransactionManager(transactions);
    }

    @Bean
    @ConditionalOnBean(name = "tidemarkTransactionManager")
    @ConditionalOnMissingBean(TransactionOperations.class)
    TransactionTemplate tidemarkTransactionTemplate(@Qualifier(QUALIFIER) PlatformTransactionManager manager) {
        return new TransactionTemplate(manager);
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnMissingBean(AbstractTransactionManagementConfiguration.class)
    @EnableTransactionManagement
    static class Annotations {}
}
