package dev.tidemark.internal.delta;

import java.lang.invoke.VarHandle;
import java.nio.ByteBuffer;
import java.util.Objects;

/** A reusable copy of the entries of one delta that a view sees. */
public final class DeltaCopy {
    private static final byte[] EMPTY = {};

    /** The entries, end to end, up to {@link #length}. */
    public byte[] bytes = EMPTY;

    public int length;

    public void take(DeltaView view, Delta delta) {
        Deltas deltas = Objects.requireNonNull(view.deltas());
        int stored = delta.storedBytes();
        int changes;
        boolean isAllSeen;
        do {
            changes = delta.changes;
            VarHandle.acquireFence();
            length = delta.length;
            VarHandle.acquireFence();
            int address = delta.address;
            // The slabs are read after the address, or they might not have its block yet.
            VarHandle.acquireFence();
            isAllSeen = delta.stamp <= view.through();
            if (bytes.length < length) {
                bytes = new byte[Math.max(length, 2 * bytes.length)];
            }
            ByteBuffer slab = deltas.memory.slabOf(address);
            if (slab != null && length > stored) {
                slab.get(DeltaMemory.offsetOf(address), bytes, stored, length - stored);
            }
            VarHandle.acquireFence();
        } while (changes != delta.changes);

        if (stored > 0) {
            Objects.requireNonNull(deltas.stored).another().read(delta.storedAt, bytes, stored);
        }
        if (!isAllSeen) {
            int seen = delta.inherited;
            while (seen < length && delta.firstStamp + Entry.stamp(bytes, seen) <= view.through()) {
                seen = Entry.end(bytes, seen);
            }
            length = seen;
        }
    }

    /** Where the newest entry for a key is, or -1. {@code place} is the key's in the leaf. */
    public int find(DeltaView view, Delta delta, int place, byte[] key) {
        int newest = -1;
        if (delta.mayHave(place)) {
            take(view, delta);
            for (int at = 0; at < length; at = Entry.end(bytes, at)) {
                if (Entry.place(bytes, at) == place
                        && ((place & 1) != 0 || Entry.compareKey(bytes, at, key, 0, key.length) == 0)) {
                    newest = at;
                }
            }
        }
        return newest;
    }
}
