package dev.tidemark.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.fasterxml.jackson.annotation.JsonTypeInfo;
import dev.tidemark.Key;
import dev.tidemark.work.Outcome;
import dev.tidemark.work.ScheduledTimer;
import dev.tidemark.work.WorkerListener;
import java.io.IOException;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.context.annotation.Bean;
import org.springframework.transaction.annotation.Transactional;
import tools.jackson.databind.DefaultTyping;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.jsontype.BasicPolymorphicTypeValidator;

class HandlersTest extends WithApplication {
    private static final Payment PAYMENT = new Payment(7, "visa");

    @Test
    void aJobRunsWhenItIsDueUnlessItWasReplacedOrCancelled() {
        Jobs jobs = start(IN_MEMORY, Payments.class);
        Instant later = bean(Clock.class).instant().plus(Duration.ofDays(1));
        jobs.schedule("payments", "a", later, new Payment(1, "old"));
        jobs.schedule("payments", "a", later, PAYMENT);
        jobs.schedule("payments", Job.of("a", later, new Payment(2, "other")).forTenant("acme"));
        jobs.cancel("payments", "acme", "a");
        assertThat(jobs.runDue()).isZero();

        bean(TestClock.class).advance(Duration.ofDays(1));
        assertThat(jobs.runDue()).isEqualTo(1);
        assertThat(calls.all).containsExactly(PAYMENT);
    }

    @Test
    void aJobThatCouldNotRunIsRefusedAtOnce() {
        Jobs jobs = start(IN_MEMORY, Payments.class);
        assertThatIllegalArgumentException()
                .isThrownBy(() -> jobs.schedule("payment", "a", PAST, PAYMENT))
                .withMessageContaining("[payments]");
        assertThatIllegalArgumentException()
                .isThrownBy(() -> jobs.schedule("payments", "a", PAST, "text"))
                .withMessageContaining("not a java.lang.String");
        assertThatIllegalArgumentException().isThrownBy(() -> jobs.schedule("payments", "a", PAST, null));
        assertThatIllegalArgumentException()
                .isThrownBy(() -> jobs.schedule("payments", "a".repeat(513), PAST, PAYMENT))
                .withMessageContaining("512");
        assertThat(jobs.queue("payments").size()).isZero();
    }

    record Flaky(Calls calls, ObjectProvider<Jobs> jobs) {
        @JobHandler("flaky")
        Outcome run(ScheduledTimer timer, List<Payment> payments) throws IOException {
            calls.all.add(timer.attempt());
            if (timer.attempt() <= payments.get(0).order()) {
                throw new IOException("HTTP 503");
            }
            return Outcome.DONE.with(tx -> jobs.getObject().in(tx).schedule("payments", "next", PAST, payments.get(0)));
        }
    }

    @Test
    void aThrowIsRetriedAsTheSettingsSayAndAnOutcomeCanScheduleTheNextJob() {
        Jobs jobs = start(
                IN_MEMORY,
                Flaky.class,
                Payments.class,
                "tidemark.jobs.flaky.retry.fixed=true",
                "tidemark.jobs.flaky.retry.delay=1d",
                "tidemark.jobs.flaky.retry.max-attempts=2");
        jobs.schedule("flaky", "once", PAST, List.of(new Payment(1, "visa")));
        jobs.schedule("flaky", "always", PAST, List.of(new Payment(9, "visa")));
        assertThat(jobs.runDue()).isEqualTo(2);
        bean(TestClock.class).advance(Duration.ofHours(23));
        assertThat(jobs.runDue()).isZero();
        bean(TestClock.class).advance(Duration.ofHours(1));
        jobs.runDue();

        assertThat(calls.all).containsExactly(1, 1, 2, 2, new Payment(1, "visa"));
        assertThat(deadLetters("flaky"))
                .singleElement()
                .satisfies(dead -> assertThat(dead.lastError()).contains("java.io.IOException: HTTP 503"));
    }

    record Listener(Calls calls) implements WorkerListener {
        @Override
        public void ended(Ended attempt) {
            calls.all.add(attempt.identity().getText(1) + " " + attempt.result());
        }
    }

    @Test
    void theSettingsForTenantsAndFinalFailuresReachTheWorker() {
        Jobs jobs = start(
                IN_MEMORY,
                Flaky.class,
                Payments.class,
                Listener.class,
                "tidemark.jobs.flaky.retry.abort-on=java.io.IOException",
                "tidemark.jobs.payments.rate-limit-per-tenant=1",
                "tidemark.jobs.payments.rate-limit-period=1d");
        jobs.schedule("flaky", "final", PAST, List.of(PAYMENT));
        jobs.schedule("payments", Job.of("usual", PAST, PAYMENT).forTenant("acme"));
        jobs.schedule(
                "payments",
                Job.of("urgent", PAST.plusSeconds(1), PAYMENT).forTenant("acme").withPriority(1));
        jobs.schedule("payments", Job.of("other", PAST, PAYMENT).forTenant("zeta"));
        jobs.runDue();
        assertThat(calls.all)
                .filteredOn(String.class::isInstance)
                .containsExactlyInAnyOrder("final DEAD", "urgent DONE", "other DONE");
    }

    @Test
    void inStrictOrderAFailureHoldsBackOnlyItsTenant() {
        Jobs jobs = start(IN_MEMORY, Flaky.class, Listener.class, "tidemark.jobs.flaky.strict-order=true");
        jobs.schedule("flaky", Job.of("first", PAST, List.of(PAYMENT)).forTenant("acme"));
        jobs.schedule("flaky", Job.of("second", PAST, List.of(PAYMENT)).forTenant("acme"));
        jobs.schedule("flaky", Job.of("other", PAST, List.of(PAYMENT)).forTenant("zeta"));
        jobs.runDue();
        assertThat(calls.all)
                .filteredOn(String.class::isInstance)
                .containsExactlyInAnyOrder("first RETRIED", "other RETRIED");
    }

    static class Gadget {
        static final AtomicInteger MADE = new AtomicInteger();

        public Gadget() {
            MADE.incrementAndGet();
        }
    }

    record Parcel(@JsonTypeInfo(use = JsonTypeInfo.Id.CLASS) Object content) {}

    record Trusting(Calls calls) {
        @JobHandler("anything")
        void anything(Object payload) {
            calls.all.add(payload);
        }

        @JobHandler("parcels")
        void parcel(Parcel parcel) {
            calls.all.add(parcel);
        }
    }

    static class TrustingMapper {
        @Bean
        JsonMapper mapper() {
            var anyClass = BasicPolymorphicTypeValidator.builder()
                    .allowIfBaseType(Object.class)
                    .build();
            return JsonMapper.builder()
                    .polymorphicTypeValidator(anyClass)
                    .activateDefaultTyping(anyClass, DefaultTyping.JAVA_LANG_OBJECT)
                    .build();
        }
    }

    @Test
    void aPayloadThatDoesNotDecodeIsADeadLetterAndNeverChoosesItsClass() {
        Jobs jobs = start(IN_MEMORY, Payments.class, Trusting.class, TrustingMapper.class);
        String named = "[\"" + Gadget.class.getName() + "\",{}]";
        String parcel = "{\"content\":{\"@class\":\"" + Gadget.class.getName() + "\"}}";
        List<String> broken = List.of("", "{", "null", "{\"order\":\"seven\"}", "{\"order\":1} 2");
        broken.forEach(json -> jobs.queue("payments").schedule(Key.of("", json), PAST, json.getBytes(UTF_8)));
        jobs.queue("anything").schedule(Key.of("", "a"), PAST, named.getBytes(UTF_8));
        jobs.queue("parcels").schedule(Key.of("", "a"), PAST, parcel.getBytes(UTF_8));
        jobs.runDue();

        assertThat(deadLetters("payments"))
                .hasSameSizeAs(broken)
                .allSatisfy(dead -> assertThat(dead.lastError().orElseThrow()).contains("does not decode"));
        assertThat(deadLetters("parcels")).hasSize(1);
        assertThat(calls.all).singleElement().isInstanceOf(List.class);
        assertThat(Gadget.MADE).hasValue(0);

        bean(JsonMapper.class).readValue(named, Object.class);
        bean(JsonMapper.class).readValue(parcel, Parcel.class);
        assertThat(Gadget.MADE).as("as the application's own mapper would").hasValue(2);
    }

    static class Advised {
        private final Calls calls;
        private final StoreTransactions transactions;

        Advised(Calls calls, StoreTransactions transactions) {
            this.calls = calls;
            this.transactions = transactions;
        }

        @Transactional
        @JobHandler("class")
        void run() {
            calls.all.add(transactions.isActive());
        }
    }

    static class BehindAnInterface {
        @Bean
        Runnable hidden(Calls calls, StoreTransactions transactions) {
            return new Runnable() {
                @Override
                @Transactional
                @JobHandler("interface")
                public void run() {
                    calls.all.add(transactions.isActive());
                }
            };
        }
    }

    @Test
    void aHandlerIsCalledThroughItsProxy() {
        Jobs jobs = start(IN_MEMORY, Advised.class, BehindAnInterface.class);
        jobs.schedule("class", "a", PAST, null);
        jobs.schedule("interface", "a", PAST, null);
        jobs.runDue();
        assertThat(calls.all).containsExactly(true, true);
    }

    record Digest(Calls calls) {
        @JobHandler(value = "digest", cron = "${cron}", zone = "Europe/Oslo")
        void run(ScheduledTimer timer) {
            calls.all.add(timer.dueAt());
        }
    }

    static class FixedClock {
        @Bean
        Clock clock(@Value("${now}") String now) {
            return Clock.fixed(Instant.parse(now), ZoneOffset.UTC);
        }
    }

    private Instant nextDigestAfterRunning(String cron, String now) {
        Jobs jobs = start(
                onDisk(), Digest.class, FixedClock.class, "cron=" + cron, "now=" + now, "tidemark.auto-start=false");
        jobs.runDue();
        Instant next = jobs.queue("digest").nextDue().orElse(null);
        context.close();
        return next;
    }

    @Test
    void aCronKeepsItsZoneCatchesUpOnceAndFollowsAChangedSchedule() {
        assertThat(nextDigestAfterRunning("0 0 9 * * *", "2030-03-29T12:00:00Z"))
                .isEqualTo("2030-03-30T08:00:00Z");
        assertThat(calls.all).isEmpty();
        // Two runs were missed, and summer time began.
        assertThat(nextDigestAfterRunning("0 0 9 * * *", "2030-03-31T12:00:00Z"))
                .isEqualTo("2030-04-01T07:00:00Z");
        assertThat(calls.all).containsExactly(Instant.parse("2030-03-30T08:00:00Z"));

        assertThat(nextDigestAfterRunning("0 0 18 * * *", "2030-03-31T17:00:00Z"))
                .isEqualTo("2030-04-01T16:00:00Z");
        assertThat(nextDigestAfterRunning("-", "2030-05-01T12:00:00Z")).isNull();
        assertThat(calls.all).hasSize(1);
    }
}
