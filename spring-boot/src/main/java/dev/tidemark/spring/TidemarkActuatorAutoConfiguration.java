package dev.tidemark.spring;

import dev.tidemark.Store;
import io.micrometer.core.instrument.binder.MeterBinder;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.health.autoconfigure.contributor.ConditionalOnEnabledHealthIndicator;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Health, metrics and the endpoint, each where the application has what it needs. */
@AutoConfiguration(after = TidemarkAutoConfiguration.class)
@ConditionalOnBean(JobQueues.class)
public final class TidemarkActuatorAutoConfiguration {
    TidemarkActuatorAutoConfiguration() {}

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(HealthIndicator.class)
    @ConditionalOnEnabledHealthIndicator("tidemark")
    static class Health {
        @Bean
        @ConditionalOnMissingBean(name = "tidemarkHealthIndicator")
        HealthIndicator tidemarkHealthIndicator(Store store, JobQueues queues) {
            return new StoreHealth(store, queues);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(MeterBinder.class)
    static class Metrics {
        @Bean
        @ConditionalOnMissingBean(name = "tidemarkMetrics")
        MeterBinder tidemarkMetrics(Store store, JobQueues queues) {
            return new StoreMetrics(store, queues);
        }
    }

    @Configuration(proxyBeanMethods = false)
    @ConditionalOnClass(ConditionalOnAvailableEndpoint.class)
    static class Endpoint {
        @Bean
        @ConditionalOnAvailableEndpoint
        TidemarkEndpoint tidemarkEndpoint(Store store, JobQueues queues, TidemarkProperties properties) {
            return new TidemarkEndpoint(store, queues, properties.endpoint());
        }
    }
}
