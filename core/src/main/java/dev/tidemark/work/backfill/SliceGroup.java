package dev.tidemark.work.backfill;

import dev.tidemark.Key;
import dev.tidemark.Owner;
import dev.tidemark.Store;
import dev.tidemark.work.shared.Attachment;
import dev.tidemark.work.shared.WorkflowCommitter;
import java.util.NavigableSet;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicReference;

/**
 * What the running slices of one job share, whichever opening they came through. Its monitor is held to hand a parent out or take it back.
 */
public final class SliceGroup implements AutoCloseable {
    /** The newest list that a slice brought. It is replaced under the writer lock. */
    final AtomicReference<ParentList.Reach> list = new AtomicReference<>(ParentList.Reach.NONE);

    private final long resets;
    private final ConcurrentSkipListMap<Key, WorkflowCommitter> underWay = new ConcurrentSkipListMap<>();
    private int slices;

    private SliceGroup(long resets) {
        this.resets = resets;
    }

    public static SliceGroup join(Store store, String name, long resets) {
        SliceGroup group = Attachment.share(store, SliceGroup.class, () -> new SliceGroup(resets), name, resets);
        synchronized (group.list) {
            group.slices++;
        }
        return group;
    }

    public long resets() {
        return resets;
    }

    public NavigableSet<Key> underWay() {
        return underWay.keySet();
    }

    public boolean isUnderWay(Key parent) {
        return underWay.containsKey(parent);
    }

    void claim(Key parent, WorkflowCommitter committer) {
        underWay.put(parent, committer);
    }

    public void release(Key parent, WorkflowCommitter committer) {
        underWay.remove(parent, committer);
    }

    /** A fenced owner's handler can commit nothing, and its successor must not wait for it. */
    void releaseFenced() {
        underWay.values().removeIf(committer -> {
            Owner owner = committer.owner();
            return owner != null && !owner.isCurrent();
        });
    }

    @Override
    public void close() {
        synchronized (list) {
            if (--slices == 0) {
                list.set(ParentList.Reach.NONE);
            }
        }
    }
}
