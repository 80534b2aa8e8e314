package dev.tidemark.spring;

import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.spring.WithApplication.Payment;
import dev.tidemark.spring.WithApplication.Starter;
import dev.tidemark.work.ScheduledTimer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.concurrent.CountDownLatch;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.devtools.restart.Restarter;
import org.springframework.context.ConfigurableApplicationContext;

/** A real DevTools restart in the middle of a job. It needs a JVM of its own, since DevTools is off under JUnit. */
class DevToolsTest {
    /** DevTools calls {@code main} again for each restart, in a new class loader. */
    public static final class Service {
        private static final String HAS_STARTED = "service.has-started";
        private static final CountDownLatch RUNNING = new CountDownLatch(1);

        @JobHandler("payments")
        void pay(Payment payment, ScheduledTimer job) throws InterruptedException {
            System.out.println("> order " + payment.order() + ", attempt " + job.attempt());
            RUNNING.countDown();
            new CountDownLatch(1).await();
        }

        public static void main(String[] arguments) throws InterruptedException {
            ConfigurableApplicationContext context =
                    SpringApplication.run(new Class<?>[] {Starter.class, Service.class}, arguments);
            System.out.println("> " + Service.class.getClassLoader().getClass().getSimpleName());
            boolean isFirst = System.setProperty(HAS_STARTED, "true") == null;
            if (isFirst) {
                context.getBean(Jobs.class).schedule("payments", "a", Instant.EPOCH, new Payment(7, "visa"));
            }
            RUNNING.await();
            // On another thread, since a restart first waits for this method to return.
            new Thread(isFirst ? Restarter.getInstance()::restart : () -> System.exit(0)).start();
        }
    }

    @Test
    void aRestartReopensTheStoreAndRunsTheInterruptedJobWithTheNewClasses(@TempDir Path directory) throws Exception {
        Path output = directory.resolve("output");
        Process service = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-XX:+UseSerialGC",
                        "-cp",
                        System.getProperty("java.class.path"),
                        Service.class.getName(),
                        "--tidemark.directory=" + directory.resolve("store"),
                        // So the job runs again only if the restart counts as no failure.
                        "--tidemark.jobs.payments.retry.max-attempts=1",
                        "--spring.main.web-application-type=none",
                        "--spring.lifecycle.timeout-per-shutdown-phase=200ms")
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            assertThat(service.waitFor(2, MINUTES)).as(Files.readString(output)).isTrue();
        } finally {
            service.destroyForcibly().waitFor();
        }
        assertThat(Files.readAllLines(output))
                .as(Files.readString(output))
                .filteredOn(line -> line.startsWith("> "))
                .containsExactlyInAnyOrder(
                        "> RestartClassLoader", "> order 7, attempt 1", "> RestartClassLoader", "> order 7, attempt 2");
    }
}
