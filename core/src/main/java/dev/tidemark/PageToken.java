package dev.tidemark;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.tree.KeyBytes;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Base64;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A position between two rows of one index, and the way to go from it. It stays valid when its row is deleted and
 * after a restart, and never widens the range that it is used with. It is checksummed but not encrypted: it reveals its
 * key.
 *
 * <pre>{@code
 * String link = page.next().orElseThrow().toString();
 * Page second = jobs.page(range, PageToken.parse(link), 50);
 * }</pre>
 */
public final class PageToken {
    private static final int MAX_TEXT_LENGTH = 1400;
    private static final int REVERSED = 1;
    private static final int BACKWARD = 2;
    private static final int BELOW_KEY = 4;

    final long indexId;
    /** The direction of the range that it came from. */
    final boolean isReversed;
    /** Whether it leads against that direction. */
    final boolean isBackward;

    private final byte[] key;
    /** Whether the position is just below {@code key}, and not just above it. */
    private final boolean isBelowKey;

    PageToken(long indexId, boolean isReversed, boolean isBackward, byte[] key, boolean isBelowKey) {
        this.indexId = indexId;
        this.isReversed = isReversed;
        this.isBackward = isBackward;
        this.key = key;
        this.isBelowKey = isBelowKey;
    }

    /** The keys below these bytes lie on one side of the position, and the rest on the other. */
    byte[] cut() {
        return isBelowKey ? key : KeyBytes.after(key);
    }

    PageToken turnedAround() {
        return new PageToken(indexId, isReversed, !isBackward, key, isBelowKey);
    }

    /**
     * The token that {@link #toString} gave.
     *
     * @throws InvalidTokenException if the text is anything else
     */
    public static PageToken parse(String text) {
        if (requireNonNull(text, "text").length() > MAX_TEXT_LENGTH) {
            throw new InvalidTokenException("This is not a page token: it is too long");
        }
        try {
            ByteBuffer in = Envelope.open(Envelope.TOKEN, Base64.getUrlDecoder().decode(text));
            int flags = in.get();
            long indexId = in.getLong();
            byte[] key = new byte[in.remaining()];
            in.get(key);
            PageToken token = new PageToken(
                    indexId, (flags & REVERSED) != 0, (flags & BACKWARD) != 0, key, (flags & BELOW_KEY) != 0);
            // Base64 has spare bits, so a token can be altered without changing its bytes.
            if (key.length == 0
                    || key.length > Key.MAX_BYTES
                    || !token.toString().equals(text)) {
                throw new IllegalArgumentException("it was altered");
            }
            return token;
        } catch (IllegalArgumentException | BufferUnderflowException bad) {
            throw new InvalidTokenException(
                    "This is not a page token: " + Objects.requireNonNullElse(bad.getMessage(), "it was cut short"));
        }
    }

    /** URL-safe text. */
    @Override
    public String toString() {
        // | flags 1 | index id 8 | key |
        int flags = (isReversed ? REVERSED : 0) | (isBackward ? BACKWARD : 0) | (isBelowKey ? BELOW_KEY : 0);
        byte[] bytes = Envelope.seal(
                Envelope.TOKEN,
                1 + Long.BYTES + key.length,
                out -> out.put((byte) flags).putLong(indexId).put(key));
        return Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
    }

    @Override
    @SuppressWarnings("exports")
    public boolean equals(@Nullable Object other) {
        return other instanceof PageToken that && toString().equals(that.toString());
    }

    @Override
    public int hashCode() {
        return Arrays.hashCode(key);
    }
}
