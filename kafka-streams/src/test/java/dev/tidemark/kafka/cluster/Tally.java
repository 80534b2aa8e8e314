package dev.tidemark.kafka.cluster;

import static org.apache.kafka.streams.processor.PunctuationType.STREAM_TIME;
import static org.apache.kafka.streams.processor.PunctuationType.WALL_CLOCK_TIME;

import dev.tidemark.kafka.Timers;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Properties;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.KeyValue;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.TopologyConfig;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.KGroupedStream;
import org.apache.kafka.streams.kstream.KStream;
import org.apache.kafka.streams.kstream.KTable;
import org.apache.kafka.streams.kstream.KeyValueMapper;
import org.apache.kafka.streams.kstream.Materialized;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.kstream.SessionWindows;
import org.apache.kafka.streams.kstream.TimeWindows;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.Record;

/** Counts each user's events in all, by window and by session, and keeps timers on both clocks. */
public final class Tally implements Application {
    static final String TOTALS = "totals";
    static final String WINDOWS = "windows";
    static final String SESSIONS = "sessions";
    static final String STREAM_TIMERS = "streamtimers";
    static final String WALL_TIMERS = "walltimers";
    static final List<String> STORES = List.of(TOTALS, WINDOWS, SESSIONS, STREAM_TIMERS, WALL_TIMERS);

    static final Duration WINDOW = Duration.ofSeconds(60);
    static final Duration SESSION_GAP = Duration.ofSeconds(15);

    /** The key of a record that carries commands and is not counted. */
    static final String NOBODY = "-";

    static final String PROCESSED = "processed";

    @Override
    public Topology topology(Properties config) {
        StreamsBuilder builder = new StreamsBuilder(new TopologyConfig(new StreamsConfig(config)));
        KStream<String, String> input = builder.stream(Cluster.INPUT, Consumed.with(Serdes.String(), Serdes.String()));
        KGroupedStream<String, String> events =
                input.filter((user, commands) -> !user.equals(NOBODY)).groupByKey();
        publish(events.count(Materialized.as(TOTALS)), (user, count) -> nameOf(TOTALS, user));
        publish(
                events.windowedBy(TimeWindows.ofSizeWithNoGrace(WINDOW)).count(Materialized.as(WINDOWS)),
                (key, count) -> nameOf(WINDOWS, key.key(), key.window().start()));
        publish(
                events.windowedBy(SessionWindows.ofInactivityGapWithNoGrace(SESSION_GAP))
                        .count(Materialized.as(SESSIONS)),
                (key, count) -> nameOf(
                        SESSIONS, key.key(), key.window().start(), key.window().end()));

        input.process(Commands::new, Application.addTimers(builder, STREAM_TIMERS, WALL_TIMERS))
                .to(Cluster.OUTPUT, output());
        return builder.build();
    }

    static String nameOf(String store, String key, long... times) {
        return store + " " + key + " " + Arrays.toString(times);
    }

    private static <K> void publish(KTable<K, Long> counts, KeyValueMapper<K, Long, String> name) {
        counts.toStream()
                .map((key, count) -> KeyValue.pair(name.apply(key, count), count == null ? null : count.toString()))
                .to(Cluster.OUTPUT, output());
    }

    private static Produced<String, String> output() {
        return Produced.with(Serdes.String(), Serdes.String());
    }

    /** Obeys a record's lines: {@code at KEY TIME PAYLOAD}, {@code in KEY DELAY PAYLOAD} or {@code cancel KEY}. */
    private static final class Commands implements Processor<String, String, String, String> {
        private ProcessorContext<String, String> context;
        private Timers<String, String> onStreamTime;
        private Timers<String, String> onWallClock;

        @Override
        public void init(ProcessorContext<String, String> context) {
            this.context = context;
            onStreamTime = open(STREAM_TIMERS, STREAM_TIME);
            onWallClock = open(WALL_TIMERS, WALL_CLOCK_TIME);
        }

        private Timers<String, String> open(String name, PunctuationType clock) {
            return Timers.open(
                    context,
                    name,
                    clock,
                    Serdes.String(),
                    Serdes.String(),
                    timer ->
                            context.forward(new Record<>(nameOf(name, timer.key()), timer.payload(), timer.dueAtMs())));
        }

        @Override
        public void process(Record<String, String> record) {
            record.value().lines().map(line -> line.split(" ", -1)).forEach(words -> {
                switch (words[0]) {
                    case "at" -> onStreamTime.schedule(words[1], Long.parseLong(words[2]), words[3]);
                    case "in" ->
                        onWallClock.schedule(
                                words[1], context.currentSystemTimeMs() + Long.parseLong(words[2]), words[3]);
                    case "cancel" -> onStreamTime.cancel(words[1]);
                    default -> throw new IllegalArgumentException(record.value());
                }
            });
            InstanceMain.add(PROCESSED, 1);
        }
    }
}
