package dev.tidemark.work;

import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Level;
import java.util.logging.Logger;

/** Collects Tidemark's warnings and errors until it is closed, and prints none. */
final class LogLines implements AutoCloseable {
    final List<String> lines = new CopyOnWriteArrayList<>();

    private final Logger logger = Logger.getLogger("dev.tidemark");
    private final Level usualLevel = logger.getLevel();

    LogLines() {
        logger.setFilter(record -> !lines.add(record.getLevel() + " " + record.getMessage()));
        logger.setLevel(Level.WARNING);
    }

    @Override
    public void close() {
        logger.setLevel(usualLevel);
        logger.setFilter(null);
    }
}
