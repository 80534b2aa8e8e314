package dev.tidemark.table;

import dev.tidemark.Key;
import dev.tidemark.TidemarkException;

/**
 * Two rows would share a key of a unique index. A write that throws it has changed nothing, and its transaction can go
 * on. {@link Table#awaitIndexes} throws it for two rows that were there before the index.
 */
public final class DuplicateKeyException extends TidemarkException {
    private static final long serialVersionUID = 1;

    private final String index;
    private final transient Key key;
    private final transient Key holder;
    private final transient Key duplicate;

    DuplicateKeyException(String table, String index, Key key, Key holder, Key duplicate) {
        super("The rows " + holder + " and " + duplicate + " of the table '" + table + "' cannot both have " + key
                + " in its unique index '" + index + "'");
        this.index = index;
        this.key = key;
        this.holder = holder;
        this.duplicate = duplicate;
    }

    /** The index's name. */
    public String index() {
        return index;
    }

    /** The key that the index's function gives for both rows. */
    public Key key() {
        return key;
    }

    /** The primary key of the row that has the key in the index, as the table's {@code KeyCodec} encodes it. */
    public Key holder() {
        return holder;
    }

    /** The primary key of the other row. */
    public Key duplicate() {
        return duplicate;
    }
}
