package dev.tidemark.work.backfill;

import dev.tidemark.Key;
import dev.tidemark.Owner;
import dev.tidemark.Store;
import dev.tidemark.work.shared.WorkflowCommitter;
import java.util.HashMap;
import java.util.Map;
import java.util.NavigableSet;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.AtomicReference;

/**
 * What the running slices of one job share, whichever {@link Backfill} they came through. It lasts as long as they do,
 * and its monitor is held to hand a parent out or take it back.
 */
public final class SliceGroup implements AutoCloseable {
    private record Id(Store store, String name, long resets) {}

    private static final Map<Id, SliceGroup> RUNNING = new HashMap<>();

    /** The newest list that a slice brought. It is replaced under the writer lock. */
    final AtomicReference<ParentList.Reach> list = new AtomicReference<>(ParentList.Reach.NONE);

    private final Id id;
    private final ConcurrentSkipListMap<Key, WorkflowCommitter> underWay = new ConcurrentSkipListMap<>();
    private int slices;

    private SliceGroup(Id id) {
        this.id = id;
    }

    public static SliceGroup join(Store store, String name, long resets) {
        synchronized (RUNNING) {
            SliceGroup group = RUNNING.computeIfAbsent(new Id(store, name, resets), SliceGroup::new);
            group.slices++;
            return group;
        }
    }

    public long resets() {
        return id.resets();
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
        synchronized (RUNNING) {
            if (--slices == 0) {
                RUNNING.remove(id);
            }
        }
    }
}
