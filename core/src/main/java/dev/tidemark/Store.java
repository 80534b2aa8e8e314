package dev.tidemark;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.engine.Engine;
import dev.tidemark.internal.engine.ReadOnlyOpening;
import dev.tidemark.internal.engine.SpaceUsage;
import dev.tidemark.internal.file.Disk;
import dev.tidemark.internal.file.Uninterruptible;
import dev.tidemark.internal.file.local.LocalDisk;
import dev.tidemark.internal.file.memory.MemoryDisk;
import dev.tidemark.internal.store.Audit;
import dev.tidemark.internal.store.Tuning;
import dev.tidemark.internal.telemetry.Counters;
import dev.tidemark.internal.tree.Bounds;
import dev.tidemark.internal.version.Reading;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * A directory of indexes and watermarks, open in one process. Any number of threads can share it: one writes at a
 * time, and readers never wait. An interrupt neither stops a call nor harms the store.
 *
 * <pre>{@code
 * try (Store store = Store.open(dir)) {
 *   Index jobs = store.index("jobs", Column.instant("dueAt"), Column.text("user"));
 *   jobs.put(Key.of(dueAt, "ada"), payload);
 *   Page due = jobs.page(Range.all().through(Key.of(Instant.now())), 50);
 * }
 * }</pre>
 */
public final class Store implements StoreReader, AutoCloseable {
    private static final long LOCK_POLL_NANOS = 20_000_000;

    private final Engine engine;
    private final Options options;
    private final Map<Class<?>, Object> attachments = new ConcurrentHashMap<>();

    private Store(Engine engine, Options options) {
        this.engine = engine;
        this.options = options;
    }

    /** Opens a store with {@link Options#defaults}. */
    public static Store open(Path directory) {
        return open(directory, Options.defaults());
    }

    /**
     * Opens a store, and recovers it if it was not closed. Creates one if the directory is missing or empty.
     *
     * @throws IllegalArgumentException if the directory holds something else
     * @throws StoreLockedException if the store is already open, and stays so for {@link Options#lockWait}
     * @throws CorruptStoreException if its files are damaged
     * @throws UnsupportedFormatException if a newer release wrote it
     */
    public static Store open(Path directory, Options options) {
        return open(diskAt(directory), requireNonNull(options, "options"), Tuning.standard());
    }

    /**
     * Opens a store to look at it: beside its writer in this process or another, after a kill, or on read-only media. It
     * stays at one commit, no older than any that had returned before this call, and changes no byte. Until it is closed or
     * its process ends, the writer keeps that commit's pages, as for a snapshot. Every write throws {@code
     * IllegalStateException}.
     *
     * @throws IllegalArgumentException if the directory holds no store
     * @throws CorruptStoreException if its files are damaged
     * @throws UnsupportedFormatException if a newer release wrote it
     */
    public static Store openReadOnly(Path directory) {
        Options options = Options.defaults();
        return new Store(
                ReadOnlyOpening.open(diskAt(directory), Tuning.standard().within(options.writeBufferBytes())), options);
    }

    /** A new store for a test, with {@link Options#defaults}. It is the same engine on the heap, and ends when it is closed. */
    public static Store inMemory() {
        return open(new MemoryDisk(), Options.defaults(), Tuning.standard());
    }

    /** The way in for tests, which bring their own disk and sizes. */
    static Store open(Disk disk, Options options, Tuning tuning) {
        Engine.Access access =
                options.durability() == Durability.SYNCED ? Engine.Access.SYNCED : Engine.Access.BUFFERED;
        long startNanos = System.nanoTime();
        while (true) {
            try {
                return new Store(
                        Engine.open(disk, tuning.within(options.writeBufferBytes()), access, options.createIfMissing()),
                        options);
            } catch (StoreLockedException locked) {
                if (options.lockWait().compareTo(Duration.ofNanos(System.nanoTime() - startNanos)) <= 0) {
                    throw locked;
                }
                Uninterruptible.sleep(LOCK_POLL_NANOS);
            }
        }
    }

    /**
     * Copies what is left of a damaged store to a missing or empty directory, as a verified store, and reports what is lost
     * or doubtful. Each workflow in the copy is consistent. It only reads the original, which no writer can open meanwhile.
     *
     * @throws IllegalArgumentException if {@code from} has no data file, or {@code to} is not empty
     * @throws StoreLockedException if the original is open for writing
     * @throws UnsupportedFormatException if a newer release wrote it
     */
    public static SalvageReport salvage(Path from, Path to) {
        return Salvaging.run(diskAt(requireNonNull(from, "from")), diskAt(requireNonNull(to, "to")), Tuning.standard());
    }

    private static Disk diskAt(Path directory) {
        return new LocalDisk(requireNonNull(directory, "directory"));
    }

    /** Creates an index, or checks that the existing one has these columns. */
    public Index index(String name, Column... columns) {
        Schema existing = Schema.find(engine.catalog(), name);
        Schema schema = existing != null
                ? existing.requireColumns(columns)
                : engine.write(transaction -> Schema.create(transaction, name, columns));
        return new StoreIndex(engine, schema, options);
    }

    @Override
    public Index index(String name) {
        return new StoreIndex(engine, Schema.existing(engine.catalog(), name), options);
    }

    @Override
    public boolean hasIndex(String name) {
        return Schema.find(engine.catalog(), name) != null;
    }

    /** The names of the indexes, sorted. */
    public List<String> indexNames() {
        return engine.catalog().indexes().names();
    }

    /** Deletes an index and its rows, and returns whether there was one. */
    public boolean dropIndex(String name) {
        return compute(transaction -> transaction.dropIndex(name));
    }

    /** A watermark, which needs no creating. */
    public Watermark watermark(String name) {
        engine.requireOpen();
        return new ForwardingWatermark(engine::catalog, engine::write, Arguments.name(name, "A watermark's name"));
    }

    @Override
    public Optional<Key> doneThrough(String watermarkName) {
        return watermark(requireNonNull(watermarkName, "watermarkName")).doneThrough();
    }

    /** The names of the watermarks that have a key, sorted. */
    public List<String> watermarkNames() {
        return engine.catalog().watermarks().names();
    }

    /**
     * Runs {@code body} once and commits its changes, or rolls them back if it throws. Other writers wait meanwhile.
     * Inside it, the store's own handles see every earlier commit, and throw if they are asked to write. With {@link
     * Durability#SYNCED}, reading rows through them first waits until those commits are durable.
     *
     * @throws StoreFullException if the disk is full; nothing was changed
     * @throws OutcomeUnknownException if a sync failed; reopen the store to find out
     */
    public void write(Consumer<Transaction> body) {
        compute(RunningTransaction.withResult(body));
    }

    /** As {@link #write}, and returns the body's result. */
    @SuppressWarnings("exports") // Callers do not need JSpecify.
    public <T extends @Nullable Object> T compute(Function<Transaction, T> body) {
        requireNonNull(body, "body");
        return engine.write(transaction -> body.apply(new RunningTransaction(transaction, options)));
    }

    /**
     * Starts a transaction that stays open until it is committed or closed, and can be larger than memory. This waits for
     * other writers, and then they wait for it. The thread that used it last counts as inside it, so a write of that
     * thread through the store's own handles throws, where it might have waited for ever.
     */
    public OpenTransaction begin() {
        return new OpenTransaction(engine.begin(), options);
    }

    /** Whether it came from {@link #openReadOnly}. */
    public boolean isReadOnly() {
        return engine.isReadOnly();
    }

    /**
     * What stopped the store's writes, if anything has. It then takes none until it is reopened. Asking writes nothing,
     * never waits for a writer, and works after {@link #close}.
     */
    public Optional<Throwable> failure() {
        return Optional.ofNullable(engine.failure());
    }

    /** Whether this thread is inside one of the store's transactions, where it must not wait for another writer. */
    public boolean isInTransaction() {
        return engine.isInTransaction();
    }

    /** The latest commit, held still until the snapshot is closed. */
    public Snapshot snapshot() {
        return new Snapshot(engine.snapshot(), options);
    }

    /**
     * This store's one object of a class, which {@code maker} makes at the first call. It is for a library that keeps
     * state in memory for each store, and so needs no static registry. The store lets go of it in {@link #close}.
     */
    public <T> T attachment(Class<T> type, Supplier<T> maker) {
        requireNonNull(type, "type");
        requireNonNull(maker, "maker");
        engine.requireOpen();
        return type.cast(attachments.computeIfAbsent(type, unused -> maker.get()));
    }

    /** An {@linkplain #attachment attachment} that is told when its store is about to close. */
    public interface Closing {
        /** The store still takes writes, though another thread may hold its writer's lock. This must not throw. */
        void beforeClose();
    }

    /** Starts to watch a key of an existing index for other people's writes. The key need not have a row. */
    public RowWatch watch(String indexName, Key key) {
        return new RowWatch(this, engine, requireNonNull(indexName, "indexName"), key);
    }

    /**
     * Becomes the owner called {@code name}, and fences every earlier one. Always syncs. From then on only the result
     * may change the indexes and watermarks called {@code guardedNames}, which need not exist yet, and those that
     * earlier owners of the name guarded.
     *
     * @throws FencedException if an owner of another name guards one of them
     */
    public Owner acquire(String name, String... guardedNames) {
        Arguments.name(name, "An owner's name");
        List<String> guarded = Arguments.guardedNames(guardedNames);
        long epoch = engine.write(transaction -> transaction.acquire(name, guarded));
        engine.sync();
        return new Owner(engine, options, name, epoch);
    }

    /** The name of the owner that guards an index or a watermark, if one does. It never waits for a writer. */
    public Optional<String> guardOf(String name) {
        return Optional.ofNullable(engine.catalog().guards().get(requireNonNull(name, "name")));
    }

    /**
     * Returns once every commit so far would survive power loss. Only {@link Durability#BUFFERED} needs it.
     *
     * @throws OutcomeUnknownException if the store has {@linkplain #failure stopped writing}, or its files are gone
     */
    public void sync() {
        engine.sync();
    }

    /** The store's size and work. It reads one page per index, and does not wait for a writer. */
    public Stats stats() {
        long rows = engine.read(Store::countRows);
        SpaceUsage space = engine.usage();
        Counters work = engine.counters();
        return new StatsRecord(
                rows,
                space.dataFileBytes(),
                space.usedBytes(),
                space.freeBytes(),
                space.heldBytes(),
                space.logBytes(),
                space.logFileBytes(),
                engine.readers().openSnapshots(),
                engine.readers().oldestSnapshotAge(),
                work.commits().sum(),
                work.pagesRead().sum(),
                work.pagesWritten().sum(),
                work.logBytesWritten().sum(),
                work.syncs().sum(),
                work.flushes().sum());
    }

    private static long countRows(Reading reading) {
        long rows = 0;
        for (String name : reading.catalog().indexes().names()) {
            rows += reading.view(Schema.existing(reading.catalog(), name).definition())
                    .count(Bounds.ALL);
        }
        reading.leaveUncounted();
        return rows;
    }

    /**
     * Rereads the headers, the log and every page in use, and checks checksums, order, summaries, and that each page
     * is used or free exactly once. Writers can go on meanwhile.
     *
     * @throws CorruptStoreException naming the file and the place of the first damage found
     */
    public Verification verify() {
        Audit audit = engine.verify();
        return new Verification(audit.indexes(), audit.rows(), audit.pages(), audit.depth());
    }

    /**
     * Copies the latest commit to a missing or empty directory, as a compact, verified and durable store. Readers and
     * writers go on meanwhile. A backup that fails leaves no store there, and one cut off by a crash leaves none or a whole one.
     */
    public void backup(Path directory) {
        backup(diskAt(directory));
    }

    void backup(Disk disk) {
        engine.backup(disk);
    }

    /**
     * Gives free space back to the OS, by writing the rows to a new data file that replaces the old. It needs room for
     * that copy, and is safe at any crash point. Readers go on, and writers wait. An open snapshot keeps the old file's
     * space until the first write after it closes.
     */
    public void compact() {
        engine.compact();
    }

    /**
     * Waits for a running transaction, rolls back an open one, makes every commit durable, and lets the directory go. Snapshots and handles
     * then throw {@code IllegalStateException}. Closing again does nothing.
     *
     * @throws OutcomeUnknownException if a commit that had returned may be lost; the store is closed all the same
     */
    @Override
    public void close() {
        for (Object attachment : attachments.values()) {
            if (attachment instanceof Closing closing && !engine.isInTransaction()) {
                closing.beforeClose();
            }
        }
        engine.close();
        attachments.clear();
    }
}
