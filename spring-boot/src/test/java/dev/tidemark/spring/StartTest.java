package dev.tidemark.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import dev.tidemark.Store;
import dev.tidemark.fixtures.NullArguments;
import dev.tidemark.work.ScheduledTimer;
import java.lang.reflect.Proxy;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.beans.factory.InitializingBean;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.test.context.FilteredClassLoader;
import org.springframework.context.annotation.Bean;
import org.springframework.core.io.DefaultResourceLoader;
import org.springframework.scheduling.annotation.Async;
import org.springframework.transaction.annotation.Transactional;

/** What an application gets, what it can replace, and the mistakes that fail its start. */
class StartTest extends WithApplication {
    static class TwoPayloads {
        @JobHandler("q")
        void run(Payment one, String two, ScheduledTimer timer) {}
    }

    static class ReturnsText {
        @JobHandler("q")
        String run() {
            return "done";
        }
    }

    static class Asynchronous {
        @Async
        @JobHandler("q")
        void run() {}
    }

    static class Inherited {
        @JobHandler("q")
        void run() {}
    }

    @Async
    static class AsynchronousHeir extends Inherited {}

    static class CronWithPayload {
        @JobHandler(value = "q", cron = "@daily")
        void run(Payment payment) {}
    }

    @Transactional
    static class HiddenFromItsProxy {
        @JobHandler("q")
        @SuppressWarnings("UnusedMethod")
        private void run() {}

        public void other() {}
    }

    @Transactional
    static class FinalInAProxy {
        @JobHandler("q")
        final void run() {}

        public void other() {}
    }

    static class SecondForPayments {
        @JobHandler("payments")
        void run() {}
    }

    static class Configurable {
        @JobHandler(value = "${name:q}", cron = "${cron:}", zone = "${zone:}")
        void run() {}
    }

    static Stream<Arguments> badHandlers() {
        return Stream.of(
                arguments(TwoPayloads.class, "a=b", "one payload"),
                arguments(ReturnsText.class, "a=b", "void or Outcome"),
                arguments(Asynchronous.class, "a=b", "@Async"),
                arguments(CronWithPayload.class, "a=b", "no payload"),
                arguments(HiddenFromItsProxy.class, "a=b", "visibility"),
                arguments(FinalInAProxy.class, "a=b", "final"),
                arguments(SecondForPayments.class, "a=b", "Payments.pay"),
                arguments(Configurable.class, "name=a/b", "'a/b'"),
                arguments(Configurable.class, "cron=0 9 * * *", "6 fields"),
                arguments(Configurable.class, "cron=0 0 0 30 2 *", "never comes"),
                arguments(Configurable.class, "zone=UTC", "no cron"));
    }

    @ParameterizedTest
    @MethodSource("badHandlers")
    void aBadHandlerFailsTheStartByName(Class<?> bean, String property, String why) {
        assertThatThrownBy(() -> start(IN_MEMORY, Payments.class, bean, property))
                .hasMessageContaining(bean.getSimpleName() + ".run")
                .hasMessageContaining(why);
    }

    @Test
    void aHandlerThatAnAsynchronousBeanInheritsFailsTheStart() {
        assertThatThrownBy(() -> start(IN_MEMORY, AsynchronousHeir.class))
                .hasMessageContainingAll("Inherited.run", "@Async");
    }

    @Test
    void aBadZoneFailsTheStartByName() {
        assertThatThrownBy(() -> start(IN_MEMORY, Configurable.class, "cron=@daily", "zone=Europe/Olso"))
                .hasMessageContainingAll("Configurable.run", "Europe/Olso");
    }

    @ParameterizedTest
    @CsvSource({
        "tidemark.directory,' '",
        "tidemark.write-buffer,0",
        "tidemark.page-budget,3GB",
        "tidemark.durability,sometimes",
        "tidemark.jobs.payments.concurrency,0",
        "tidemark.jobs.payments.concurency,4",
        "tidemark.jobs.payments.timeout,-1s",
        "tidemark.jobs.payments.retry.delay,2h",
        "tidemark.jobs.payments.retry.max-delay,-1s",
        "tidemark.jobs.payments.retry.max-attempts,0",
        "tidemark.jobs.payments.retry.abort-on,java.lang.String",
        "tidemark.jobs.payments.retry.abort-on,no.Such",
        "tidemark.jobs.payments.max-running-per-tenant,0",
        "tidemark.jobs.payments.rate-limit-per-tenant,0",
        "tidemark.jobs.payments.rate-limit-period,0s",
    })
    void aBadSettingFailsTheStartByName(String property, String value) {
        assertThatThrownBy(() -> start(Payments.class, onDisk(), property + "=" + value))
                .hasStackTraceContaining(property);
    }

    @ParameterizedTest
    @CsvSource({"delay=2h,tidemark.jobs.payments.retry.max-delay", "abort-on=java.lang.String,not an exception"})
    void aBadRetrySaysWhy(String setting, String why) {
        assertThatThrownBy(() -> start(IN_MEMORY, Payments.class, "tidemark.jobs.payments.retry." + setting))
                .hasStackTraceContaining(why);
    }

    @Test
    void settingsForAQueueWithNoHandlerFailTheStart() {
        assertThatThrownBy(() -> start(IN_MEMORY, Payments.class, "tidemark.jobs.payment.concurrency=2"))
                .hasMessageContainingAll("tidemark.jobs.payment", "[payments]");
    }

    @Test
    void aDirectoryThatIsMissingFromTheSettingsOrInUseSaysWhatToSet() {
        assertThatThrownBy(this::start).hasMessageContainingAll("tidemark.directory", "tidemark.in-memory");
        start(onDisk());
        assertThatThrownBy(() -> start(onDisk())).hasMessageContainingAll("already open", "tidemark.in-memory");
    }

    static class OwnBeans {
        static final Instant NOON = Instant.parse("2030-01-01T12:00:00Z");

        @Bean
        Store ownStore() {
            return Store.inMemory();
        }

        @Bean
        Clock ownClock() {
            return Clock.fixed(NOON, ZoneOffset.UTC);
        }
    }

    static class OwnJobs {
        @Bean
        Jobs ownJobs() {
            return (Jobs) Proxy.newProxyInstance(
                    Jobs.class.getClassLoader(), new Class<?>[] {Jobs.class}, (proxy, method, args) -> 0);
        }
    }

    @Test
    void theApplicationsOwnBeansTakeThePlaceOfOurs() {
        Jobs jobs = start(OwnBeans.class, Payments.class, "tidemark.auto-start=false");
        jobs.schedule("payments", "due", OwnBeans.NOON, new Payment(1, "visa"));
        jobs.schedule("payments", "later", OwnBeans.NOON.plusNanos(1), new Payment(2, "visa"));
        assertThat(jobs.runDue()).isEqualTo(1);
        assertThat(context.getBeanNamesForType(Store.class)).containsExactly("ownStore");
        assertThat(context.getBeanNamesForType(Clock.class)).containsExactly("ownClock");

        start(IN_MEMORY, OwnJobs.class);
        assertThat(context.getBeanNamesForType(Jobs.class)).containsExactly("ownJobs");
    }

    record Seeder(Jobs jobs) implements InitializingBean {
        @Override
        public void afterPropertiesSet() {
            jobs.schedule("payments", "seed", PAST, new Payment(1, "visa"));
        }
    }

    @Test
    void aBeanCanScheduleWhileItIsMadeAndLazyBeansAreFound() {
        assertThat(start(IN_MEMORY, Seeder.class, Payments.class).runDue()).isEqualTo(1);

        Jobs lazy =
                start(IN_MEMORY, Payments.class, "spring.main.lazy-initialization=true", "tidemark.auto-start=true");
        lazy.schedule("payments", "lazy", PAST, new Payment(2, "visa"));
        eventually(() -> calls.all.size() == 2);
    }

    @Test
    void itStartsWithoutActuator() {
        ClassLoader without = new FilteredClassLoader(
                "org.springframework.boot.actuate", "org.springframework.boot.health", "io.micrometer.core");
        run(application(IN_MEMORY, Starter.class, WithActuator.class)
                .resourceLoader(new DefaultResourceLoader(without)));
        assertThat(context.getBeanDefinitionNames()).doesNotContain("tidemarkHealthIndicator", "tidemarkMetrics");
    }

    @ImportAutoConfiguration(TidemarkActuatorAutoConfiguration.class)
    static class WithActuator {}

    @Test
    void aNullIsRefusedByName() {
        Jobs jobs = start(IN_MEMORY, Payments.class);
        NullArguments nulls = new NullArguments(
                "payments", PAST, Duration.ZERO, jobs, Job.of("id", PAST, null), new TestClock(), ZoneOffset.UTC);
        Stream.of(Jobs.class, Job.class, TestClock.class, StoreTransactions.class)
                .forEach(nulls::sweep);
        assertThat(nulls.faults()).isEmpty();
        assertThat(nulls.calls()).isGreaterThan(15);
    }
}
