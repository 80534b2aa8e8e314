package dev.tidemark.kafka.example;

import dev.tidemark.kafka.Timers;
import dev.tidemark.kafka.cluster.Application;
import dev.tidemark.kafka.cluster.Cluster;
import java.time.Duration;
import java.util.Properties;
import java.util.Set;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.Topology;
import org.apache.kafka.streams.kstream.Consumed;
import org.apache.kafka.streams.kstream.Produced;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.Processor;
import org.apache.kafka.streams.processor.api.ProcessorContext;
import org.apache.kafka.streams.processor.api.ProcessorSupplier;
import org.apache.kafka.streams.processor.api.Record;
import org.apache.kafka.streams.state.StoreBuilder;

/** A service that reads the pages that users visit, and ends the session of a user who has been idle for a while. */
public final class SessionExpiry implements Application, ProcessorSupplier<String, String, String, String> {
    static final Duration IDLE = Duration.ofSeconds(8);
    static final String LOGOUT = "/logout";
    static final String EXPIRED = "expired";

    @Override
    public Topology topology(Properties config) {
        StreamsBuilder builder = new StreamsBuilder();
        builder.stream(Cluster.INPUT, Consumed.with(Serdes.String(), Serdes.String()))
                .process(this)
                .to(Cluster.OUTPUT, Produced.with(Serdes.String(), Serdes.String()));
        return builder.build();
    }

    @Override
    public Set<StoreBuilder<?>> stores() {
        return Timers.stores("expiry");
    }

    @Override
    public Processor<String, String, String, String> get() {
        return new Sessions();
    }

    private static final class Sessions implements Processor<String, String, String, String> {
        private ProcessorContext<String, String> context;
        private Timers<String, String> timers;

        @Override
        public void init(ProcessorContext<String, String> context) {
            this.context = context;
            timers = Timers.open(
                    context,
                    "expiry",
                    PunctuationType.WALL_CLOCK_TIME,
                    Serdes.String(),
                    Serdes.String(),
                    timer -> report(timer.key(), EXPIRED + ", last seen at " + timer.payload()));
        }

        @Override
        public void process(Record<String, String> visit) {
            if (visit.value().equals(LOGOUT)) {
                timers.cancel(visit.key());
                report(visit.key(), "logged out");
            } else {
                timers.schedule(visit.key(), context.currentSystemTimeMs() + IDLE.toMillis(), visit.value());
                report(visit.key(), "visited " + visit.value());
            }
        }

        private void report(String user, String what) {
            Object instance = context.appConfigs().get(StreamsConfig.CLIENT_ID_CONFIG);
            context.forward(new Record<>(user, instance + ": " + user + " " + what, context.currentSystemTimeMs()));
        }
    }
}
