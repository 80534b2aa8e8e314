import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Drives the two services that check-spring has built in the working directory. The argument is the ledger's kills. */
public class Drive {
    static final HttpClient HTTP = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
    static final ExecutorService THREADS = Executors.newCachedThreadPool();
    static final String ENDPOINT = "/actuator/tidemark";
    static final String EXPOSED = "--management.endpoints.web.exposure.include=health,metrics,tidemark";

    public static void main(String[] args) throws Exception {
        Runtime.getRuntime()
                .addShutdownHook(new Thread(() -> ProcessHandle.current().children().forEach(ProcessHandle::destroyForcibly)));
        try {
            Future<?> ledger = THREADS.submit(() -> ledger(Integer.parseInt(args[0])));
            orders();
            ledger.get();
        } catch (Throwable failure) {
            for (Path log : List.of(Path.of("orders.log"), Path.of("ledger.log"))) {
                System.out.println(Files.exists(log) ? Files.readString(log) : "");
            }
            failure.printStackTrace();
            System.exit(1);
        }
        System.exit(0);
    }

    static void orders() throws Exception {
        Service service = new Service("orders");
        check(service.get("/actuator/health").get("status").asString().equals("UP"), "the service is healthy");
        check(service.send("GET", ENDPOINT, "").statusCode() == 404, "by default the endpoint is not there");
        long declined = service.ok("POST", "/orders", order("bo", "expired")).get("id").asLong();
        Set<Long> placed = placeOrders(service, "stopped", Process::destroy);

        Service exposed = new Service("orders", EXPOSED, "--tidemark.endpoint.backup-directory=backups");
        List<JsonNode> stopped = paidOrders(exposed, "stopped", placed);
        check(repeated(stopped) == 0, "no job that ran at SIGTERM counts another attempt");
        System.out.println("SIGTERM under load: " + stopped.size() + " orders, each paid at its first attempt.");

        exposed.ok("PUT", "/orders/" + declined + "/card/visa", "");
        String job = "{\"id\":\"order-" + declined + "\"}";
        JsonNode before = exposed.get(ENDPOINT);
        List<String> writes = List.of("/payments/redrive", "/payments/discard", "/payments/pause", "/payments/resume",
                "/digest/cancel", "/digest/run-now", "/backup");
        for (String write : writes) {
            int status = exposed.send("POST", ENDPOINT + write, write.startsWith("/digest") ? "{\"id\":\"cron\"}" : job).statusCode();
            check(status == 405, write + " is refused until writes are allowed, but got " + status);
        }
        check(exposed.get(ENDPOINT).equals(before) && !Files.exists(Path.of("backups")), "the refused writes change nothing");
        System.out.println("The endpoint is not there by default, and once exposed it refuses all " + writes.size() + " writes.");
        placed = placeOrders(exposed, "killed", Process::destroyForcibly);

        Service open = new Service("orders", EXPOSED, "--management.endpoint.tidemark.access=unrestricted");
        List<JsonNode> killed = paidOrders(open, "killed", placed);
        check(repeated(killed) > 0, "the kill cut a job off, and so a crash shows in the attempts");
        System.out.println("kill -9 under load: all " + killed.size() + " orders are paid, " + repeated(killed) + " at a later attempt.");

        check(open.get(ENDPOINT + "/payments/dead").get("jobs").size() == 1, "only the declined payment is dead");
        check(open.ok("POST", ENDPOINT + "/payments/redrive", job).get("changed").asInt() == 1, "it is redriven");
        await("the redriven payment", () -> open.get("/orders/" + declined).get("paidOnAttempt").asInt() > 0);
        open.ok("POST", ENDPOINT + "/digest/run-now", "{\"id\":\"cron\"}");
        await("the digest", () -> open.log().contains("orders so far"));
        JsonNode runs = open.get("/actuator/metrics/tidemark.jobs.runs?tag=queue:payments&tag=outcome:done");
        check(runs.at("/measurements/0/value").asDouble() > 0, "the payments are measured");
        System.out.println("A dead letter was redriven, and the cron job run, while the service was up.");
        open.end(Process::destroy);
    }

    static String order(String customer, String card) {
        return "{\"customer\":\"" + customer + "\",\"cents\":100,\"card\":\"" + card + "\"}";
    }

    static Set<Long> placeOrders(Service service, String customer, Ending ending) throws Exception {
        return underLoad(service, ending, () -> {
            HttpResponse<String> response = service.send("POST", "/orders", order(customer, "visa"));
            return response.statusCode() == 200 ? json(response).get("id").asLong() : null;
        });
    }

    /** Every order that was confirmed is there, and every order that is there gets paid. */
    static List<JsonNode> paidOrders(Service service, String customer, Set<Long> confirmed) throws Exception {
        await("the payments", () -> service.get(ENDPOINT + "/payments").get("scheduled").asLong() == 0);
        List<JsonNode> orders = new ArrayList<>();
        JsonNode page;
        int number = 0;
        do {
            page = service.get("/orders?customer=" + customer + "&page=" + number++);
            page.get("orders").forEach(orders::add);
        } while (!page.get("orders").isEmpty());
        Set<Long> ids = orders.stream().map(order -> order.get("id").asLong()).collect(Collectors.toSet());
        check(ids.size() == page.get("total").asLong() && ids.containsAll(confirmed), "no confirmed order is lost");
        check(orders.stream().allMatch(order -> order.get("paidOnAttempt").asInt() > 0), "no payment is lost");
        return orders;
    }

    static long repeated(List<JsonNode> orders) {
        return orders.stream().filter(order -> order.get("paidOnAttempt").asInt() > 1).count();
    }

    /** Odd entries roll back. H2 is told to write each commit at once, or a kill would lose commits of its own. */
    static Void ledger(int kills) throws Exception {
        String[] settings = {
            "--tidemark.directory=ledger/store", "--spring.datasource.url=jdbc:h2:./ledger/h2;WRITE_DELAY=0"
        };
        AtomicLong last = new AtomicLong();
        Set<Long> confirmed = new HashSet<>();
        for (int kill = 0; kill < kills; kill++) {
            Service service = new Service("ledger", settings);
            confirmed.addAll(underLoad(service, Process::destroyForcibly, () -> {
                long id = last.incrementAndGet();
                String ending = id % 2 == 0 ? "commit" : "rollback";
                return service.send("POST", "/entries/" + id + "/" + ending, "").statusCode() == 200 ? id : null;
            }));
        }
        Service halting = new Service("ledger", settings);
        THREADS.submit(() -> halting.send("POST", "/entries/0/halt", ""));
        halting.end(process -> {});
        confirmed.add(0L);

        Service service = new Service("ledger", settings);
        await("the ledger's jobs", () -> service.get("/report").get("waiting").asLong() == 0);
        JsonNode report = service.get("/report");
        Set<Long> entries = report.get("entries").valueStream().map(JsonNode::asLong).collect(Collectors.toSet());
        Set<Long> runs = report.get("runs").valueStream().map(JsonNode::asLong).collect(Collectors.toSet());
        check(entries.containsAll(confirmed), "H2 has every confirmed entry");
        check(runs.containsAll(entries), "the job of every committed entry has run");
        check(runs.stream().noneMatch(id -> id % 2 == 1), "no job of a rolled-back entry has run");
        System.out.println("H2, through " + kills + " kills and a halt between the commits: all " + entries.size()
                + " committed jobs ran, and none of " + (last.get() + 1) / 2 + " rolled back. "
                + (runs.size() - entries.size()) + " ran needlessly, whose commit a kill cut off.");
        service.end(Process::destroy);
        return null;
    }

    /** Repeats a request from eight threads, ends the service in their midst, and returns the ids that it confirmed. */
    static Set<Long> underLoad(Service service, Ending ending, Callable<Long> request) throws Exception {
        Set<Long> confirmed = ConcurrentHashMap.newKeySet();
        List<Future<?>> clients = new ArrayList<>();
        for (int i = 0; i < 8; i++) {
            clients.add(THREADS.submit(() -> {
                while (service.process.isAlive()) {
                    try {
                        Long id = request.call();
                        if (id != null) {
                            confirmed.add(id);
                        }
                    } catch (IOException hasEnded) {
                        break;
                    }
                }
                return null;
            }));
        }
        await("300 confirmed requests", () -> confirmed.size() >= 300);
        service.end(ending);
        for (Future<?> client : clients) {
            client.get();
        }
        return confirmed;
    }

    interface Ending {
        void signal(Process process);
    }

    static final class Service {
        final Process process;
        final Path log;
        final String base;

        Service(String name, String... settings) throws Exception {
            log = Path.of(name + ".log");
            List<String> command = new ArrayList<>(List.of(
                    ProcessHandle.current().info().command().orElseThrow(), "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC",
                    "-jar", name + "/target/" + name + "-1.jar", "--server.address=127.0.0.1", "--server.port=0"));
            command.addAll(List.of(settings));
            process = new ProcessBuilder(command).redirectErrorStream(true).redirectOutput(log.toFile()).start();
            await(name + " to be ready", () -> !process.isAlive() || log().contains("Running the jobs of"));
            Matcher port = Pattern.compile("started on port (\\d+)").matcher(log());
            check(process.isAlive() && port.find(), name + " starts");
            base = "http://127.0.0.1:" + port.group(1);
        }

        String log() throws IOException {
            return Files.readString(log);
        }

        HttpResponse<String> send(String method, String path, String body) throws Exception {
            HttpRequest request = HttpRequest.newBuilder(URI.create(base + path))
                    .header("Content-Type", "application/json")
                    .method(method, HttpRequest.BodyPublishers.ofString(body))
                    .timeout(Duration.ofMinutes(1))
                    .build();
            return HTTP.send(request, HttpResponse.BodyHandlers.ofString());
        }

        JsonNode ok(String method, String path, String body) throws Exception {
            HttpResponse<String> response = send(method, path, body);
            check(response.statusCode() == 200, method + " " + path + " succeeds, but got " + response.body());
            return json(response);
        }

        JsonNode get(String path) throws Exception {
            return ok("GET", path, "");
        }

        void end(Ending ending) throws InterruptedException {
            ending.signal(process);
            check(process.waitFor(1, TimeUnit.MINUTES), "the service ends");
        }
    }

    static JsonNode json(HttpResponse<String> response) {
        return JsonMapper.shared().readTree(response.body());
    }

    static void await(String what, Callable<Boolean> condition) throws Exception {
        long deadline = System.nanoTime() + TimeUnit.MINUTES.toNanos(2);
        while (!condition.call()) {
            check(System.nanoTime() < deadline, "the wait for " + what + " ends");
            Thread.sleep(20);
        }
    }

    static void check(boolean holds, String claim) {
        if (!holds) {
            throw new AssertionError("It is not true that " + claim);
        }
    }
}
