package dev.tidemark.model;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.random.RandomGenerator;

/**
 * The manual's limits and the format's thresholds, and sizes drawn beside them. They are written out here, so that a
 * limit that moves in the code fails a test.
 */
public final class Edges {
    public static final int KEY_BYTES = 1024;
    public static final int NAME_BYTES = 255;
    public static final int COLUMNS = 16;
    static final int VALUE_BYTES = 64 << 20;

    static final int CELL_BYTES = 2024;
    static final int CELLS_PER_PAGE = 255;
    static final int VALUE_PAGE_BYTES = 4080;
    static final int LONGEST_IN_PIECES_OF_A_PAGE = 3399;
    static final int LISTED_VALUE_PAGES = 17;
    static final int PAGES_PER_DIRECTORY = 1020;
    static final int LOG_RECORD_BYTES = 1 << 20;
    static final int PAGE_BUDGET_BYTES = 4 << 20;
    static final int ROWS_PER_BATCH = 1024;
    static final int ID_BYTES = 8;

    private static final String[] LETTERS = {"n", "\0", "\u00E9", "\u20AC", "\uD83D\uDE00"};

    private Edges() {}

    public static int pick(RandomGenerator random, int... choices) {
        return choices[random.nextInt(choices.length)];
    }

    /** One of the thresholds, or one less, or one more. */
    public static int around(RandomGenerator random, int... thresholds) {
        return pick(random, thresholds) + random.nextInt(3) - 1;
    }

    /** The limit, or a little less. */
    public static int upTo(RandomGenerator random, int limit) {
        return limit - pick(random, 0, 0, 1, random.nextInt(1 + limit / 16));
    }

    /** A length at which a value leaves its key's cell or needs one more page, or now and then a directory page. */
    public static int valueBytes(RandomGenerator random, int keyBytes) {
        int inline = CELL_BYTES - ID_BYTES - keyBytes;
        return random.nextInt(20) == 0
                ? around(random, LISTED_VALUE_PAGES * VALUE_PAGE_BYTES)
                : around(random, inline, inline, LONGEST_IN_PIECES_OF_A_PAGE, VALUE_PAGE_BYTES, 2 * VALUE_PAGE_BYTES);
    }

    /** A name of exactly {@code bytes} in UTF-8, in letters of any one width, that differs from others at its end. */
    static String name(RandomGenerator random, int bytes, String end) {
        String letter = LETTERS[random.nextInt(LETTERS.length)];
        int width = letter.getBytes(UTF_8).length;
        int room = bytes - end.length();
        return letter.repeat(room / width) + "n".repeat(room % width) + end;
    }

    /** A name that is as short or as long as it can be, or nearly so. */
    static String legalName(RandomGenerator random, String end) {
        return name(random, random.nextBoolean() ? end.length() : upTo(random, NAME_BYTES), end);
    }
}
