package dev.tidemark.work.backfill;

import dev.tidemark.Key;
import dev.tidemark.work.Slice;
import dev.tidemark.work.backfill.BackfillView.Writing;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/**
 * A few parents, each with an optional key, kept in watermarks so that they take no page. The slots have no gaps.
 *
 * <pre>
 * name/0, name/1, ...      a parent
 * name/0=, name/1=, ...    its key, if it has one
 * </pre>
 */
public record ParentSlots(String name) {
    /** Each call may read every slot. This many hold all that the widest slice has under way, twice over. */
    static final int MAX_SLOTS = 2 * Slice.MAX_WORKERS;

    public List<Key> parents(BackfillView view) {
        List<Key> parents = new ArrayList<>();
        for (Optional<Key> parent = view.watermark(parentName(0));
                parent.isPresent();
                parent = view.watermark(parentName(parents.size()))) {
            parents.add(parent.get());
        }
        return parents;
    }

    public Optional<Key> value(BackfillView view, int slot) {
        return view.watermark(valueName(slot));
    }

    public void put(Writing view, Key parent, Optional<Key> value) {
        List<Key> parents = parents(view);
        int slot = parents.contains(parent) ? parents.indexOf(parent) : parents.size();
        if (slot < MAX_SLOTS) {
            set(view, slot, Optional.of(parent), value);
        }
    }

    public boolean remove(Writing view, Key parent) {
        List<Key> parents = parents(view);
        int slot = parents.indexOf(parent);
        if (slot >= 0) {
            int last = parents.size() - 1;
            set(view, slot, Optional.of(parents.get(last)), value(view, last));
            set(view, last, Optional.empty(), Optional.empty());
        }
        return slot >= 0;
    }

    public void clear(Writing view) {
        for (int slot = parents(view).size() - 1; slot >= 0; slot--) {
            set(view, slot, Optional.empty(), Optional.empty());
        }
    }

    private void set(Writing view, int slot, Optional<Key> parent, Optional<Key> value) {
        view.set(parentName(slot), parent);
        view.set(valueName(slot), value);
    }

    private String parentName(int slot) {
        return name + "/" + slot;
    }

    private String valueName(int slot) {
        return parentName(slot) + "=";
    }
}
