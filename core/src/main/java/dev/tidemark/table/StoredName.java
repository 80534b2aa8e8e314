package dev.tidemark.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.List;
import java.util.stream.Stream;

/** The name of every index, watermark and backfill that a table keeps. These are part of the stored format. */
enum StoredName {
    DEFINITION("tidemark.table/"),
    ROWS("tidemark.table.rows/"),
    LAST_ID("tidemark.table.id/"),
    // The rest belong to one secondary index, and end in "table/index".
    STATE("tidemark.table.state/"),
    ENTRIES("tidemark.table.entries/"),
    KEYS("tidemark.table.keys/"),
    RUNS("tidemark.table.runs/"),
    BUILD("tidemark.table.build/");

    // Together they leave room for the rest of a build's name, within the limit on a backfill's.
    static final int MAX_TABLE_BYTES = 100;
    static final int MAX_INDEX_BYTES = 60;

    private final String prefix;

    StoredName(String prefix) {
        this.prefix = prefix;
    }

    static String checked(String name, String what, int maxBytes) {
        int bytes = name.getBytes(UTF_8).length;
        if (bytes == 0 || bytes > maxBytes) {
            throw new IllegalArgumentException(what + " takes 1 to " + maxBytes + " UTF-8 bytes, not " + bytes);
        }
        return name;
    }

    String of(String table) {
        return prefix + table;
    }

    String of(String table, String index) {
        return prefix + table + "/" + index;
    }

    /** The tables that have a name of this kind. */
    Stream<String> tablesAmong(List<String> storedNames) {
        return storedNames.stream()
                .filter(name -> name.startsWith(prefix))
                .map(name -> name.substring(prefix.length()));
    }

    /** What follows the table's name in each of its names of this kind. Only a table's name can have a slash. */
    List<String> among(List<String> storedNames, String table) {
        String start = of(table, "");
        return storedNames.stream()
                .filter(name -> name.startsWith(start) && name.indexOf('/', start.length()) < 0)
                .map(name -> name.substring(start.length()))
                .toList();
    }
}
