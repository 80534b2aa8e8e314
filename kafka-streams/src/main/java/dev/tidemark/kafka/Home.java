package dev.tidemark.kafka;

import dev.tidemark.CorruptStoreException;
import dev.tidemark.Durability;
import dev.tidemark.Options;
import dev.tidemark.Store;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.lang.System.Logger.Level;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.kafka.streams.StreamsConfig;
import org.apache.kafka.streams.errors.ProcessorStateException;
import org.apache.kafka.streams.errors.StreamsException;
import org.apache.kafka.streams.errors.TaskCorruptedException;
import org.apache.kafka.streams.errors.TaskMigratedException;
import org.apache.kafka.streams.processor.StateStoreContext;

/** A store's directory within its task: opens it, and decides what a failure there means to Kafka. */
final class Home {
    private static final System.Logger LOG = System.getLogger(Home.class.getPackageName());

    /** Rows and offsets are lost together, and the changelog has them, so a commit need not wait for the disk. */
    private static final Options OPTIONS =
            Options.defaults().withDurability(Durability.BUFFERED).withPageBudgetBytes(Storage.PAGE_BYTES);

    record Opened(Store store, Checkpoint checkpoint) {}

    final String name;
    final StateStoreContext context;
    final Layout layout;
    final boolean hasChangelog;
    private final Path directory;

    Home(String name, StateStoreContext context, Layout layout) {
        this.name = name;
        this.context = context;
        this.layout = layout;
        hasChangelog = KafkaInternals.hasChangelog(context, name);
        directory = pathEndingIn("-tidemark");
    }

    /** RocksDB keeps a window store's segments in the same parent, and skips names of this form. */
    private Path pathEndingIn(String suffix) {
        return context.stateDir().toPath().resolve(name).resolve(name + suffix);
    }

    boolean isGlobal() {
        return context.taskId().partition() < 0;
    }

    boolean isExactlyOnce() {
        return Storage.isSet(
                        context.appConfigs(), StreamsConfig.PROCESSING_GUARANTEE_CONFIG, StreamsConfig.EXACTLY_ONCE_V2)
                && !isGlobal();
    }

    /** Whether Kafka is about to hand over the offsets of an older release's file, which describe other files than ours. */
    boolean hasForeignOffsets() {
        return Files.exists(context.stateDir().toPath().resolve(".checkpoint"));
    }

    /** Files that cannot be trusted are replaced by an empty store with no offset, which Kafka then restores. */
    Opened open() {
        try {
            requireOffsetsStayOurs();
            try {
                Opened opened = openFiles();
                Checkpoint found = opened.checkpoint();
                if (!found.isDirty && found.layout.equals(layout.description())) {
                    return opened;
                }
                opened.store().close();
                if (found.isDirty) {
                    discard("it ended with writes that Kafka had not committed");
                } else {
                    String change = "it is a " + found.layout + ", and the topology has a " + layout.description();
                    discardIfLogged(new IllegalStateException(change));
                }
            } catch (CorruptStoreException damage) {
                discardIfLogged(damage);
            }
            return openFiles();
        } catch (RuntimeException cause) {
            throw failed(cause);
        }
    }

    private void requireOffsetsStayOurs() {
        Object release = context.appConfigs().get(StreamsConfig.UPGRADE_FROM_CONFIG);
        if (hasChangelog && KafkaInternals.writesCheckpointFile(release)) {
            throw new IllegalStateException("with upgrade.from=" + release + ", Kafka would copy its offsets to a file"
                    + " where a RocksDB store takes them for its own, and then misses records."
                    + " Finish the upgrade of Kafka and remove that setting before you switch to Tidemark");
        }
    }

    private Opened openFiles() {
        Store store = Store.open(directory, OPTIONS);
        try {
            if (store.indexNames().isEmpty()) {
                store.write(transaction -> {
                    Tables.create(transaction, layout.hasSegments());
                    new Checkpoint(layout.description()).writeTo(transaction.index(Tables.CHECKPOINT));
                });
            }
            return new Opened(
                    store,
                    Checkpoint.readFrom(store.index(Tables.CHECKPOINT))
                            .orElseThrow(() -> new IllegalStateException("it has no checkpoint of this release")));
        } catch (RuntimeException cause) {
            try (store) {
                throw cause;
            }
        }
    }

    private void discardIfLogged(RuntimeException cause) {
        if (!hasChangelog) {
            throw new IllegalStateException(
                    cause.getMessage() + ". It has no changelog to be rebuilt from, so its files are kept", cause);
        }
        discard(String.valueOf(cause.getMessage()));
    }

    void discard(String reason) {
        LOG.log(Level.WARNING, () -> "Discarding the store in " + directory + ": " + reason);
        // The files leave their name in one step, so a kill cannot leave half a store.
        Path discarded = pathEndingIn("-discard");
        try {
            deleteTree(discarded);
            if (Files.exists(directory)) {
                deleteTree(Files.move(directory, discarded));
            }
        } catch (IOException cause) {
            throw new UncheckedIOException(cause);
        }
    }

    private static void deleteTree(Path root) throws IOException {
        if (Files.exists(root)) {
            try (Stream<Path> files = Files.walk(root)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(file);
                }
            }
        }
    }

    boolean isCuredByRebuilding(RuntimeException cause) {
        return cause instanceof CorruptStoreException && hasChangelog;
    }

    /**
     * What an open store throws once it has failed. A handler that skips bad records is offered none of these.
     *
     * <p>Kafka answers a corrupted task by committing its thread's other tasks. Under exactly once that commits the one
     * transaction that they all share, with the corrupted task's output but without its input offsets. It answers a
     * migrated task by aborting that transaction and opening the thread's active tasks again, and so restores this store.
     */
    StreamsException toKafka(RuntimeException cause) {
        ProcessorStateException failure = failed(cause);
        if (!isCuredByRebuilding(cause) || isGlobal()) {
            return KafkaInternals.fatal(failure);
        }
        return isExactlyOnce() && !KafkaInternals.isStandby(context)
                ? new TaskMigratedException("The damaged store " + name + " must be restored", failure)
                : new TaskCorruptedException(Set.of(context.taskId()), failure);
    }

    ProcessorStateException failed(RuntimeException cause) {
        return new ProcessorStateException(
                "The store " + name + " in " + directory + " failed: " + cause.getMessage(), cause);
    }
}
