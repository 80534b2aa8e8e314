package dev.tidemark;

import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a store, and ends by verifying it, which also finds leaked pages. */
abstract class WithStore {
    static final byte[] EMPTY = {};

    @TempDir
    Path directory;

    Store store;

    @BeforeEach
    void open() {
        store = TestStores.openPaused(directory, TestStores.BUFFERED);
    }

    void reopen() {
        store.close();
        open();
    }

    @AfterEach
    void verifyAndClose() {
        try (Store closing = store) {
            closing.verify();
        }
    }
}
