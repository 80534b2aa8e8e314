package dev.tidemark.map;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.Instant;
import java.util.Objects;
import java.util.UUID;
import java.util.function.BiFunction;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Turns a map's values into bytes and back. Numbers are big-endian. Stored bytes of the wrong length, or malformed text, are
 * refused with {@code IllegalArgumentException}.
 *
 * <pre>{@code
 * ValueCodec<URI> links = ValueCodec.text().as(URI::toString, URI::create);
 * ValueCodec<BigInteger> numbers = ValueCodec.of(BigInteger::toByteArray, BigInteger::new);
 * }</pre>
 *
 * @param <V> the type of the map's values
 */
public final class ValueCodec<V> {
    private final Function<? super V, byte[]> encoder;
    private final Function<byte[], ? extends V> decoder;

    private ValueCodec(Function<? super V, byte[]> encoder, Function<byte[], ? extends V> decoder) {
        this.encoder = requireNonNull(encoder, "encoder");
        this.decoder = requireNonNull(decoder, "decoder");
    }

    /** Values of any type. The two functions must undo each other, and any thread may call them. */
    public static <V> ValueCodec<V> of(Function<? super V, byte[]> encoder, Function<byte[], ? extends V> decoder) {
        return new ValueCodec<>(encoder, decoder);
    }

    /** The bytes themselves. */
    public static ValueCodec<byte[]> bytes() {
        return of(bytes -> bytes, bytes -> bytes);
    }

    /** UTF-8. A lone surrogate is refused, where the JDK would store a question mark. */
    public static ValueCodec<String> text() {
        return of(ValueCodec::encodeText, ValueCodec::decodeText);
    }

    private static byte[] encodeText(String text) {
        try {
            ByteBuffer encoded = UTF_8.newEncoder().encode(CharBuffer.wrap(text));
            byte[] bytes = new byte[encoded.remaining()];
            encoded.get(bytes);
            return bytes;
        } catch (CharacterCodingException malformed) {
            throw new IllegalArgumentException("The value has a lone surrogate", malformed);
        }
    }

    private static String decodeText(byte[] bytes) {
        try {
            return UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes)).toString();
        } catch (CharacterCodingException malformed) {
            throw new IllegalArgumentException("The stored value is not UTF-8 text", malformed);
        }
    }

    /** Eight bytes, as {@code Cursor.valueLong} reads them. */
    public static ValueCodec<Long> int64() {
        return fixed("int64", Long.BYTES, ByteBuffer::putLong, ByteBuffer::getLong);
    }

    /** Four bytes. */
    public static ValueCodec<Integer> int32() {
        return fixed("int32", Integer.BYTES, ByteBuffer::putInt, ByteBuffer::getInt);
    }

    /** Eight bytes of IEEE 754. */
    public static ValueCodec<Double> float64() {
        return fixed("float64", Double.BYTES, ByteBuffer::putDouble, ByteBuffer::getDouble);
    }

    /** One byte, which is 0 for false. */
    public static ValueCodec<Boolean> bool() {
        return fixed("bool", 1, (out, value) -> out.put((byte) (value ? 1 : 0)), in -> in.get() != 0);
    }

    /** Eight bytes of epoch seconds, and four of nanoseconds. */
    public static ValueCodec<Instant> instant() {
        return fixed(
                "instant",
                Long.BYTES + Integer.BYTES,
                (out, value) -> out.putLong(value.getEpochSecond()).putInt(value.getNano()),
                in -> Instant.ofEpochSecond(in.getLong(), in.getInt()));
    }

    /** Sixteen bytes. */
    public static ValueCodec<UUID> uuid() {
        return fixed(
                "uuid",
                2 * Long.BYTES,
                (out, value) -> out.putLong(value.getMostSignificantBits()).putLong(value.getLeastSignificantBits()),
                in -> new UUID(in.getLong(), in.getLong()));
    }

    private static <V> ValueCodec<V> fixed(
            String type, int widthBytes, BiFunction<ByteBuffer, V, ByteBuffer> writer, Function<ByteBuffer, V> reader) {
        return of(value -> writer.apply(ByteBuffer.allocate(widthBytes), value).array(), bytes -> {
            if (bytes.length != widthBytes) {
                throw new IllegalArgumentException("The stored value is " + bytes.length + " bytes, and the type "
                        + type + " takes " + widthBytes);
            }
            return reader.apply(ByteBuffer.wrap(bytes));
        });
    }

    /** Values of another type, stored as this one's. The two functions must undo each other. */
    public <T> ValueCodec<T> as(
            Function<? super T, ? extends V> toStored, Function<? super V, ? extends T> fromStored) {
        requireNonNull(toStored, "toStored");
        requireNonNull(fromStored, "fromStored");
        return new ValueCodec<>(encoder.compose(toStored), decoder.andThen(fromStored));
    }

    /** The value as the index has it. */
    public byte[] encode(V value) {
        return encoder.apply(requireNonNull(value, "value"));
    }

    /** The value as the map has it. */
    public V decode(byte[] bytes) {
        requireNonNull(bytes, "bytes");
        return Objects.requireNonNull(decoder.apply(bytes), "The codec decoded a value as null");
    }

    /** For a value that is being overwritten or removed, which must succeed even if it no longer decodes. */
    @Nullable
    V decodeOrNull(byte[] bytes) {
        try {
            return decode(bytes);
        } catch (RuntimeException undecodable) {
            return null;
        }
    }
}
