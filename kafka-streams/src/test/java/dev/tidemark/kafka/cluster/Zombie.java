package dev.tidemark.kafka.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.kafka.Timers;
import java.io.IOException;
import java.nio.file.Path;
import java.util.Map;
import java.util.Properties;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;

/**
 * Freezes an instance that has timers and has read no input, until another has fired them, and then lets it go on.
 * Kafka by itself would accept its next transaction, which has no input offsets to be fenced by.
 */
final class Zombie {
    private static final int TASKS = 2;

    private final long[] beats = new long[TASKS];

    public static void main(String[] args) throws IOException {
        Cluster.inScratch(new Zombie()::run);
    }

    private void run(Path dir) throws Exception {
        try (Cluster cluster =
                new Cluster(dir, TASKS, Map.of("enable.transactional.statestores", "true"), this::check)) {
            Instance reader = cluster.start("a", Pulse.class);
            for (int partition = 0; partition < TASKS; partition++) {
                cluster.send(new ProducerRecord<>(Cluster.INPUT, partition, Integer.toString(partition), "start"));
            }
            awaitBeats(cluster);
            Instance zombie = cluster.start("b", Pulse.class);
            cluster.await("both have a task", () -> reader.runs(1, 1) && zombie.runs(1, 1));
            awaitBeats(cluster);

            zombie.freezeDuring(() -> {
                cluster.await("the other has both tasks", () -> reader.runs(TASKS, 0));
                awaitBeats(cluster);
            });
            cluster.await("it has a task again", () -> reader.runs(1, 1) && zombie.runs(1, 1));
            awaitBeats(cluster);
            cluster.drain();
        }
        System.out.println("An instance that was frozen out of its group repeated no timer when it woke.");
    }

    /** Returns just after a commit, when a transaction is unlikely to be open. Its timeout would fence the zombie. */
    private void awaitBeats(Cluster cluster) {
        long[] before = beats.clone();
        cluster.await("both timers fire", () -> beats[0] > before[0] && beats[1] > before[1]);
    }

    private void check(ConsumerRecord<String, String> beat) {
        int timer = Integer.parseInt(beat.key());
        assertThat(Long.parseLong(beat.value()))
                .as("the beat of timer " + timer)
                .isEqualTo(beats[timer]++);
    }

    /** Each input record starts a timer that fires on every whole second, and counts. */
    public static final class Pulse implements Application {
        @Override
        public Topology topology(Properties config) {
            StreamsBuilder builder = new StreamsBuilder();
            builder.stream(Cluster.INPUT, Consumed.with(Serdes.String(), Serdes.String()))
                    .process(Beats::new, Application.addTimers(builder, "pulse"))
                    .to(Cluster.OUTPUT, Produced.with(Serdes.String(), Serdes.String()));
            return builder.build();
        }
    }

    private static final class Beats implements Processor<String, String, String, String> {
        private Timers<String, Long> timers;

        @Override
        public void init(ProcessorContext<String, String> context) {
            timers = Timers.open(
                    context, "pulse", PunctuationType.WALL_CLOCK_TIME, Serdes.String(), Serdes.Long(), timer -> {
                        long now = context.currentSystemTimeMs();
                        context.forward(
                                new Record<>(timer.key(), timer.payload().toString(), now));
                        timers.schedule(timer.key(), now - now % 1_000 + 1_000, timer.payload() + 1);
                    });
        }

        @Override
        public void process(Record<String, String> record) {
            timers.schedule(record.key(), 0, 0L);
        }
    }
}
