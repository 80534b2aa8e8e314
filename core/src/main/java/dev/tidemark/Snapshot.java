package dev.tidemark;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.file.Damage;
import dev.tidemark.internal.version.PinnedVersion;
import java.util.List;
import java.util.Optional;

/**
 * The whole store as one commit left it. Threads can share it. Close it: until then it keeps the pages that it can see
 * from being reused, though never the pages of later commits. One that is dropped unclosed is released once the collector finds it.
 *
 * <pre>{@code
 * try (Snapshot snapshot = store.snapshot()) {
 *   long backlog = snapshot.index("jobs").count(Range.all());
 * }
 * }</pre>
 */
public final class Snapshot implements StoreReader, AutoCloseable {
    private final PinnedVersion version;
    private final Options options;

    Snapshot(PinnedVersion version, Options options) {
        this.version = version;
        this.options = options;
    }

    @Override
    public IndexReader index(String name) {
        return new AbstractIndexReader(Schema.existing(version.catalog(), name), options) {
            @Override
            <T> T read(Read<T> read) {
                try {
                    return version.startReading()
                            .run(reading -> read.from(reading.view(schema.definition()), reading.lastId()));
                } catch (CorruptStoreException damage) {
                    throw Damage.inIndex(damage, schema.name());
                }
            }
        };
    }

    /** A cursor before the first row of a range. */
    public Cursor cursor(String indexName, Range range) {
        return new Cursor(version, Schema.existing(version.catalog(), requireNonNull(indexName, "indexName")), range);
    }

    @Override
    public Optional<Key> doneThrough(String watermarkName) {
        requireNonNull(watermarkName, "watermarkName");
        return TransactionWatermark.doneThrough(version.catalog(), Arguments.name(watermarkName, "A watermark's name"));
    }

    @Override
    public boolean hasIndex(String name) {
        return Schema.find(version.catalog(), name) != null;
    }

    /** The names of the indexes, sorted. */
    public List<String> indexNames() {
        return version.catalog().indexes().names();
    }

    /** Ends the snapshot, its readers and its cursors. Closing again does nothing. */
    @Override
    public void close() {
        version.close();
    }
}
