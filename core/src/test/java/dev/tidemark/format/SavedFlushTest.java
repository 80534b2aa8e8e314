package dev.tidemark.format;

import dev.tidemark.Options;
import dev.tidemark.Store;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Release 0.2.0 was killed during a flush: the header names a buffer, and both logs have buffered writes and merges. */
class SavedFlushTest {
    @TempDir
    Path directory;

    @Test
    void itsBufferAndBothLogsReadBack() throws IOException {
        SampleStore.copySaved("format-2-flush", directory);
        try (Store store = Store.open(directory, Options.defaults().withCreateIfMissing(false))) {
            SavedStoreTest.assertHoldsItsListing(store, directory, 2000);
        }
    }
}
