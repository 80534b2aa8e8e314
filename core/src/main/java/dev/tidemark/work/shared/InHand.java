package dev.tidemark.work.shared;

import static java.util.Objects.requireNonNullElse;

import dev.tidemark.Key;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.WeakHashMap;

/**
 * The work that threads of this process are handling, from the moment it is chosen until its outcome is committed.
 * Hold this object's monitor to read rows and take them in one step.
 */
public final class InHand {
    private static final Map<Object, Map<String, InHand>> OF_DRAINS = new WeakHashMap<>();

    private final Set<Key> keys = new HashSet<>();
    private final Runnable afterRelease;

    public InHand(Runnable afterRelease) {
        this.afterRelease = afterRelease;
    }

    /** Shared by every opening of a drain under the same owner, or under none. */
    public static synchronized InHand ofDrain(WorkflowCommitter committer, String name) {
        return OF_DRAINS
                .computeIfAbsent(requireNonNullElse(committer.owner(), committer.store()), unused -> new HashMap<>())
                .computeIfAbsent(name, unused -> new InHand(() -> {}));
    }

    public synchronized boolean isEmpty() {
        return keys.isEmpty();
    }

    public synchronized boolean holds(Key key) {
        return keys.contains(key);
    }

    /** Returns false if someone has it already. */
    public synchronized boolean take(Key key) {
        return keys.add(key);
    }

    public void release(Collection<Key> released) {
        synchronized (this) {
            released.forEach(keys::remove);
        }
        afterRelease.run();
    }
}
