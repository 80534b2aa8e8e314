package dev.tidemark.kafka;

import static org.apache.kafka.streams.processor.PunctuationType.WALL_CLOCK_TIME;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.kafka.StoreFixtures.Context;
import dev.tidemark.kafka.StoreFixtures.Mode;
import java.io.File;
import java.lang.reflect.Executable;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.errors.StreamsException;
import org.apache.kafka.streams.processor.StateStore;
import org.apache.kafka.streams.processor.StateStoreContext;
import org.apache.kafka.streams.processor.TaskId;
import org.apache.kafka.streams.processor.api.MockProcessorContext;
import org.apache.kafka.streams.processor.api.ProcessingContext;
import org.apache.kafka.streams.state.internals.InMemoryKeyValueStore;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A release or a context of Kafka that the module does not know is refused at the start. */
class UnknownKafkaTest {
    @TempDir
    Path directory;

    /** The build copies these releases to {@code target/older-kafka}. */
    @ParameterizedTest
    @ValueSource(strings = {"3.9.1", "4.1.2", "4.3.2"})
    void everyWayInNamesTheReleaseThatIsNeeded(String release) throws Exception {
        Path jar = Path.of("target/older-kafka/kafka-streams-" + release + ".jar");
        assertThat(jar).exists();
        List<URL> path = new ArrayList<>(List.of(jar.toUri().toURL()));
        for (String entry : System.getProperty("java.class.path").split(File.pathSeparator, -1)) {
            if (!Path.of(entry).getFileName().toString().startsWith("kafka-streams-")) {
                path.add(Path.of(entry).toUri().toURL());
            }
        }
        try (URLClassLoader older =
                new URLClassLoader(path.toArray(URL[]::new), ClassLoader.getPlatformClassLoader())) {
            List<Executable> entries = new ArrayList<>();
            entries.add(
                    older.loadClass(TidemarkDslStoreSuppliers.class.getName()).getConstructor());
            for (Class<?> type : List.of(TidemarkStores.class, Timers.class)) {
                Stream.of(older.loadClass(type.getName()).getMethods())
                        .filter(method -> Modifier.isStatic(method.getModifiers()))
                        .forEach(entries::add);
            }
            assertThat(entries).hasSize(12);
            for (Executable entry : entries) {
                assertThatThrownBy(() -> call(entry), "%s", entry)
                        .cause()
                        .isInstanceOf(IllegalStateException.class)
                        .hasMessageContainingAll("needs Kafka Streams 4.4", release);
            }
        }
    }

    private static void call(Executable entry) throws ReflectiveOperationException {
        Map<Class<?>, Object> samples = Map.of(String.class, "s", Duration.class, Duration.ZERO, boolean.class, false);
        if (entry instanceof Method method) {
            method.invoke(
                    null,
                    Stream.of(method.getParameterTypes()).map(samples::get).toArray());
        } else {
            entry.getDeclaringClass().getConstructor().newInstance();
        }
    }

    @Test
    void timersThatCannotBeFencedAreRefusedExceptInKafkasMock() {
        MockProcessorContext<Void, Void> mock =
                new MockProcessorContext<>(Topologies.config(directory, Mode.EXACTLY_ONCE, Map.of()));
        mock.addStateStore(new InMemoryKeyValueStore("t"));
        assertThat(open(mock).get("ada")).isEmpty();

        assertThatThrownBy(() -> open(disguised(ProcessingContext.class, mock)))
                .isInstanceOf(StreamsException.class)
                .hasMessageContainingAll("does not know", "Proxy");
    }

    @Test
    void aStoreThatCannotTellWhetherItHasAChangelogIsRefused() {
        StateStore store = TidemarkStores.keyValueStore("s").get();
        StateStoreContext unknown = disguised(StateStoreContext.class, new Context(directory, Mode.AT_LEAST_ONCE));
        assertThatThrownBy(() -> store.init(unknown, store))
                .isInstanceOf(StreamsException.class)
                .hasMessageContainingAll("does not know", "Proxy");

        MockProcessorContext<Void, Void> mock = new MockProcessorContext<>(
                Topologies.config(directory, Mode.AT_LEAST_ONCE, Map.of()), new TaskId(0, 0), directory.toFile());
        store.init(mock.getStateStoreContext(), store);
        assertThat(store.isOpen()).isTrue();
        store.close();
    }

    private static Timers<String, String> open(ProcessingContext context) {
        return Timers.open(context, "t", WALL_CLOCK_TIME, Serdes.String(), Serdes.String(), timer -> {});
    }

    private static <T> T disguised(Class<T> type, T context) {
        return type.cast(Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (proxy, method, args) -> method.invoke(context, args)));
    }
}
