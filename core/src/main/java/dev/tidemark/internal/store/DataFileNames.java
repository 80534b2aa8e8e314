package dev.tidemark.internal.store;

import java.util.Comparator;
import java.util.List;
import java.util.regex.Pattern;

/**
 * Which of a directory's files is its data file. Windows cannot replace a file that is in use, so there each compaction
 * takes the next number, and the highest wins. A file gets such a name only when it is whole and durable.
 */
public final class DataFileNames {
    private static final Pattern NAME = Pattern.compile(Pattern.quote(StoreDirectory.DATA) + "(?:-([1-9]\\d{0,17}))?");

    private DataFileNames() {}

    /** The data file last, after those that it has replaced. */
    static List<String> among(List<String> files) {
        return files.stream()
                .filter(NAME.asMatchPredicate())
                .sorted(Comparator.comparingLong(DataFileNames::numberOf))
                .toList();
    }

    /** That of a new store, if there is none. */
    public static String current(List<String> files) {
        List<String> names = among(files);
        return names.isEmpty() ? StoreDirectory.DATA : names.get(names.size() - 1);
    }

    static String after(String name) {
        return StoreDirectory.DATA + "-" + (numberOf(name) + 1);
    }

    private static long numberOf(String name) {
        return name.equals(StoreDirectory.DATA) ? 0 : Long.parseLong(name.substring(StoreDirectory.DATA.length() + 1));
    }
}
