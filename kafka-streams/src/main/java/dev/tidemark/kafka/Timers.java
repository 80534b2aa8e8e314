package dev.tidemark.kafka;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.Optional;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.function.Consumer;
import java.util.function.LongSupplier;
import org.apache.kafka.common.serialization.Serde;
import org.apache.kafka.common.serialization.Serdes;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.processor.PunctuationType;
import org.apache.kafka.streams.processor.api.ProcessingContext;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.StoreBuilder;
import org.apache.kafka.streams.state.Stores;
import org.jspecify.annotations.Nullable;

/**
 * A processor's timers, at most one for each key. They are rows of a logged store, so they follow their partition to
 * another machine. Each fires once under {@code exactly_once_v2}, and at least once under {@code at_least_once}.
 *
 * <pre>{@code
 * // In the ProcessorSupplier:
 * public Set<StoreBuilder<?>> stores() { return Timers.stores("expiry"); }
 *
 * // In the Processor's init:
 * timers = Timers.open(context, "expiry", PunctuationType.WALL_CLOCK_TIME, Serdes.String(), Serdes.String(),
 *         timer -> context.forward(new Record<>(timer.key(), timer.payload(), timer.dueAtMs())));
 *
 * // In its process:
 * timers.schedule(record.key(), context.currentSystemTimeMs() + 60_000, record.value());
 * }</pre>
 *
 * <p>Use them only on the processor's thread: in {@code process}, a punctuator or the handler.
 */
public final class Timers<K, V> {
    /** One scheduling of a key, due at a time in epoch milliseconds. */
    public record Timer<K, V>(K key, long dueAtMs, @Nullable V payload) {
        /** Checks that there is a key. */
        public Timer {
            requireNonNull(key, "key");
        }
    }

    private static final Duration STREAM_TIME_TICK = Duration.ofMillis(1);

    private final ProcessingContext context;
    private final PunctuationType clock;
    private final Serde<K> keys;
    private final Serde<V> payloads;
    private final Consumer<Timer<K, V>> handler;
    private final String topic;
    private final TimerRows rows;
    private final StepBudget budget;
    private final BooleanSupplier fence;
    private final Alarm alarm;
    private final String name;
    private boolean isReplaced;

    Timers(
            ProcessingContext context,
            String name,
            PunctuationType clock,
            Serde<K> keys,
            Serde<V> payloads,
            Consumer<Timer<K, V>> handler,
            LongSupplier nanoTime) {
        this.context = requireNonNull(context, "context");
        this.name = requireNonNull(name, "name");
        this.clock = requireNonNull(clock, "clock");
        this.keys = requireNonNull(keys, "keys: timers take no serde from the configuration");
        this.payloads = requireNonNull(payloads, "payloads: timers take no serde from the configuration");
        this.handler = requireNonNull(handler, "handler");
        topic = context.applicationId() + "-" + name + "-changelog";
        boolean exactlyOnce = StreamsConfig.EXACTLY_ONCE_V2.equals(
                context.appConfigs().get(StreamsConfig.PROCESSING_GUARANTEE_CONFIG));
        rows = new TimerRows(context.getStateStore(name), exactlyOnce ? null : new FiredRows(context, name));
        budget = new StepBudget(nanoTime);
        Object task = CommitCounter.taskContext(context, name);
        fence = exactlyOnce ? KafkaInternals.transactionFence(task) : () -> true;
        alarm = new Alarm(context, KafkaInternals.asCurrentProcessor(task), this::stepOnWallClock, this::nextWorkAt);
    }

    /** The stores to connect to the processor, with the timers in Tidemark. */
    public static Set<StoreBuilder<?>> stores(String name) {
        return stores(TidemarkStores.keyValueStore(name));
    }

    /** The stores to connect to the processor, with the timers in a store of your choice. */
    public static Set<StoreBuilder<?>> stores(KeyValueBytesStoreSupplier supplier) {
        KafkaRelease.require();
        requireNonNull(supplier, "supplier");
        return Set.of(
                Stores.keyValueStoreBuilder(supplier, Serdes.Bytes(), Serdes.ByteArray()),
                CommitCounter.builder(supplier.name()));
    }

    /**
     * Opens the timers in the stores of that name, and starts firing them. Call it once for each name, from the
     * processor's {@code init}.
     *
     * @param clock the time that due times are compared with
     * @param keys configured already, as is {@code payloads}. Keys are equal if their bytes are.
     * @param handler gets the due timers in order of due time. It may forward records, and schedule or cancel any
     *     timer. What it throws goes to Kafka's {@code processing.exception.handler}.
     */
    public static <K, V> Timers<K, V> open(
            ProcessingContext context,
            String name,
            PunctuationType clock,
            Serde<K> keys,
            Serde<V> payloads,
            Consumer<Timer<K, V>> handler) {
        KafkaRelease.require();
        return new Timers<>(context, name, clock, keys, payloads, handler, System::nanoTime).start();
    }

    Timers<K, V> start() {
        // Kafka initializes a processor again when it resumes its task, so a second opening cannot be refused.
        CommitCounter counter = CommitCounter.of(context, name);
        if (counter != null) {
            counter.replaceOpener(() -> isReplaced = true);
        }
        if (clock == PunctuationType.STREAM_TIME) {
            context.schedule(STREAM_TIME_TICK, PunctuationType.STREAM_TIME, now -> {
                alarm.tick(); // For what this step leaves undone.
                step(now);
            });
        }
        alarm.tick(); // The first step finds the timers that are in the store already.
        return this;
    }

    /** Schedules the key's timer, in place of any that it has. One that is due in the past fires too. */
    public void schedule(K key, long dueAtMs, @Nullable V payload) {
        rows.put(bytesOf(key), dueAtMs, payloads.serializer().serialize(topic, payload));
        if (clock == PunctuationType.WALL_CLOCK_TIME) {
            alarm.wakeBy(dueAtMs);
        } else {
            alarm.tick(); // It may be due already, and stream time may not move again.
        }
    }

    /** Removes the key's timer, and returns whether it had one. */
    public boolean cancel(K key) {
        return rows.remove(bytesOf(key));
    }

    /** The key's timer, unless it has fired or is firing. */
    public Optional<Timer<K, V>> get(K key) {
        return Optional.ofNullable(rows.get(bytesOf(key))).map(this::decode);
    }

    /** A backlog on stream time needs this too, or it would wait for more input. */
    private void stepOnWallClock(long wallClock) {
        long now = clock == PunctuationType.STREAM_TIME ? context.currentStreamTimeMs() : wallClock;
        if (now >= 0) { // Stream time is -1 until the task's first record.
            step(now);
        }
    }

    /** When, on the wall clock, a step may next have something to do. */
    private long nextWorkAt() {
        if (isReplaced) {
            return Alarm.NEVER;
        } else if (rows.awaitsCommit() || budget.isBehind()) {
            return 0;
        } else if (clock == PunctuationType.WALL_CLOCK_TIME) {
            return rows.noneDueBefore();
        }
        long streamTime = context.currentStreamTimeMs();
        return streamTime >= 0 && rows.noneDueBefore() <= streamTime ? 0 : Alarm.NEVER;
    }

    private void step(long now) {
        if (isReplaced) {
            budget.caughtUp();
            return;
        }
        rows.settle();
        if (rows.hasDue(now) && fence.getAsBoolean()) {
            long deadline = budget.begin();
            for (var due = rows.takeDue(now); due != null; due = rows.takeDue(now)) {
                handler.accept(decode(due));
                if (budget.passed(deadline)) {
                    return;
                }
            }
        }
        budget.caughtUp();
    }

    private byte[] bytesOf(K key) {
        if (isReplaced) {
            throw new IllegalStateException(
                    "The timers '" + name
                            + "' were opened again in this task, and only that opening can be used. Give each processor and each clock its own name.");
        }
        byte[] bytes = keys.serializer().serialize(topic, requireNonNull(key, "key"));
        if (bytes == null) {
            throw new IllegalArgumentException("A timer's key must not be serialized to null");
        }
        return bytes;
    }

    private Timer<K, V> decode(Timer<byte[], byte[]> raw) {
        return new Timer<>(
                keys.deserializer().deserialize(topic, raw.key()),
                raw.dueAtMs(),
                raw.payload() == null ? null : payloads.deserializer().deserialize(topic, raw.payload()));
    }
}
