package dev.tidemark.sim;

/** A call, or half of one, that changes a simulated disk. {@code file} is the name that it was opened by, or "" for the directory. */
public record Step(Kind kind, String file) {
    public enum Kind {
        CREATE,
        WRITE,
        /** The rest of a write through a mapping, of which any part is stored already. */
        FINISH_WRITE,
        SET_LENGTH,
        SYNC,
        RENAME,
        DELETE,
        SYNC_DIRECTORY
    }

    public boolean isWrite() {
        return kind == Kind.WRITE || kind == Kind.FINISH_WRITE;
    }

    public boolean isSync() {
        return kind == Kind.SYNC || kind == Kind.SYNC_DIRECTORY;
    }

    @Override
    public String toString() {
        return kind + " " + file;
    }
}
