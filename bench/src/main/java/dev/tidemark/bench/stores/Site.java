package dev.tidemark.bench.stores;

import java.nio.file.Path;

/** Where a store lives, how many rows to size it for if it must be told, and what will be asked of it. */
public record Site(Path folder, long rows, Use use) {}
