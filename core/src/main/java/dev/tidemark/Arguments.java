package dev.tidemark;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.util.Arrays;
import java.util.List;

/** The checks that many calls share. Each throws {@code IllegalArgumentException}, or {@code NullPointerException} for a null. */
final class Arguments {
    private static final int MAX_NAME_BYTES = 255;

    private Arguments() {}

    static String name(String name, String what) {
        int bytes = utf8(requireNonNull(name, "name"), what).length;
        if (bytes == 0 || bytes > MAX_NAME_BYTES) {
            throw new IllegalArgumentException(what + " must be 1 to " + MAX_NAME_BYTES + " bytes, and is " + bytes);
        }
        return name;
    }

    static List<String> guardedNames(String[] names) {
        return Arrays.stream(requireNonNull(names, "guardedNames"))
                .map(each -> name(requireNonNull(each, "guardedNames has a null"), "A guarded name"))
                .toList();
    }

    /** The JDK would turn a lone surrogate into a question mark, and so make two texts one. */
    static byte[] utf8(String text, String what) {
        for (int i = 0; i < text.length(); i++) {
            if (Character.isSurrogate(text.charAt(i))) {
                if (!Character.isSupplementaryCodePoint(text.codePointAt(i))) {
                    throw new IllegalArgumentException(what + " has a lone surrogate at index " + i);
                }
                i++;
            }
        }
        return text.getBytes(UTF_8);
    }

    static void limit(long limit) {
        if (limit < 1) {
            throw new IllegalArgumentException("The limit must be at least 1, and is " + limit);
        }
    }

    static byte[] value(byte[] value) {
        if (requireNonNull(value, "value").length > Index.MAX_VALUE_BYTES) {
            throw new IllegalArgumentException("The value is " + value.length + " bytes, and the limit is 64 MiB");
        }
        return value;
    }
}
