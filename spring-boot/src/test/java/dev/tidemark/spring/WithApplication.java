package dev.tidemark.spring;

import static org.awaitility.Awaitility.await;

import dev.tidemark.Range;
import dev.tidemark.work.ScheduledTimer;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.Banner;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.jackson.autoconfigure.JacksonAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;

/** Starts real applications, and closes them after each test. */
abstract class WithApplication {
    static final String IN_MEMORY = "tidemark.in-memory=true";
    static final Instant PAST = Instant.EPOCH;

    record Payment(long order, String card) {}

    /** A bean in which handlers note their calls. It outlasts a restart. */
    static final class Calls {
        final List<Object> all = new CopyOnWriteArrayList<>();
    }

    static class Payments {
        private final Calls calls;

        Payments(Calls calls) {
            this.calls = calls;
        }

        @JobHandler("payments")
        void pay(Payment payment) {
            calls.all.add(payment);
        }
    }

    /** Only what the starter needs, which starts far sooner than all that the tests' class path offers. */
    @ImportAutoConfiguration({
        JacksonAutoConfiguration.class,
        TidemarkAutoConfiguration.class,
        TidemarkTransactionAutoConfiguration.class
    })
    static class Starter {}

    @TempDir
    Path directory;

    final Calls calls = new Calls();
    ConfigurableApplicationContext context;

    private final List<ConfigurableApplicationContext> started = new ArrayList<>();

    @AfterEach
    void closeAll() {
        started.forEach(ConfigurableApplicationContext::close);
    }

    String onDisk() {
        return "tidemark.directory=" + directory.resolve("store");
    }

    /** Takes classes of beans, and properties as {@code name=value}. */
    Jobs start(Object... beansAndProperties) {
        return run(application(beansAndProperties).sources(Starter.class));
    }

    SpringApplicationBuilder application(Object... beansAndProperties) {
        SpringApplicationBuilder builder = new SpringApplicationBuilder()
                .web(WebApplicationType.NONE)
                .bannerMode(Banner.Mode.OFF)
                .registerShutdownHook(false)
                .initializers(each -> each.getBeanFactory().registerSingleton("calls", calls));
        for (Object each : beansAndProperties) {
            if (each instanceof Class<?> type) {
                builder.sources(type);
            } else {
                builder.properties((String) each);
            }
        }
        return builder;
    }

    Jobs run(SpringApplicationBuilder application) {
        context = application.run();
        started.add(context);
        return bean(Jobs.class);
    }

    <T> T bean(Class<T> type) {
        return context.getBean(type);
    }

    static void eventually(Callable<Boolean> condition) {
        await().pollInterval(Duration.ofMillis(5)).atMost(Duration.ofMinutes(1)).until(condition);
    }

    List<ScheduledTimer> deadLetters(String queue) {
        return bean(Jobs.class).queue(queue).deadLetters(Range.all(), 100).timers();
    }
}
