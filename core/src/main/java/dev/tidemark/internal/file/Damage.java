package dev.tidemark.internal.file;

import dev.tidemark.CorruptStoreException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;

/** Adds to a {@link CorruptStoreException} what only the layers above the damaged page know, without a public setter. */
public final class Damage {
    private static final VarHandle INDEX = findIndex();

    private Damage() {}

    private static VarHandle findIndex() {
        try {
            return MethodHandles.privateLookupIn(CorruptStoreException.class, MethodHandles.lookup())
                    .findVarHandle(CorruptStoreException.class, "index", String.class);
        } catch (ReflectiveOperationException impossible) {
            throw new LinkageError("CorruptStoreException has changed", impossible);
        }
    }

    /** Names the index, unless one is named already, and returns {@code damage}. */
    public static CorruptStoreException inIndex(CorruptStoreException damage, String name) {
        if (damage.index().isEmpty()) {
            INDEX.set(damage, name);
        }
        return damage;
    }
}
