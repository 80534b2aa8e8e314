package dev.tidemark.kafka;

import java.io.IOException;
import java.io.InputStream;
import java.util.Properties;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.processor.StateStore;

/** Refuses a Kafka that is too old. Every public way in asks first, as the module's other classes may not even link there. */
final class KafkaRelease {
    private KafkaRelease() {}

    /** Looks for a method that came with 4.4, since vendors number their builds in their own ways. */
    static void require() {
        try {
            StateStore.class.getMethod("approximateNumUncommittedBytes");
        } catch (NoSuchMethodException older) {
            throw new IllegalStateException("Tidemark needs Kafka Streams 4.4, and the class path has " + found());
        }
    }

    private static String found() {
        Properties build = new Properties();
        try (InputStream in = StreamsConfig.class.getResourceAsStream("/kafka/kafka-streams-version.properties")) {
            if (in != null) {
                build.load(in);
            }
        } catch (IOException unreadable) {
            build.clear();
        }
        return build.getProperty("version", "an older release");
    }
}
