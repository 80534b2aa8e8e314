package dev.tidemark;

import static java.util.Objects.requireNonNull;

/**
 * One part of an index's key.
 *
 * <pre>{@code
 * Index jobs = store.index("jobs", Column.instant("dueAt"), Column.text("user"));
 * }</pre>
 *
 * @param name 1 to 255 bytes of UTF-8
 * @param type what the part holds
 */
public record Column(String name, Type type) {
    /** What a key part can hold, and so how it sorts. No locale or collation takes part. */
    public enum Type {
        /** A {@code long}, by value. */
        INT64,
        /** Any {@code Instant}, to the nanosecond, by value. */
        INSTANT,
        /** A {@code String}, by its UTF-8 bytes. */
        TEXT,
        /** A {@code byte[]}, unsigned. */
        BYTES,
        /** A {@code UUID}, unsigned, which is the order of its text. */
        UUID
    }

    /** Checks the name and the type. */
    public Column {
        Arguments.name(name, "A column's name");
        requireNonNull(type, "type");
    }

    /** A column of {@code long} values. */
    public static Column int64(String name) {
        return new Column(name, Type.INT64);
    }

    /** A column of {@code Instant} values. */
    public static Column instant(String name) {
        return new Column(name, Type.INSTANT);
    }

    /** A column of {@code String} values. */
    public static Column text(String name) {
        return new Column(name, Type.TEXT);
    }

    /** A column of {@code byte[]} values. */
    public static Column bytes(String name) {
        return new Column(name, Type.BYTES);
    }

    /** A column of {@code UUID} values. */
    public static Column uuid(String name) {
        return new Column(name, Type.UUID);
    }

    /** Such as {@code dueAt:instant}. */
    @Override
    public String toString() {
        return name + ":" + KeyTypes.nameOf(type);
    }
}
