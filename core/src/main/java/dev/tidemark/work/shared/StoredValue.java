package dev.tidemark.work.shared;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.Key;
import dev.tidemark.Row;
import dev.tidemark.UnsupportedFormatException;
import java.nio.ByteBuffer;
import java.time.Instant;
import java.util.Arrays;

/**
 * The fields that every stored workflow value is made of. A value is a version byte and then its fields:
 *
 * <pre>
 * flag     1 byte, 0 or 1
 * number   8 bytes, big-endian
 * bytes    a 4-byte big-endian length, then that many bytes
 * text     bytes that hold UTF-8
 * key      bytes that hold Key.toBytes()
 * time     a key that holds one instant
 * </pre>
 */
public final class StoredValue {
    private static final byte VERSION = 1;

    /** What the version and the length add to a value whose one field is bytes. */
    public static final int BYTES_OVERHEAD = 1 + Integer.BYTES;

    private StoredValue() {}

    public static Writer writer() {
        return new Writer();
    }

    /** A value of one field of bytes, and then perhaps a flag of 1. A payload is copied only once. */
    public static byte[] ofBytes(ByteBuffer bytes, boolean withFlag) {
        int length = bytes.remaining();
        ByteBuffer out = ByteBuffer.allocate(BYTES_OVERHEAD + length + (withFlag ? 1 : 0));
        out.put(VERSION).putInt(length).put(bytes.array(), bytes.arrayOffset(), length);
        return (withFlag ? out.put((byte) 1) : out).array();
    }

    public static Reader reader(Row row) {
        ByteBuffer value = ByteBuffer.wrap(row.value());
        if (!value.hasRemaining() || value.get() != VERSION) {
            String version = value.limit() > 0 ? Integer.toString(Byte.toUnsignedInt(value.get(0))) : "none";
            throw new UnsupportedFormatException("The workflow record " + row.key() + " has format version " + version
                    + ", and this release reads version " + VERSION);
        }
        return new Reader(value);
    }

    public static final class Writer {
        /** The size of the commonest small value: a key that holds one time. */
        private static final int FIRST_BYTES = BYTES_OVERHEAD + 14;

        private ByteBuffer out = ByteBuffer.allocate(FIRST_BYTES).put(VERSION);

        private Writer() {}

        public Writer flag(boolean flag) {
            roomFor(1).put((byte) (flag ? 1 : 0));
            return this;
        }

        public Writer number(long number) {
            roomFor(Long.BYTES).putLong(number);
            return this;
        }

        public Writer bytes(byte[] bytes) {
            roomFor(Integer.BYTES + bytes.length).putInt(bytes.length).put(bytes);
            return this;
        }

        private ByteBuffer roomFor(int bytes) {
            if (out.remaining() < bytes) {
                out = ByteBuffer.allocate(2 * out.position() + bytes).put(out.flip());
            }
            return out;
        }

        public Writer text(String text) {
            return bytes(text.getBytes(UTF_8));
        }

        public Writer key(Key key) {
            return bytes(key.toBytes());
        }

        public Writer time(Instant time) {
            return key(Key.of(time));
        }

        public byte[] toBytes() {
            return out.hasRemaining() ? Arrays.copyOf(out.array(), out.position()) : out.array();
        }
    }

    public static final class Reader {
        private final ByteBuffer in;

        private Reader(ByteBuffer in) {
            this.in = in;
        }

        public boolean flag() {
            return in.get() != 0;
        }

        public long number() {
            return in.getLong();
        }

        public byte[] bytes() {
            byte[] bytes = new byte[in.getInt()];
            in.get(bytes);
            return bytes;
        }

        /** The next field of bytes, not copied. */
        public ByteBuffer view() {
            int length = in.getInt();
            return in.position(in.position() + length).slice(in.position() - length, length);
        }

        public String text() {
            return new String(bytes(), UTF_8);
        }

        public boolean hasMore() {
            return in.hasRemaining();
        }

        public Key key() {
            return Key.fromBytes(bytes());
        }

        public Instant time() {
            return key().getInstant(0);
        }
    }
}
