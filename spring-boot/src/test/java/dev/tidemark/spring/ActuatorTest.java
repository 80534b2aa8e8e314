package dev.tidemark.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.Key;
import dev.tidemark.OpenTransaction;
import dev.tidemark.OutcomeUnknownException;
import dev.tidemark.Store;
import dev.tidemark.work.TimerQueue;
import dev.tidemark.work.TimerReader;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.boot.health.contributor.Status;
import org.springframework.boot.jdbc.autoconfigure.DataSourceAutoConfiguration;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Health, metrics, and the endpoint over HTTP on loopback. {@code .ci/check-spring} has Actuator's default access. */
class ActuatorTest extends WithApplication {
    @EnableAutoConfiguration(exclude = DataSourceAutoConfiguration.class)
    static class WebService {
        @JobHandler("declined")
        void decline(Payment payment) throws IOException {
            throw new IOException("declined");
        }
    }

    @ImportAutoConfiguration(TidemarkActuatorAutoConfiguration.class)
    static class WithHealth {}

    private final HttpClient http = HttpClient.newHttpClient();
    private Jobs jobs;

    private Health health() {
        return context.getBean("tidemarkHealthIndicator", HealthIndicator.class).health();
    }

    @Test
    void healthWritesNothingWaitsForNoWriterAndIsDownForAStoppedWorker() {
        start(onDisk(), Payments.class, WithHealth.class);
        Store store = bean(Store.class);
        try (OpenTransaction writer = store.begin()) {
            long written = store.stats().logBytesWritten();
            assertThat(CompletableFuture.supplyAsync(this::health).join().getStatus())
                    .isEqualTo(Status.UP);
            assertThat(store.stats().logBytesWritten()).isEqualTo(written);
            writer.commit();
        }

        TimerQueue.takeOver(store, "payments");
        eventually(() -> health().getStatus().equals(Status.DOWN));
        assertThat(health().getDetails().toString()).contains("payments=stopped", "FencedException");
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void healthIsDownForAFailedStore() throws IOException {
        start(onDisk(), WithHealth.class);
        Files.move(directory.resolve("store"), directory.resolve("elsewhere"));
        assertThatThrownBy(bean(Store.class)::sync).isInstanceOf(OutcomeUnknownException.class);
        assertThat(health().getStatus()).isEqualTo(Status.DOWN);
    }

    /** One test, since a web server takes seconds to start. */
    @Test
    void anOperatorCanSeeAndMendTheQueues() throws Exception {
        jobs = run(application(
                        IN_MEMORY,
                        WebService.class,
                        Payments.class,
                        "server.address=127.0.0.1",
                        "server.port=0",
                        "management.endpoints.web.exposure.include=tidemark",
                        "management.endpoint.tidemark.access=unrestricted",
                        "tidemark.endpoint.backup-directory=" + directory,
                        "tidemark.jobs.declined.retry.max-attempts=1")
                .web(WebApplicationType.SERVLET));
        Instant later = Instant.now().plus(Duration.ofDays(1));
        for (int i = 0; i < 5; i++) {
            Payment payment = new Payment(i, "secret");
            jobs.schedule("declined", Job.of("d" + i, PAST, payment).forTenant(i < 2 ? "acme" : ""));
            jobs.schedule("payments", "p" + i, later.minusSeconds(i), payment);
        }
        jobs.runDue();

        listsPageByPage();
        refusesBadRequests();
        changesJobs();
        measures();
        try (Store backup =
                Store.open(Path.of(post("/backup", "{}").get("directory").asString()))) {
            assertThat(TimerReader.of(backup, "payments").size())
                    .isEqualTo(jobs.queue("payments").size());
        }
    }

    private void listsPageByPage() throws Exception {
        assertThat(allPages("?limit=1", "name")).containsExactly("declined", "payments");
        assertThat(allPages("/payments/timers?limit=2", "id")).containsExactly("p4", "p3", "p2", "p1", "p0");
        assertThat(allPages("/payments/timers?limit=2&id=p3", "id")).containsExactly("p3");
        assertThat(allPages("/declined/dead?limit=1&tenant=acme", "id")).containsExactly("d0", "d1");
        assertThat(send("/declined/dead", null).body())
                .contains("IOException: declined")
                .doesNotContain("secret");
        assertThat(get("/declined").get("dead").asLong()).isEqualTo(5);
    }

    private void refusesBadRequests() throws Exception {
        long commits = bean(Store.class).stats().commits();
        for (String path : List.of("/missing", "/missing/dead", "/payments/missing")) {
            assertThat(send(path, null).statusCode()).as(path).isEqualTo(400);
        }
        for (String path : List.of("/missing", "/missing/cancel", "/payments/missing")) {
            assertThat(send(path, "{}").statusCode()).as(path).isEqualTo(400);
        }
        for (String query : List.of("limit=0", "limit=1001", "limit=x", "token=x", "id=" + "x".repeat(2000))) {
            assertThat(send("/payments/timers?" + query, null).statusCode())
                    .as(query)
                    .isEqualTo(400);
        }
        for (String action : List.of("cancel", "redrive", "discard")) {
            assertThat(send("/declined/" + action, "{\"di\":\"d2\"}").statusCode())
                    .as(action)
                    .isEqualTo(400);
        }
        assertThat(send("/payments/pause", "{\"tenant\":\"acme\"}").body()).contains("whole queue");
        assertThat(bean(Store.class).stats().commits()).isEqualTo(commits);
    }

    private void changesJobs() throws Exception {
        assertChanges(1, "/payments/cancel", "{\"id\":\"p0\"}");
        assertChanges(0, "/payments/cancel", "{\"id\":\"p0\"}");
        assertChanges(1, "/payments/pause", "");
        assertChanges(1, "/payments/run-now", "{\"id\":\"p1\"}");
        assertThat(get("/payments").get("paused").asBoolean()).isTrue();
        assertThat(jobs.runDue()).isZero();
        assertChanges(1, "/payments/resume", "{}");
        assertThat(jobs.runDue()).isEqualTo(1);
        assertChanges(1, "/declined/discard", "{\"id\":\"d2\"}");
        assertChanges(2, "/declined/redrive", "{\"tenant\":\"acme\"}");
        assertThat(jobs.queue("declined").get(Key.of("acme", "d1"))).isPresent();
        assertChanges(2, "/declined/redrive", "{\"all\":true}");
    }

    private void measures() {
        MeterRegistry meters = bean(MeterRegistry.class);
        assertThat(meters.get("tidemark.jobs.backlog")
                        .tag("queue", "declined")
                        .gauge()
                        .value())
                .isEqualTo(4);
        assertThat(meters.get("tidemark.jobs.backlog")
                        .tag("queue", "payments")
                        .gauge()
                        .value())
                .isZero();
        Timer dead = meters.get("tidemark.jobs.runs")
                .tags("queue", "declined", "outcome", "dead")
                .timer();
        assertThat(dead.count()).isEqualTo(5);
        assertThat(dead.totalTime(TimeUnit.NANOSECONDS)).isPositive();
        bean(TestClock.class).advance(Duration.ofDays(2));
        assertThat(meters.get("tidemark.jobs.oldest")
                        .tag("queue", "payments")
                        .timeGauge()
                        .value(TimeUnit.DAYS))
                .isBetween(1.0, 1.1);
        assertThat(meters.get("tidemark.store.size").tag("part", "used").gauge().value())
                .isPositive();
        assertThat(meters.get("tidemark.store.syncs").functionCounter().count()).isPositive();
    }

    private void assertChanges(long count, String path, String body) throws Exception {
        assertThat(post(path, body).get("changed").asLong()).as(path).isEqualTo(count);
    }

    private List<String> allPages(String path, String field) throws Exception {
        List<String> values = new ArrayList<>();
        for (JsonNode page = get(path);
                ;
                page = get(path + "&token=" + page.get("next").asString())) {
            values.addAll(page.findValuesAsString(field));
            if (!page.hasNonNull("next")) {
                return values;
            }
        }
    }

    private JsonNode get(String path) throws Exception {
        return post(path, null);
    }

    private JsonNode post(String path, String body) throws Exception {
        HttpResponse<String> response = send(path, body);
        assertThat(response.statusCode()).as(path + ": " + response.body()).isEqualTo(200);
        return JsonMapper.shared().readTree(response.body());
    }

    /** A GET if there is no body. */
    private HttpResponse<String> send(String path, String body) throws Exception {
        String port = context.getEnvironment().getProperty("local.server.port");
        HttpRequest.Builder request =
                HttpRequest.newBuilder(URI.create("http://127.0.0.1:" + port + "/actuator/tidemark" + path));
        if (body != null) {
            request.header("Content-Type", "application/json").POST(HttpRequest.BodyPublishers.ofString(body));
        }
        return http.send(request.build(), HttpResponse.BodyHandlers.ofString());
    }
}
