package dev.tidemark.model;

import static dev.tidemark.model.Edges.around;
import static dev.tidemark.model.Edges.pick;
import static dev.tidemark.model.Edges.upTo;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.tidemark.Column;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.UUID;
import java.util.stream.IntStream;

/** The name and columns of a random index, and the kind of keys and values that a history gives it. */
final class Shape {
    private static final long[] EDGE_NUMBERS = {Long.MIN_VALUE, -1, 0, 255, 256, Long.MAX_VALUE};
    private static final String[] LETTERS = {"a", "b", "\0", "\1", "\2", "\uFFFF", "\uD83D\uDE00"};
    private static final byte[] OCTETS = {0, 1, 2, 127, -128, -1};
    private static final int DIGITS = 4;

    final String name;
    final Column[] columns;

    private final Random random;
    private final int spread;
    /** The length that keys are padded to, or 0. */
    private final int keyBytes;

    private final int paddedColumn;
    private final String paddingLetter;
    private final byte paddingOctet;
    /** The column in which the keys of a run differ. */
    private final int countingColumn;

    private final int usualValueBytes;
    private final int oddValuePercent;
    /** What the keys of a run share. */
    private List<Object> stem;

    private int lowest = 1 << (6 * DIGITS - 1);
    private int highest = lowest;

    Shape(Random random) {
        this.random = random;
        name = Edges.legalName(random, "r");
        // Only the smallest rows fill a page by their number.
        boolean isTiny = random.nextInt(8) == 0;
        int count = isTiny ? 1 : pick(random, 1, 1, 2, 2, 2, 3, 3, upTo(random, Edges.COLUMNS));
        keyBytes = isTiny || random.nextInt(4) == 0 ? 0 : someKeyBytes();
        countingColumn = random.nextBoolean() ? count - 1 : random.nextInt(count);
        paddedColumn = random.nextBoolean() ? 0 : random.nextInt(count);
        paddingLetter = LETTERS[random.nextInt(LETTERS.length)];
        paddingOctet = OCTETS[random.nextInt(OCTETS.length)];
        columns = new Column[count];
        for (int i = 0; i < count; i++) {
            boolean mustStretch = i == paddedColumn && (isTiny || keyBytes > 0);
            columns[i] = new Column(Edges.legalName(random, Integer.toHexString(i)), someType(mustStretch));
        }
        spread = pick(random, 20, 3000, 1 << 30);
        usualValueBytes = isTiny ? 0 : pick(random, 0, 8, 32, 32, 300, random.nextInt(Edges.CELL_BYTES));
        // Only short keys have their values cut into pieces.
        oddValuePercent = isTiny ? 0 : keyBytes < 64 ? pick(random, 0, 2, 30, 90) : pick(random, 0, 0, 2, 30);
        stem = randomParts();
    }

    private int someKeyBytes() {
        return random.nextBoolean() ? upTo(random, Edges.KEY_BYTES) : random.nextInt(pick(random, 64, Edges.KEY_BYTES));
    }

    private Column.Type someType(boolean mustStretch) {
        if (mustStretch) {
            return random.nextBoolean() ? Column.Type.TEXT : Column.Type.BYTES;
        }
        return random.nextInt(3) == 0
                ? Column.Type.INT64
                : List.of(Column.Type.values()).get(random.nextInt(5));
    }

    Parts randomKey() {
        return padded(randomParts(), random.nextInt(4) > 0 ? keyBytes : random.nextInt(keyBytes + 1));
    }

    /** Neighbouring keys in ascending order. They lie above the earlier runs, below them, or among them. */
    List<Parts> run(int count) {
        if (random.nextInt(8) == 0) {
            stem = randomParts();
        }
        int first = pick(random, highest, lowest - count, lowest + random.nextInt(highest - lowest + 1));
        lowest = Math.min(lowest, first);
        highest = Math.max(highest, first + count);
        int bytes = keyBytes == 0 || random.nextInt(8) > 0 ? keyBytes : someKeyBytes();
        return IntStream.range(first, first + count)
                .mapToObj(number -> {
                    List<Object> parts = new ArrayList<>(stem);
                    parts.set(countingColumn, numbered(columns[countingColumn].type(), number));
                    return padded(parts, bytes);
                })
                .toList();
    }

    private static Object numbered(Column.Type type, int number) {
        byte[] digits = new byte[DIGITS];
        for (int i = 0; i < DIGITS; i++) {
            digits[i] = (byte) ('0' + ((number >> (6 * (DIGITS - 1 - i))) & 63));
        }
        return switch (type) {
            case INT64 -> (long) number - (1 << (6 * DIGITS - 1));
            case INSTANT -> Instant.ofEpochMilli(number);
            case TEXT -> new String(digits, ISO_8859_1);
            case BYTES -> digits;
            case UUID -> new UUID(7, number);
        };
    }

    /** A key of the index's types that is one byte too long, if they allow one. */
    List<Object> overlongKey() {
        Parts key = padded(randomParts(), Edges.KEY_BYTES + 1);
        return key.encodedBytes() > Edges.KEY_BYTES ? key.values() : List.of("a".repeat(Edges.KEY_BYTES));
    }

    /** Puts a prefix before one part, so that the key is encoded in exactly {@code bytes}. */
    private Parts padded(List<Object> parts, int bytes) {
        int room = Math.max(0, bytes - new Parts(parts).encodedBytes());
        if (parts.get(paddedColumn) instanceof String text) {
            int width = new Parts(List.of(paddingLetter)).encodedBytes() - 1;
            parts.set(paddedColumn, paddingLetter.repeat(room / width) + "a".repeat(room % width) + text);
        } else if (parts.get(paddedColumn) instanceof byte[] tail) {
            int repeats = paddingOctet == 0 || paddingOctet == 1 ? room / 2 : room;
            int prefixBytes = repeats == room ? room : repeats + room % 2;
            byte[] joined = new byte[prefixBytes + tail.length];
            Arrays.fill(joined, 0, repeats, paddingOctet);
            Arrays.fill(joined, repeats, prefixBytes, (byte) 'a');
            System.arraycopy(tail, 0, joined, prefixBytes, tail.length);
            parts.set(paddedColumn, joined);
        }
        return new Parts(parts);
    }

    private List<Object> randomParts() {
        List<Object> parts = new ArrayList<>();
        for (Column column : columns) {
            parts.add(randomPart(column.type()));
        }
        return parts;
    }

    private Object randomPart(Column.Type type) {
        boolean isEdge = random.nextInt(40) == 0;
        long number = isEdge ? EDGE_NUMBERS[random.nextInt(EDGE_NUMBERS.length)] : random.nextInt(spread) - spread / 2;
        return switch (type) {
            case INT64 -> number;
            case INSTANT ->
                isEdge ? (number < 0 ? Instant.MIN : Instant.MAX) : Instant.EPOCH.plusNanos(number * 1_000_003);
            case TEXT -> randomText();
            case BYTES -> randomBytes();
            case UUID -> new UUID(isEdge ? -1 : random.nextInt(3) - 1, number);
        };
    }

    private String randomText() {
        StringBuilder text = new StringBuilder();
        for (int left = random.nextInt(6); left > 0; left--) {
            text.append(LETTERS[random.nextInt(LETTERS.length)]);
        }
        return text.toString();
    }

    private byte[] randomBytes() {
        byte[] bytes = new byte[random.nextInt(columns.length == 1 && keyBytes == 0 ? 5 : 12)];
        for (int i = 0; i < bytes.length; i++) {
            bytes[i] = OCTETS[random.nextInt(OCTETS.length)];
        }
        return bytes;
    }

    byte[] valueFor(Parts key) {
        int length = usualValueBytes;
        if (random.nextInt(100) < oddValuePercent) {
            length = random.nextInt(3) == 0
                    ? Edges.valueBytes(random, key.encodedBytes())
                    : random.nextInt(pick(random, 10, 10, 200, 200, 2100, 9000));
        }
        byte[] value = new byte[length];
        random.nextBytes(value);
        return value;
    }

    /** A number of rows: a few, any, or about as many as fill a page or a batch. */
    int someCount() {
        return switch (random.nextInt(12)) {
            case 0 -> around(random, Edges.CELLS_PER_PAGE, Edges.CELLS_PER_PAGE, Edges.ROWS_PER_BATCH);
            case 1, 2, 3, 4 -> 1 + random.nextInt(5);
            default -> 1 + random.nextInt(300);
        };
    }

    @Override
    public String toString() {
        return Arrays.stream(columns).map(Column::type).toList() + " keys padded to " + keyBytes + " bytes, values of "
                + usualValueBytes + " bytes";
    }
}
