package dev.tidemark.table;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.Column;
import java.io.ByteArrayOutputStream;
import java.time.Instant;
import java.util.UUID;

/** Stand-ins for key parts that sort the other way, so that the store needs no descending columns of its own. */
final class Descending {
    /** Mirroring about the middle of all instants keeps each one valid. */
    private static final long FIRST_PLUS_LAST_SECOND = Instant.MIN.getEpochSecond() + Instant.MAX.getEpochSecond();

    private static final long LAST_NANO = 999_999_999;

    private Descending() {}

    static Column standIn(Column column) {
        return column.type() == Column.Type.TEXT ? Column.bytes(column.name()) : column;
    }

    static Object standIn(Object part) {
        if (part instanceof Long number) {
            return ~number;
        } else if (part instanceof Instant time) {
            return Instant.ofEpochSecond(FIRST_PLUS_LAST_SECOND - time.getEpochSecond(), LAST_NANO - time.getNano());
        } else if (part instanceof UUID uuid) {
            return new UUID(~uuid.getMostSignificantBits(), ~uuid.getLeastSignificantBits());
        }
        return complement(part instanceof String text ? text.getBytes(UTF_8) : (byte[]) part);
    }

    /** Ends in FF, and escapes FE and FF before that, so that "a" comes after "ab". */
    private static byte[] complement(byte[] bytes) {
        ByteArrayOutputStream out = new ByteArrayOutputStream(bytes.length + 1);
        for (byte value : bytes) {
            boolean isEscaped = value == 0 || value == 1;
            if (isEscaped) {
                out.write(0xFE);
            }
            out.write(isEscaped ? 0xFE - value : ~value);
        }
        out.write(0xFF);
        return out.toByteArray();
    }
}
