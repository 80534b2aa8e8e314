package dev.tidemark.work;

import dev.tidemark.Key;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;

/**
 * The work that threads of this process are handling, from the moment it is chosen until its outcome is committed.
 * Hold this object's monitor to read rows and take them in one step.
 */
final class InHand {
    private final Set<Key> keys = new HashSet<>();
    private final Runnable afterRelease;

    InHand() {
        this(() -> {});
    }

    InHand(Runnable afterRelease) {
        this.afterRelease = afterRelease;
    }

    synchronized boolean holds(Key key) {
        return keys.contains(key);
    }

    /** Returns false if someone has it already. */
    synchronized boolean take(Key key) {
        return keys.add(key);
    }

    void release(Collection<Key> released) {
        synchronized (this) {
            released.forEach(keys::remove);
        }
        afterRelease.run();
    }
}
