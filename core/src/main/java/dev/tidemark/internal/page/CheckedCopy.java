package dev.tidemark.internal.page;

import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The source of a copy of many pages. A mapped page can change at any time, so each is checked
 * before its first byte is copied and again after its last.
 */
public final class CheckedCopy implements PageSource {
    private final PageSource checking;
    private final Set<PageView> inUse = Collections.newSetFromMap(new IdentityHashMap<>());
    private final PageView spare = new PageView();

    private CheckedCopy(PageSource checking) {
        this.checking = checking;
    }

    /** {@code checking} must check a page each time that it reads one. */
    public static void run(PageSource checking, Consumer<PageSource> copy) {
        CheckedCopy source = new CheckedCopy(checking);
        try {
            copy.accept(source);
        } finally {
            // Also after a failure, which damage may have caused.
            source.inUse.forEach(source::checkAgain);
        }
    }

    @Override
    public void read(int page, long generation, PageView view) {
        if (view.page() == page && view.generation() == generation && inUse.contains(view)) {
            return;
        }
        if (inUse.remove(view)) {
            checkAgain(view);
        }
        checking.read(page, generation, view);
        inUse.add(view);
    }

    private void checkAgain(PageView view) {
        checking.read(view.page(), view.generation(), spare);
    }
}
