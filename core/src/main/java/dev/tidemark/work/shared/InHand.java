package dev.tidemark.work.shared;

import dev.tidemark.Key;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The work that threads of this process are handling, from the moment it is chosen until its outcome is committed.
 * Hold this object's monitor to read rows and take them in one step.
 */
public final class InHand {
    private final Set<Key> keys = new HashSet<>();
    private final Consumer<List<Key>> afterRelease;

    public InHand(Consumer<List<Key>> afterRelease) {
        this.afterRelease = afterRelease;
    }

    public synchronized boolean isEmpty() {
        return keys.isEmpty();
    }

    public synchronized boolean holds(Key key) {
        return keys.contains(key);
    }

    public synchronized Set<Key> all() {
        return Set.copyOf(keys);
    }

    /** Returns false if someone has it already. */
    public synchronized boolean take(Key key) {
        return keys.add(key);
    }

    public void release(List<Key> released) {
        synchronized (this) {
            released.forEach(keys::remove);
        }
        afterRelease.accept(released);
    }
}
