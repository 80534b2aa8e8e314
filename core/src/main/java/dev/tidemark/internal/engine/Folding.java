package dev.tidemark.internal.engine;

import dev.tidemark.CorruptStoreException;
import dev.tidemark.internal.catalog.Catalog;
import dev.tidemark.internal.catalog.CommitRecord;
import dev.tidemark.internal.catalog.Draft;
import dev.tidemark.internal.file.Damage;
import dev.tidemark.internal.file.MappingFault;
import dev.tidemark.internal.page.PageFormat;
import dev.tidemark.internal.store.DataFile;
import dev.tidemark.internal.store.Tuning;
import dev.tidemark.internal.tree.KeyBytes;
import dev.tidemark.internal.tree.LeafRewrite;
import dev.tidemark.internal.version.Version;
import java.lang.ref.WeakReference;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.Objects;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Decides which deltas are folded, and when. Folding goes round all indexes in key order, so each leaf is taken when its
 * delta is fullest. It runs only while the deltas are over their limit, a step at a time:
 *
 * <ol>
 *   <li>The writer pins the newest version, and goes on.
 *   <li>Another thread pours the next few hundred leaves into new ones, in memory.
 *   <li>Between two transactions, the writer puts those in the tree and logs that. It pours again any that has been
 *       written to since, and all that are left if it cannot wait. So the result never depends on the other thread.
 * </ol>
 */
final class Folding {
    private static final double SHARE_OF_MEMORY = 0.6;
    /** Beyond so many times the limit, writers do not wait for the other thread. */
    private static final double SLACK = 1.125;
    /** Beyond this, a transaction folds as it goes, or a large one would outgrow memory. */
    private static final double SHARE_IN_TRANSACTION = 0.75;
    /** What a write may cost, on average, in the images of the flushes. */
    private static final int IMAGE_BYTES_PER_WRITE = 1024;

    private final StoreState store;
    private final Tuning.Folds sizes;

    /** The indexes that this round has yet to finish, and where it is in the first. */
    private final Deque<String> round = new ArrayDeque<>();

    private byte[] from = KeyBytes.START;
    private @Nullable Step step;
    private boolean hasMetDamage;

    /** The part of a step that runs beside the writer. */
    private final class Step {
        final Version version;
        final Catalog.IndexState index;
        final LeafRewrite rewrite = new LeafRewrite(store.data().writer.newFrames());
        final int leaves = leavesPerStep();
        final ReentrantLock pouring = new ReentrantLock();
        byte[] end = from;
        volatile boolean isCalledOff;
        volatile boolean isOver;

        Step(Version version, Catalog.IndexState index) {
            this.version = version;
            this.index = index;
            version.tryPin();
        }

        /** Pours the leaves of one parent, and returns whether to go on. */
        boolean pourSome() {
            pouring.lock();
            boolean goesOn = false;
            try {
                if (!isCalledOff) {
                    byte[] next = rewrite.prepare(version.checkedView(index), end);
                    end = next == null ? KeyBytes.END : next;
                    goesOn = isKey(end) && rewrite.leafCount() < leaves;
                }
            } catch (RuntimeException | Error failure) {
                // The writer will pour these leaves itself, and report what it meets.
                MappingFault.absorbPending();
                rewrite.close();
            } finally {
                if (!goesOn) {
                    stop();
                }
                pouring.unlock();
            }
            return goesOn;
        }

        /** Waits for the parent that is being poured. */
        void stop() {
            isCalledOff = true;
            pouring.lock();
            try {
                if (!isOver) {
                    isOver = true;
                    version.unpin();
                }
            } finally {
                pouring.unlock();
            }
        }
    }

    Folding(StoreState store) {
        this.store = store;
        sizes = store.tuning.folds();
    }

    private static boolean isKey(byte[] position) {
        return position.length <= KeyBytes.MAX_LENGTH;
    }

    private int leavesPerStep() {
        return Math.min(sizes.leavesPerStep(), store.data().pages.memory().allowancePages() / 16);
    }

    /** After damage, since folding again would fail every write, though few need that page. */
    boolean hasStopped() {
        return hasMetDamage;
    }

    boolean mayFold() {
        return !hasMetDamage && store.data().space.hasRoomToFold();
    }

    /** Between transactions: starts a step if one is due, and returns whether to {@link #finishStep} now. */
    boolean keepUp() {
        if (step == null) {
            if (!isOverLimit(1) || !mayFold()) {
                return false;
            }
            Version newest = store.data().versions.newest();
            Catalog.IndexState index = newest.catalog.indexes().get(nextIndex(newest.catalog, newest::hasDeltas));
            step = new Step(newest, Objects.requireNonNull(index));
            // Steps that the writer has finished may queue for a thread, and must not keep their memory meanwhile.
            WeakReference<Step> queued = new WeakReference<>(step);
            store.tuning.background().repeat(() -> {
                Step wanted = queued.get();
                return wanted != null && wanted.pourSome();
            });
        }
        return step.isOver || isOverLimit(SLACK);
    }

    /**
     * Larger deltas share each leaf that is written among more writes, but every flush copies them all. The two cost the
     * same at the square root. Large entries seldom share a leaf, and a disk that is filling up needs its room for rows.
     */
    private boolean isOverLimit(double times) {
        DataFile data = store.data();
        double bytes = data.deltas.imageBytes() / times;
        if (data.deltas.exceedsShareOfMemory(SHARE_OF_MEMORY * times)) {
            return true;
        }
        if (bytes <= sizes.minBytes()) {
            return false;
        }
        double used = (double) data.usedPages() * PageFormat.SIZE;
        double perFlush = store.tuning.log().maxBytes() * 0.75;
        return bytes > used / sizes.usedBytesPerDeltaByte()
                || bytes * bytes > used * perFlush / 2
                || bytes * bytes > IMAGE_BYTES_PER_WRITE * perFlush * data.deltas.entryCount()
                || bytes > store.room.pagesLeft(data) / 8.0 * PageFormat.SIZE;
    }

    /** Some index must have deltas. */
    private String nextIndex(Catalog catalog, Predicate<String> hasDeltas) {
        while (round.isEmpty() || !isKey(from) || !hasDeltas.test(round.element())) {
            round.poll();
            from = KeyBytes.START;
            if (round.isEmpty()) {
                round.addAll(catalog.indexes().names());
            }
        }
        return round.element();
    }

    /** Returns whether it folded anything. */
    boolean finishStep(Draft draft, CommitRecord record) {
        Step ending = Objects.requireNonNull(step);
        ending.stop();
        step = null;
        try (LeafRewrite rewrite = ending.rewrite) {
            String index = ending.index.definition().name();
            // The index may have been dropped or renamed since.
            while (draft.mayHaveDeltas(index) && isKey(from)) {
                from = fold(index, from, rewrite, draft, record);
                if (Arrays.compareUnsigned(from, ending.end) >= 0 && rewrite.leafCount() >= ending.leaves) {
                    break;
                }
            }
        }
        return !record.isEmpty();
    }

    /** Called after each write to a delta, and its record. */
    void afterAppend(Draft draft, CommitRecord record) {
        if (store.data().deltas.exceedsShareOfMemory(SHARE_IN_TRANSACTION) && mayFold()) {
            callOff();
            String index = nextIndex(draft.catalog(), draft::mayHaveDeltas);
            from = fold(index, from, draft, record);
        }
    }

    /** Folds the first deltas of an index, out of turn, and returns whether it had any. */
    boolean foldSome(String index, Draft draft, CommitRecord record) {
        callOff();
        try (LeafRewrite rewrite = new LeafRewrite(draft.pages().newFrames())) {
            byte[] key = KeyBytes.START;
            do {
                key = fold(index, key, rewrite, draft, record);
            } while (isKey(key) && rewrite.leafCount() < leavesPerStep());
        }
        return !record.isEmpty();
    }

    private byte[] fold(String index, byte[] key, Draft draft, CommitRecord record) {
        try (LeafRewrite rewrite = new LeafRewrite(draft.pages().newFrames())) {
            return fold(index, key, rewrite, draft, record);
        }
    }

    /** Folds the deltas of one parent, and returns where to go on. */
    private byte[] fold(String index, byte[] key, LeafRewrite rewrite, Draft draft, CommitRecord record) {
        try {
            byte[] end = draft.index(index).fold(key, rewrite);
            if (end == null) {
                return KeyBytes.END;
            }
            record.fold(index, key);
            return end;
        } catch (CorruptStoreException damage) {
            hasMetDamage = true;
            throw Damage.inIndex(damage, index);
        }
    }

    /** Drops the step that is under way, with its pin and its memory. */
    void callOff() {
        if (step != null) {
            step.stop();
            step.rewrite.close();
            step = null;
        }
    }
}
