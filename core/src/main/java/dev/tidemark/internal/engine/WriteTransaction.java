package dev.tidemark.internal.engine;

import dev.tidemark.CorruptStoreException;
import dev.tidemark.FencedException;
import dev.tidemark.StoreFullException;
import dev.tidemark.internal.catalog.Catalog;
import dev.tidemark.internal.catalog.CommitRecord;
import dev.tidemark.internal.catalog.Draft;
import dev.tidemark.internal.catalog.IndexDefinition;
import dev.tidemark.internal.file.Damage;
import dev.tidemark.internal.tree.Bounds;
import dev.tidemark.internal.tree.IndexEditor;
import dev.tidemark.internal.tree.Route;
import dev.tidemark.internal.tree.TreeReader;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One transaction: checks each change against the fences, applies it to the draft, and records it for the log. */
public final class WriteTransaction {
    private record Writable(IndexDefinition index, Catalog catalog, IndexEditor editor) {}

    static final String ENDED = "This transaction has ended, and its handles with it";

    final Draft draft;
    private final CommitRecord record;
    private final Folding folding;
    private final StoreState store;
    private final Ids ids;

    private @Nullable Thread thread = Thread.currentThread();
    private @Nullable String owner;
    private @Nullable Writable lastWritable;
    private long changeCount;
    /** What interrupted a change half way, after which only a rollback is safe. */
    private @Nullable Throwable failure;

    WriteTransaction(StoreState store, Draft draft, CommitRecord record, Folding folding) {
        this.store = store;
        this.draft = draft;
        this.record = record;
        this.folding = folding;
        ids = store.ids;
    }

    /** Current but for the roots of indexes. */
    public Catalog catalog() {
        requireUsable();
        return draft.catalog();
    }

    public long lastId() {
        requireUsable();
        return ids.last();
    }

    /** Rises with every change, to any index. */
    public long changeCount() {
        requireUsable();
        return changeCount;
    }

    /** {@code reading} must not keep the reader. */
    public <T> T read(IndexDefinition index, Function<TreeReader, T> reading) {
        TreeReader reader = editor(index).view();
        try {
            return reading.apply(reader);
        } catch (CorruptStoreException damage) {
            throw Damage.inIndex(damage, index.name());
        } catch (InternalError fault) {
            throw store.data().pages.unreadable(fault);
        }
    }

    public IndexDefinition createIndex(String name, long columnTypes, List<String> columnNames) {
        requireUsable();
        IndexDefinition definition =
                new IndexDefinition(name, store.tuning.random().getAsLong(), columnTypes, columnNames);
        return change(() -> {
            draft.createIndex(definition);
            record.createIndex(definition);
            return definition;
        });
    }

    public boolean dropIndex(String name) {
        requireUnfenced(name);
        return draft.catalog().indexes().get(name) != null
                && change(() -> {
                    draft.dropIndex(name);
                    record.dropIndex(name);
                    return true;
                });
    }

    /** The index must exist. */
    public void renameIndex(String name, String newName) {
        requireUnfenced(name);
        requireUnfenced(newName);
        if (draft.catalog().indexes().get(newName) != null) {
            throw new IllegalArgumentException("There is already an index '" + newName + "'");
        }
        change(() -> {
            draft.renameIndex(name, newName);
            record.renameIndex(name, newName);
            return true;
        });
    }

    /** Returns the row's id, or 0 if the row there did not have {@code expectedId}. */
    public long put(IndexDefinition index, byte[] key, byte[] value, long expectedId) {
        IndexEditor editor = writable(index);
        long id = ids.peek();
        if (!write(editor, index.name(), key, id, value, expectedId)) {
            return 0;
        }
        ids.advance();
        return id;
    }

    public boolean delete(IndexDefinition index, byte[] key, long expectedId) {
        return write(writable(index), index.name(), key, 0, null, expectedId);
    }

    private boolean write(
            IndexEditor editor, String index, byte[] key, long id, byte @Nullable [] value, long expectedId) {
        try {
            Route taken = editor.write(key, id, value, expectedId, folding.hasStopped() ? Route.LEAF : null);
            if (taken != null) {
                changeCount++;
                record.write(index, key, id, value, taken);
            }
            if (taken == Route.DELTA) {
                folding.afterAppend(draft, record);
            }
            return taken != null;
        } catch (RuntimeException | Error thrown) {
            throw fail(thrown);
        }
    }

    public long deleteRange(IndexDefinition index, Bounds bounds) {
        IndexEditor editor = writable(index);
        return change(() -> {
            long deleted = editor.deleteRange(bounds);
            if (deleted > 0) {
                record.deleteRange(index.name(), bounds);
            }
            return deleted;
        });
    }

    /** An empty key resets it. */
    public void setWatermark(String name, byte[] key) {
        requireUnfenced(name);
        change(() -> {
            draft.setWatermark(name, key);
            record.setWatermark(name, key);
            return true;
        });
    }

    /** Raises an owner's epoch, adds to the names that it guards, and returns the epoch. */
    public long acquire(String name, List<String> guardedNames) {
        guard(name, guardedNames);
        return raiseEpoch(name);
    }

    public void guard(String name, List<String> guardedNames) {
        for (String guarded : guardedNames) {
            String guard = catalog().guards().get(guarded);
            if (guard != null && !guard.equals(name)) {
                throw new FencedException("'" + guarded + "' is guarded by the owner '" + guard + "', so '" + name
                        + "' cannot guard it too. Release the other owner first.");
            }
        }
        guardedNames.stream()
                .filter(guarded -> catalog().guards().get(guarded) == null)
                .forEach(guarded -> setGuard(guarded, name));
    }

    /** Lifts an owner's guards, and fences its handles. */
    public void release(String name) {
        catalog().guards().forEach((guarded, guard) -> {
            if (guard.equals(name)) {
                setGuard(guarded, "");
            }
        });
        raiseEpoch(name);
    }

    private void setGuard(String guarded, String guard) {
        draft.setGuard(guarded, guard);
        record.setGuard(guarded, guard);
    }

    private long raiseEpoch(String name) {
        long epoch = catalog().nextEpochOf(name);
        draft.setEpoch(name, epoch);
        record.setEpoch(name, epoch);
        return epoch;
    }

    private long epochOf(String name) {
        return catalog().epochOf(name);
    }

    /** Lets this transaction change what the owner guards. It holds the writer's lock, so the check stays true. */
    public void actAs(String name, long epoch) {
        if (epochOf(name) != epoch) {
            throw new FencedException(
                    "Epoch " + epoch + " of the owner '" + name + "' is over: it is now at epoch " + epochOf(name));
        }
        owner = name;
        lastWritable = null;
    }

    /** Acts as the owner for the length of {@code body} only. */
    public <T extends @Nullable Object> T actingAs(String name, long epoch, Supplier<T> body) {
        String outer = owner;
        actAs(name, epoch);
        try {
            return body.get();
        } finally {
            owner = outer;
            lastWritable = null;
        }
    }

    /** Lets the writes of {@code body} grow into a share of a full disk's reserve. */
    public <T extends @Nullable Object> T keepingBooks(Supplier<T> body) {
        requireUsable();
        boolean outer = store.data().space.keepBooks(true);
        try {
            return body.get();
        } finally {
            store.data().space.keepBooks(outer);
        }
    }

    boolean changes(StoreState other) {
        return store.equals(other);
    }

    public void requireUnfenced(String name) {
        String guard = catalog().guards().get(name);
        if (guard != null && !guard.equals(owner)) {
            throw new FencedException("'" + name + "' is guarded by the owner '" + guard
                    + "', and only that owner's write may change it");
        }
    }

    @SuppressWarnings("ReferenceEquality") // Both are immutable, so the same objects pass the same checks.
    private IndexEditor writable(IndexDefinition index) {
        Writable last = lastWritable;
        if (last == null || last.index != index || last.catalog != catalog()) {
            requireUnfenced(index.name());
            last = new Writable(index, catalog(), editor(index));
            lastWritable = last;
        }
        return last.editor;
    }

    private IndexEditor editor(IndexDefinition index) {
        catalog().stateOf(index);
        try {
            return draft.index(index.name());
        } catch (InternalError fault) {
            throw store.data().pages.unreadable(fault);
        }
    }

    private <T> T change(Supplier<T> change) {
        changeCount++;
        try {
            return change.get();
        } catch (RuntimeException | Error thrown) {
            throw fail(thrown);
        }
    }

    private RuntimeException fail(Throwable thrown) {
        failure = thrown;

        if (thrown instanceof Error error) {
            // It may have struck between two steps of the account of pages, which a rollback would trust.
            RuntimeException stopped = store.health.stopWrites(error);
            return error instanceof InternalError fault ? store.data().pages.unreadable(fault) : stopped;
        }
        if (thrown instanceof CorruptStoreException damage && lastWritable != null) {
            return Damage.inIndex(damage, lastWritable.index.name());
        }
        return (RuntimeException) thrown;
    }

    /** Throws unless the transaction is running, on this thread, and is whole. */
    public void requireUsable() {
        if (thread != Thread.currentThread()) {
            throw new IllegalStateException(
                    thread == null ? ENDED : "A transaction and its handles belong to the thread that runs it");
        }
        if (failure != null) {
            throw new IllegalStateException("An earlier write in this transaction failed, so it rolls back", failure);
        }
    }

    void moveTo(Thread user) {
        thread = user;
    }

    boolean metFullDisk() {
        return failure instanceof StoreFullException;
    }

    void end() {
        thread = null;
    }
}
