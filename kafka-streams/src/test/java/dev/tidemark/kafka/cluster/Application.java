package dev.tidemark.kafka.cluster;

import dev.tidemark.kafka.Timers;
import java.util.Properties;
import java.util.stream.Stream;
import org.apache.kafka.streams.StreamsBuilder;
import org.apache.kafka.streams.Topology;

/** What an {@link Instance} runs. It needs a public constructor without arguments. */
public interface Application {
    Topology topology(Properties config);

    /** Adds the stores of these timers, and returns the names to connect a processor to. */
    static String[] addTimers(StreamsBuilder builder, String... names) {
        var stores =
                Stream.of(names).flatMap(name -> Timers.stores(name).stream()).toList();
        stores.forEach(builder::addStateStore);
        return stores.stream().map(store -> store.name()).toArray(String[]::new);
    }
}
