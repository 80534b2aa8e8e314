package dev.tidemark.cli.store;

import dev.tidemark.Index;
import dev.tidemark.Range;
import dev.tidemark.Store;
import java.io.IOException;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** A command on the rows of one index that lie within the user's bounds. */
abstract class RangeCommand extends StoreCommand {
    @Parameters(index = "1", paramLabel = "INDEX", description = "The index's name.")
    private String indexName;

    @Mixin
    Bounds bounds;

    abstract void execute(Index index, Range range, Progress progress) throws IOException;

    boolean writes() {
        return false;
    }

    @Override
    final void execute(Progress progress) throws IOException {
        try (Store store = writes() ? open() : openReadOnly()) {
            Index index = store.index(existingIndex(store, indexName));
            if (writes()) {
                WorkflowIndexes.refuse(indexName);
            }
            execute(index, bounds.toRange(index.columns()), progress);
        }
    }
}
