package dev.tidemark.kafka;

import dev.tidemark.kafka.Layout.Values;
import java.time.Duration;
import java.util.Objects;
import org.apache.kafka.common.utils.Bytes;
import org.apache.kafka.streams.state.HeadersBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueBytesStoreSupplier;
import org.apache.kafka.streams.state.KeyValueStore;
import org.apache.kafka.streams.state.SessionBytesStoreSupplier;
import org.apache.kafka.streams.state.SessionStore;
import org.apache.kafka.streams.state.WindowBytesStoreSupplier;
import org.apache.kafka.streams.state.WindowStore;

/** Checks a store's parameters, and makes its supplier. The DSL picks its wrappers by a supplier's marker for headers. */
final class Suppliers {
    private Suppliers() {}

    static KeyValueBytesStoreSupplier keyValue(String name, Values values) {
        Layout layout = new Layout("key-value", values, 0, false, false);
        class Supplier extends Named implements KeyValueBytesStoreSupplier {
            Supplier() {
                super(name, "tidemark");
            }

            @Override
            public KeyValueStore<Bytes, byte[]> get() {
                return TidemarkKeyValueStore.create(name, layout);
            }
        }
        class WithHeaders extends Supplier implements HeadersBytesStoreSupplier {}
        return values == Values.HEADERS ? new WithHeaders() : new Supplier();
    }

    static WindowBytesStoreSupplier window(
            String name,
            Values values,
            Duration retention,
            Duration size,
            boolean hasDuplicates,
            boolean hasTimeIndex) {
        long retentionMs = millis(retention, "retentionPeriod");
        long sizeMs = millis(size, "windowSize");
        if (sizeMs > retentionMs) {
            throw new IllegalArgumentException("The window store " + name + " has windows of " + size
                    + ", which is longer than its retention of " + retention);
        }
        Layout layout = new Layout("window", values, segmentMs(retentionMs), hasDuplicates, hasTimeIndex);
        class Supplier extends Segmented implements WindowBytesStoreSupplier {
            Supplier() {
                super(name, "tidemark-window", retentionMs);
            }

            @Override
            public WindowStore<Bytes, byte[]> get() {
                return TidemarkWindowStore.create(name, layout, retentionMs, sizeMs);
            }

            @Override
            public long windowSize() {
                return sizeMs;
            }

            @Override
            public boolean retainDuplicates() {
                return hasDuplicates;
            }
        }
        class WithHeaders extends Supplier implements HeadersBytesStoreSupplier {}
        return values == Values.HEADERS ? new WithHeaders() : new Supplier();
    }

    static SessionBytesStoreSupplier session(String name, Values values, Duration retention, boolean hasTimeIndex) {
        long retentionMs = millis(retention, "retentionPeriod");
        Layout layout = new Layout("session", values, segmentMs(retentionMs), false, hasTimeIndex);
        class Supplier extends Segmented implements SessionBytesStoreSupplier {
            Supplier() {
                super(name, "tidemark-session", retentionMs);
            }

            @Override
            public SessionStore<Bytes, byte[]> get() {
                return TidemarkSessionStore.create(name, layout, retentionMs);
            }
        }
        class WithHeaders extends Supplier implements HeadersBytesStoreSupplier {}
        return values == Values.HEADERS ? new WithHeaders() : new Supplier();
    }

    /** As for RocksDB, so that scans give rows in the same order. */
    private static long segmentMs(long retentionMs) {
        return Math.max(retentionMs / 2, 60_000);
    }

    private static long millis(Duration duration, String what) {
        if (Objects.requireNonNull(duration, what + " cannot be null").isNegative()
                || duration.compareTo(Duration.ofMillis(Long.MAX_VALUE)) > 0) {
            throw new IllegalArgumentException(what + " must be from 0 to Long.MAX_VALUE ms, and is " + duration);
        }
        return duration.toMillis();
    }

    static class Named {
        private final String storeName;
        private final String scope;

        Named(String storeName, String scope) {
            this.storeName = Objects.requireNonNull(storeName, "name cannot be null");
            this.scope = scope;
        }

        public String name() {
            return storeName;
        }

        public String metricsScope() {
            return scope;
        }
    }

    static class Segmented extends Named {
        private final long retainedMs;

        Segmented(String name, String scope, long retainedMs) {
            super(name, scope);
            this.retainedMs = retainedMs;
        }

        public long retentionPeriod() {
            return retainedMs;
        }

        public long segmentIntervalMs() {
            return segmentMs(retainedMs);
        }
    }
}
