package dev.tidemark.internal.engine;

import dev.tidemark.internal.catalog.Catalog;
import dev.tidemark.internal.file.Cleanup;
import dev.tidemark.internal.file.Disk;
import dev.tidemark.internal.file.LostFileException;
import dev.tidemark.internal.store.Audit;
import dev.tidemark.internal.store.PackedCopy;
import dev.tidemark.internal.store.StoreDirectory;
import dev.tidemark.internal.store.Tuning;
import dev.tidemark.internal.telemetry.Counters;
import dev.tidemark.internal.version.PinnedVersion;
import dev.tidemark.internal.version.Readers;
import dev.tidemark.internal.version.Reading;
import dev.tidemark.internal.version.Version;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** An open store. It lets one thread at a time write, and lets readers pin the visible version without waiting. */
public final class Engine implements AutoCloseable {
    /** With {@code SYNCED}, a commit is durable before it returns or shows. */
    public enum Access {
        SYNCED,
        BUFFERED,
        READ_ONLY
    }

    private final StoreState store;
    private final Access access;

    /** No version's last id is lower, except that of a store which is only read. */
    private final long lastIdAtOpening;

    private final Flusher flusher;
    private final Committer committer;
    private final GroupCommit commits;
    private final Chores chores;
    private final WriterLock writerLock = new WriterLock();
    private final ThreadLocal<List<CommitObserver>> observers = ThreadLocal.withInitial(List::of);
    private final Readers readers;
    private volatile SpaceUsage usage;

    /** Whether the holder of the writer's lock is running observers. */
    private boolean isObserving;

    public static Engine open(Disk disk, Tuning tuning, Access access, boolean mayCreate) {
        return open(disk, tuning, access, mayCreate, () -> {});
    }

    static Engine open(Disk disk, Tuning tuning, Access access, boolean mayCreate, Runnable whileReplayingToRead) {
        StoreDirectory directory = StoreDirectory.lock(disk, mayCreate);
        return Cleanup.onFailure(
                () -> {
                    if (!directory.holdsStore()) {
                        PackedCopy.empty(tuning.random().getAsLong()).writeTo(directory, tuning);
                        directory.installNewData();
                    }
                    StoreState store = StoreState.open(directory, tuning, new Counters(), access == Access.SYNCED);
                    return Cleanup.onFailure(() -> new Engine(store, access, whileReplayingToRead), store::close);
                },
                directory::close);
    }

    private Engine(StoreState store, Access access, Runnable whileReplayingToRead) {
        this.store = store;
        this.access = access;
        lastIdAtOpening = store.ids.last();
        commits = store.commits;
        readers = store.readers;
        flusher = new Flusher(store);
        committer = new Committer(store, flusher);

        if (isReadOnly()) {
            usage = new LogRecovery(store, flusher).runForReading(whileReplayingToRead);
        } else {
            new LogRecovery(store, flusher).run();
            committer.rebuildDeepTrees();
            store.deleteLeftovers();
            usage = store.usage();
        }
        chores = new Chores(store, new Tidying(store, committer, flusher, writerLock, this::unlockWriter));
        if (!isReadOnly()
                && (store.data().deltas.liveCount() > 0 || store.data().holdsForReaders())) {
            chores.schedule();
        }
    }

    public Catalog catalog() {
        requireOpen();
        return readable().catalog;
    }

    /** What a transaction reads decides what it writes, so its thread also sees the commits that await their sync. */
    private Version readable() {
        return writerLock.isInCall() ? commits.newest() : commits.visible();
    }

    public <T> T read(Function<Reading, T> call) {
        Version version = pinVisible();
        try {
            return readers.read(version, call);
        } finally {
            version.unpin();
        }
    }

    public PinnedVersion snapshot() {
        return readers.snapshot(pinVisible());
    }

    /**
     * A snapshot, a stream or an iterator can go on to another thread, so a transaction's thread first waits until the
     * version that it will read is durable. An observer hands on nothing, and must not hold the lock through its own
     * commit's sync. Only a version that is no longer visible is retired, so a failed pin means that there is a newer one.
     */
    private Version pinVisible() {
        if (writerLock.isInCall() && !isObserving) {
            awaitIfSynced(commits.newest().commit);
        }
        while (true) {
            requireOpen();
            Version version = readable();
            if (version.tryPin()) {
                return version;
            }
        }
    }

    public <T extends @Nullable Object> T write(Function<WriteTransaction, T> body) {
        requireWritable();
        lockWriter();
        return commitAndUnlock(() -> committer.complete(committer.begin(), body));
    }

    /** It starts from a commit that every reader sees, so nothing that it reads can be taken back. */
    public HeldTransaction begin() {
        requireWritable();
        lockWriter();
        try {
            awaitIfSynced(commits.newest().commit);
            return new HeldTransaction(this, writerLock, committer);
        } finally {
            writerLock.unlock();
        }
    }

    /**
     * A transaction sees commits that are still waiting for their sync. So even one that changes nothing, or throws,
     * waits for them before it tells what it saw.
     */
    <T extends @Nullable Object> T commitAndUnlock(Supplier<T> transaction) {
        long commit;
        T result;
        try {
            try {
                result = observed(transaction);
            } finally {
                commit = commits.newest().commit;
                unlockWriter();
                chores.schedule();
            }
        } catch (Throwable failure) {
            // Any kind, since other JVM languages throw checked exceptions freely.
            Cleanup.after(failure, () -> awaitIfSynced(commits.newest().commit));
            throw failure;
        }
        awaitIfSynced(commit);
        return result;
    }

    private <T extends @Nullable Object> T observed(Supplier<T> transaction) {
        List<CommitObserver> own = observers.get();
        if (own.isEmpty()) {
            return transaction.get();
        }
        tell(own, CommitObserver::beforeCommit);
        try {
            return transaction.get();
        } finally {
            tell(own, CommitObserver::afterCommit);
        }
    }

    private void tell(List<CommitObserver> own, Consumer<CommitObserver> call) {
        isObserving = true;
        try {
            own.forEach(call);
        } finally {
            isObserving = false;
        }
    }

    /** Shows the observer each transaction that this thread ends, until the thread runs the result. */
    public Runnable observeCommits(CommitObserver observer) {
        List<CommitObserver> outer = observers.get();
        List<CommitObserver> all = new ArrayList<>(outer);
        all.add(observer);
        observers.set(all);
        return () -> observers.set(outer);
    }

    void unlockAfter(Runnable rollBack) {
        try {
            rollBack.run();
        } finally {
            if (readers.isClosed()) {
                writerLock.unlock();
            } else {
                unlockWriter();
                chores.schedule();
            }
        }
    }

    private void awaitIfSynced(long commit) {
        if (access == Access.SYNCED) {
            commits.awaitDurable(commit);
        }
    }

    /** A store that has stopped writing still syncs what it can, and then throws. */
    public void sync() {
        requireOpen();
        commits.awaitDurable(commits.newest().commit);
        store.health.requireHealthy();
        try {
            // Syncing a file that was removed succeeds.
            store.directory.requireInPlace();
        } catch (LostFileException lost) {
            throw isInTransaction() ? lost : asWriter(() -> flusher.saveAndStop(lost));
        }
    }

    /** Stops writers only while it takes stock. The trees are walked beside them. */
    public Audit verify() {
        record Started(Audit audit, Version version) {}
        Started started = asWriter(() -> {
            store.finishFlush();
            store.health.requireHealthy();
            store.directory.requireInPlace();
            store.logs.verify();
            Audit audit = store.data().startAudit();
            Version version = commits.newest();
            version.tryPin();
            return new Started(audit, version);
        });
        try {
            awaitIfSynced(started.version.commit);
            return readers.read(started.version, reading -> started.audit.finish(started.version));
        } finally {
            started.version.unpin();
        }
    }

    /** The copy's ids resume far above the original's, which goes on handing them out. */
    public void backup(Disk target) {
        Version version = pinVisible();
        Tuning tuning = store.tuning;
        try (StoreDirectory copy = store.directory.lockForBackup(target)) {
            long idReservation = tuning.firstIdOfBackup(Math.max(version.lastId, lastIdAtOpening) + 1);
            PackedCopy image = new PackedCopy(
                    version.catalog.withEpochsFarAhead(),
                    version.file::reread,
                    version.deltas,
                    version.generation,
                    tuning.random().getAsLong(),
                    idReservation);
            try {
                readers.read(version, reading -> {
                    image.writeTo(copy, tuning);
                    return image;
                });
                copy.installNewData();
            } catch (RuntimeException failure) {
                throw Cleanup.after(failure, copy::discardAllData);
            }
        } finally {
            version.unpin();
        }
    }

    public void compact() {
        requireWritable();
        asWriter(() -> {
            committer.callOffFold();
            new Compaction(store, flusher).run();
            chores.schedule();

            return committer;
        });
    }

    private <T> T asWriter(Supplier<T> work) {
        lockWriter();
        try {
            return work.get();
        } finally {
            unlockWriter();
        }
    }

    public @Nullable Throwable failure() {
        return store.health.failure();
    }

    public boolean isReadOnly() {
        return access == Access.READ_ONLY;
    }

    private void requireWritable() {
        if (isReadOnly()) {
            throw new IllegalStateException("The store at " + store.directory.name() + " is open only for reading");
        }
    }

    private void lockWriter() {
        refuseIf(isInTransaction());
        writerLock.lock();
        if (readers.isClosed()) {
            writerLock.unlock();
            requireOpen();
        }
    }

    private void unlockWriter() {
        try {
            if (!isReadOnly()) {
                usage = store.usage();
            }
        } finally {
            writerLock.unlock();
        }
    }

    private static void refuseIf(boolean isInTransaction) {
        if (isInTransaction) {
            throw new IllegalStateException("This thread is inside a transaction, so it must write through that"
                    + " transaction's handles, and cannot start another write or verify, compact or close the store");
        }
    }

    public boolean isInTransaction() {
        return writerLock.isInTransaction();
    }

    public boolean runs(WriteTransaction transaction) {
        return transaction.changes(store);
    }

    public SpaceUsage usage() {
        return usage;
    }

    public Counters counters() {
        return store.counters;
    }

    public Readers readers() {
        return readers;
    }

    public void requireOpen() {
        readers.requireOpen();
    }

    /** Waits for a running transaction, and rolls back a held one. Readers are not waited for: they find out after their read. */
    @Override
    public void close() {
        refuseIf(writerLock.isInCall());
        writerLock.lockPastHolder();
        try {
            if (!readers.isClosed()) {
                readers.close();
                chores.stop();
                try (store.directory;
                        store) {
                    committer.callOffFold();
                    HeldTransaction held = writerLock.holder();
                    if (held != null) {
                        held.discard();
                    }
                    if (!isReadOnly()) {
                        flusher.flushForClose(committer::foldForClose);
                    }
                    committer.releaseMemory();
                }
            }
        } finally {
            writerLock.unlock();
        }
    }
}
