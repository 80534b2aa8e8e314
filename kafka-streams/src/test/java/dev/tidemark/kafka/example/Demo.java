package dev.tidemark.kafka.example;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.kafka.cluster.Cluster;
import dev.tidemark.kafka.cluster.Instance;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;

/** Starts a broker and two instances of {@link SessionExpiry}, kills one, and shows the other firing its timers. */
final class Demo {
    private static final List<String> USERS =
            IntStream.rangeClosed(1, 6).mapToObj(i -> "user" + i).toList();

    private final List<ConsumerRecord<String, String>> output = new ArrayList<>();

    public static void main(String[] args) throws IOException {
        Cluster.inScratch(new Demo()::run);
    }

    private void run(Path dir) throws Exception {
        System.out.println("Starting a broker on loopback, and instances A and B.");
        try (Cluster cluster = new Cluster(dir, 2, Map.of("enable.transactional.statestores", "true"), this::show)) {
            Instance a = cluster.start("A", SessionExpiry.class);
            Instance b = cluster.start("B", SessionExpiry.class);
            cluster.await("both have a task and a standby", () -> a.runs(1, 1) && b.runs(1, 1));
            System.out.printf(
                    "Each has one partition, and a standby of the other. Sessions expire after %d idle seconds.%n",
                    SessionExpiry.IDLE.toSeconds());

            USERS.forEach(user -> cluster.send(new ProducerRecord<>(Cluster.INPUT, user, "/home")));
            cluster.send(new ProducerRecord<>(Cluster.INPUT, USERS.get(1), "/cart"));
            cluster.send(new ProducerRecord<>(Cluster.INPUT, USERS.get(0), SessionExpiry.LOGOUT));
            cluster.await("the visits are committed", () -> output.size() >= USERS.size() + 2);
            List<String> idle = USERS.subList(1, USERS.size());
            List<String> orphans =
                    usersOf("A: ").stream().filter(idle::contains).distinct().toList();

            a.kill();
            System.out.printf("kill -9 %d: A is gone, with the timers of %s.%n", a.pid(), String.join(", ", orphans));
            cluster.await(
                    "the sessions expire", () -> usersOf(SessionExpiry.EXPIRED).containsAll(idle));
            cluster.drain();

            assertThat(usersOf(SessionExpiry.EXPIRED)).containsExactlyInAnyOrderElementsOf(idle);
            long inherited = orphans.stream()
                    .filter(user ->
                            !usersOf("B: " + user + " " + SessionExpiry.EXPIRED).isEmpty())
                    .count();
            System.out.printf("Every idle session expired once. B fired %d timers that A had set.%n", inherited);
        }
    }

    private void show(ConsumerRecord<String, String> record) {
        output.add(record);
        System.out.println("  " + record.value());
    }

    /** The user of each line of output that has this text. */
    private List<String> usersOf(String text) {
        return output.stream()
                .filter(record -> record.value().contains(text))
                .map(ConsumerRecord::key)
                .toList();
    }
}
