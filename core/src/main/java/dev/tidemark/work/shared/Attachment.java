package dev.tidemark.work.shared;

import dev.tidemark.Store;
import java.lang.ref.WeakReference;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;

/** What the openings of a workflow share in memory. It hangs on their store, and lasts while one of them is in use. */
public final class Attachment {
    private final Map<List<Object>, WeakReference<Object>> shared = new HashMap<>();
    private int pruneAtSize;

    private Attachment() {}

    /** The one object of this type for a scope, such as an owner and a workflow's name. */
    public static <T> T share(Store store, Class<T> type, Supplier<T> maker, Object... scope) {
        return type.cast(store.attachment(Attachment.class, Attachment::new).get(List.of(type, List.of(scope)), maker));
    }

    private synchronized Object get(List<Object> key, Supplier<?> maker) {
        Object value = shared.containsKey(key) ? shared.get(key).get() : null;
        if (value == null) {
            if (shared.size() >= pruneAtSize) {
                shared.values().removeIf(unused -> unused.refersTo(null));
                pruneAtSize = 2 * shared.size();
            }
            value = maker.get();
            shared.put(key, new WeakReference<>(value));
        }
        return value;
    }
}
