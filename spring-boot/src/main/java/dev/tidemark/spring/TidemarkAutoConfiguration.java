package dev.tidemark.spring;

import dev.tidemark.Store;
import dev.tidemark.StoreLockedException;
import java.nio.file.Path;
import java.time.Clock;
import java.time.ZoneId;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.autoconfigure.context.LifecycleProperties;
import org.springframework.boot.context.properties.EnableConfigurationProperties;
import org.springframework.boot.context.properties.source.InvalidConfigurationPropertyValueException;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Fallback;
import org.springframework.core.env.Environment;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.jsontype.BasicPolymorphicTypeValidator;

/** The store, its jobs and a clock. The application's own {@code Store}, {@code Jobs} or {@code Clock} takes their place. */
@AutoConfiguration
@EnableConfigurationProperties({TidemarkProperties.class, LifecycleProperties.class})
public final class TidemarkAutoConfiguration {
    TidemarkAutoConfiguration() {}

    @Bean
    @ConditionalOnMissingBean
    Store tidemarkStore(TidemarkProperties properties) {
        if (properties.inMemory()) {
            return Store.inMemory();
        }
        String directory = properties.directory();
        if (directory == null || directory.isBlank()) {
            throw new InvalidConfigurationPropertyValueException(
                    "tidemark.directory",
                    directory,
                    "Name the store's directory, or set tidemark.in-memory=true in a test");
        }
        try {
            return Store.open(Path.of(directory), properties.options());
        } catch (StoreLockedException locked) {
            throw new InvalidConfigurationPropertyValueException(
                    "tidemark.directory",
                    directory,
                    locked.getMessage()
                            + ". Set tidemark.lock-wait to wait for it, or tidemark.in-memory=true in a test");
        }
    }

    @Bean
    @Fallback
    @ConditionalOnMissingBean(Clock.class)
    @ConditionalOnBooleanProperty("tidemark.in-memory")
    TestClock tidemarkTestClock() {
        return new TestClock();
    }

    @Bean
    @Fallback
    @ConditionalOnMissingBean
    @ConditionalOnBooleanProperty(name = "tidemark.in-memory", havingValue = false, matchIfMissing = true)
    Clock tidemarkClock() {
        return Clock.system(ZoneId.systemDefault());
    }

    @Bean
    StoreTransactions tidemarkTransactions(Store store) {
        return new StoreTransactions(store);
    }

    @Bean
    JobQueues tidemarkQueues(
            Store store,
            TidemarkProperties properties,
            ObjectProvider<Clock> clock,
            ObjectProvider<JsonMapper> json,
            ConfigurableListableBeanFactory beans,
            Environment environment) {
        // The application's modules and names apply, but no class that a payload names is loaded, whatever it allows.
        JsonMapper payloads = json.getIfUnique(JsonMapper::new)
                .rebuild()
                .deactivateDefaultTyping()
                .polymorphicTypeValidator(
                        BasicPolymorphicTypeValidator.builder().build())
                .build();
        return new JobQueues(store, properties, clock.getIfUnique(Clock::systemUTC), payloads, beans, environment);
    }

    @Bean
    JobCommitter tidemarkCommitter(
            Store store, StoreTransactions transactions, JobQueues queues, ConfigurableListableBeanFactory beans) {
        return new JobCommitter(store, transactions, queues, beans);
    }

    @Bean
    @ConditionalOnMissingBean
    Jobs tidemarkJobs(JobQueues queues, JobCommitter committer) {
        return new StoreJobs(queues, committer::commit);
    }

    @Bean
    JobWorkers tidemarkWorkers(
            JobQueues queues,
            ApplicationContext context,
            TidemarkProperties properties,
            LifecycleProperties lifecycle) {
        return new JobWorkers(queues, context, properties.startsWorkers(), lifecycle.getTimeoutPerShutdownPhase());
    }
}
