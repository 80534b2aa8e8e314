package dev.tidemark;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.internal.tree.KeyBytes;
import java.time.Instant;
import java.util.Arrays;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/**
 * Key parts as bytes whose unsigned order is the parts' order.
 *
 * <pre>
 * int64        8 bytes, with the sign bit flipped
 * instant      the epoch second as an int64, then 4 bytes of nanoseconds
 * text, bytes  the UTF-8 or the bytes, with 00 written as 01 01 and 01 as 01 02, then 00
 * uuid         16 bytes
 * </pre>
 *
 * No part's bytes start another's of the same type. So parts can simply be joined, and the keys that share their first
 * parts are exactly those that share those bytes.
 */
final class KeyEncoding {
    private static final int INSTANT_BYTES = 12;
    private static final int UUID_BYTES = 16;
    private static final byte ESCAPE = 1;
    private static final long EACH_BYTE = 0x0101_0101_0101_0101L;
    private static final long BYTE_TOPS = EACH_BYTE << 7;

    private KeyEncoding() {}

    static int codeOf(@Nullable Object part, int index) {
        if (part instanceof Long || part instanceof Integer) {
            return KeyTypes.INT64;
        } else if (part instanceof Instant) {
            return KeyTypes.INSTANT;
        } else if (part instanceof String) {
            return KeyTypes.TEXT;
        } else if (part instanceof byte[]) {
            return KeyTypes.BYTES;
        } else if (part instanceof UUID) {
            return KeyTypes.UUID;
        }
        if (part == null) {
            throw new NullPointerException("parts has a null at index " + index);
        }
        throw new IllegalArgumentException("Key part " + index + " is a "
                + part.getClass().getTypeName() + ", and must be a long, int, Instant, String, byte[] or UUID");
    }

    /** The width of a type, or 0 if it varies. */
    static int fixedWidth(int code) {
        return switch (code) {
            case KeyTypes.INT64 -> Long.BYTES;
            case KeyTypes.INSTANT -> INSTANT_BYTES;
            case KeyTypes.UUID -> UUID_BYTES;
            default -> 0;
        };
    }

    /** {@code fixedBytes} is the width of the fixed parts together. */
    static byte[] encode(long types, Object[] parts, int fixedBytes) {
        byte[] out = new byte[fixedBytes];
        int at = 0;
        for (int i = 0; i < parts.length; i++) {
            int code = KeyTypes.code(types, i);
            if (code == KeyTypes.INT64) {
                KeyBytes.putLong(out, at, ((Number) parts[i]).longValue() ^ Long.MIN_VALUE);
                at += Long.BYTES;
            } else if (fixedWidth(code) > 0) {
                putWide(parts[i], out, at);
                at += fixedWidth(code);
            } else {
                byte[] raw = rawBytes(parts[i]);
                out = Arrays.copyOf(out, requireWithinLimit(out.length + escapedLength(raw)));
                at = putEscaped(raw, out, at);
            }
        }
        return out;
    }

    private static void putWide(Object part, byte[] out, int at) {
        if (part instanceof Instant instant) {
            // The second write covers the upper half of the first.
            KeyBytes.putLong(out, at + Integer.BYTES, instant.getNano());
            KeyBytes.putLong(out, at, instant.getEpochSecond() ^ Long.MIN_VALUE);
        } else {
            KeyBytes.putLong(out, at, ((UUID) part).getMostSignificantBits());
            KeyBytes.putLong(out, at + Long.BYTES, ((UUID) part).getLeastSignificantBits());
        }
    }

    private static byte[] rawBytes(Object part) {
        int length = part instanceof String text ? text.length() : ((byte[]) part).length;
        requireWithinLimit(length);
        return part instanceof String text ? Arguments.utf8(text, "The text of a key part") : (byte[]) part;
    }

    static int requireWithinLimit(int encodedBytes) {
        if (encodedBytes > Key.MAX_BYTES) {
            throw new IllegalArgumentException(
                    "The key takes at least " + encodedBytes + " bytes, and the limit is " + Key.MAX_BYTES);
        }
        return encodedBytes;
    }

    private static int escapedLength(byte[] raw) {
        int length = raw.length + 1;
        for (byte value : raw) {
            length += value == 0 || value == ESCAPE ? 1 : 0;
        }
        return length;
    }

    private static int putEscaped(byte[] raw, byte[] out, int start) {
        int at = start;
        for (byte value : raw) {
            if (value == 0 || value == ESCAPE) {
                out[at++] = ESCAPE;
                out[at++] = (byte) (value + 1);
            } else {
                out[at++] = value;
            }
        }
        return at + 1;
    }

    /** Where a part starts. */
    static int offsetOf(long types, int part, byte[] bytes) {
        int at = 0;
        for (int i = 0; i < part; i++) {
            int width = fixedWidth(KeyTypes.code(types, i));
            at = width > 0 ? at + width : terminator(bytes, at) + 1;
        }
        return at;
    }

    private static int terminator(byte[] bytes, int start) {
        return firstAtMost(0, bytes, start);
    }

    /** Where the first unsigned byte of at most {@code limit}, which is below 128, is. Looks at eight at a time. */
    private static int firstAtMost(int limit, byte[] bytes, int start) {
        int at = start;
        for (; at + Long.BYTES <= bytes.length; at += Long.BYTES) {
            long word = KeyBytes.getLong(bytes, at);
            long found = ~(((word | BYTE_TOPS) - (limit + 1) * EACH_BYTE) | word) & BYTE_TOPS;
            if (found != 0) {
                return at + Long.numberOfLeadingZeros(found) / Byte.SIZE;
            }
        }
        while ((bytes[at] & 0xFF) > limit) {
            at++;
        }
        return at;
    }

    static long int64(byte[] bytes, int at) {
        return int64(KeyBytes.getLong(bytes, at));
    }

    static long int64(long stored) {
        return stored ^ Long.MIN_VALUE;
    }

    static Object decode(int code, byte[] bytes, int at) {
        return switch (code) {
            case KeyTypes.INT64 -> int64(bytes, at);
            case KeyTypes.INSTANT -> instant(bytes, at);
            case KeyTypes.TEXT -> text(bytes, at);
            case KeyTypes.BYTES -> unescape(bytes, at);
            default -> uuid(bytes, at);
        };
    }

    static UUID uuid(byte[] bytes, int at) {
        return new UUID(KeyBytes.getLong(bytes, at), KeyBytes.getLong(bytes, at + Long.BYTES));
    }

    static Instant instant(byte[] bytes, int at) {
        int nanos = (int) KeyBytes.getLong(bytes, at + Integer.BYTES);
        return Instant.ofEpochSecond(int64(bytes, at), nanos);
    }

    static String text(byte[] bytes, int start) {
        int end = firstAtMost(ESCAPE, bytes, start);
        return bytes[end] == 0
                ? new String(bytes, start, end - start, UTF_8)
                : new String(unescape(bytes, start), UTF_8);
    }

    private static byte[] unescape(byte[] bytes, int start) {
        byte[] raw = new byte[terminator(bytes, start) - start];
        int length = unescape(bytes, start, raw);
        return length == raw.length ? raw : Arrays.copyOf(raw, length);
    }

    /** Returns the part's length. */
    static int unescape(byte[] bytes, int start, byte[] target) {
        int at = firstAtMost(ESCAPE, bytes, start);
        int length = at - start;
        System.arraycopy(bytes, start, target, 0, length);
        for (; bytes[at] != 0; at++) {
            target[length++] = bytes[at] == ESCAPE ? (byte) (bytes[++at] - 1) : bytes[at];
        }
        return length;
    }
}
