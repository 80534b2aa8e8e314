package dev.tidemark.internal.page;

import static dev.tidemark.internal.page.PageFormat.SIZE;

import dev.tidemark.TidemarkException;
import dev.tidemark.internal.file.DiskFile;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The pages of a file that may be damaged anywhere. Nothing is mapped: each read makes a copy and checks it. */
public record PageCopies(DiskFile file) implements PageSource {
    /** The page is not the one that was asked for. The others may be whole. */
    public static final class UnreadableException extends TidemarkException {
        private static final long serialVersionUID = 1;

        private UnreadableException(String message) {
            super(message);
        }

        public String why() {
            return String.valueOf(getMessage());
        }
    }

    /** What an intact page says of itself. */
    public record Stamp(long generation, boolean isLeaf, boolean isManifest) {}

    public int pageCount() {
        return (int) Math.min(file.length() / SIZE, FreeList.MAX_PAGES);
    }

    @Override
    public void read(int page, long generation, PageView view) {
        ByteBuffer copy = ByteBuffer.allocate(SIZE);
        if (page < 0 || !file.read((long) page * SIZE, copy.array())) {
            throw unreadable(page, "the file ends before it");
        }
        if (!PageFormat.isIntact(copy.array(), page)) {
            throw unreadable(page, "its checksum does not match");
        }
        if (PageFormat.generation(copy, 0) != generation) {
            throw unreadable(page, "it is not the version that was last written there");
        }
        view.pointAt(copy, 0, page, generation);
    }

    /** For a page that no pointer leads to. Null unless it is intact. */
    public @Nullable Stamp stampOf(int page) {
        ByteBuffer copy = ByteBuffer.allocate(SIZE);
        if (!file.read((long) page * SIZE, copy.array()) || !PageFormat.isIntact(copy.array(), page)) {
            return null;
        }
        int kind = PageFormat.kind(copy, 0);
        return new Stamp(PageFormat.generation(copy, 0), kind == 1, kind == PageFormat.CHAIN);
    }

    private UnreadableException unreadable(int page, String why) {
        return new UnreadableException(file.name() + " is damaged at page " + page + ": " + why);
    }
}
