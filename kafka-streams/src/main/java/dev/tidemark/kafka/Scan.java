package dev.tidemark.kafka;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Reads a span in growing pages, each from the key where the last one ended. It pins nothing, and survives any write. */
final class Scan implements Source {
    private static final int FIRST_PAGE_ROWS = 16;
    private static final int MAX_PAGE_ROWS = 512;

    private final View view;
    private final Function<Tables, ByteTable> table;
    private final List<Entry> page = new ArrayList<>();
    private Span unread;
    private boolean hasMore = true;
    private int limit = FIRST_PAGE_ROWS;
    private int taken;

    Scan(View view, Function<Tables, ByteTable> table, Span span) {
        this.view = view;
        this.table = table;
        unread = span;
    }

    @Override
    public @Nullable Entry next() {
        if (taken == page.size() && hasMore) {
            if (taken > 0) {
                unread = unread.past(page.get(taken - 1));
            }
            page.clear();
            taken = 0;
            hasMore = view.read(tables -> table.apply(tables).read(unread, limit, page));
            limit = Math.min(2 * limit, MAX_PAGE_ROWS);
        }
        return taken < page.size() ? page.get(taken++) : null;
    }
}
