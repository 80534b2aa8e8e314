package dev.tidemark;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.catalog.Catalog;
import dev.tidemark.internal.engine.WriteTransaction;
import java.util.Optional;

/** A watermark inside a transaction. */
record TransactionWatermark(WriteTransaction transaction, String name) implements Watermark {
    static Optional<Key> doneThrough(Catalog catalog, String name) {
        return Optional.ofNullable(catalog.watermarks().get(name)).map(Key::fromTrustedBytes);
    }

    @Override
    public Optional<Key> doneThrough() {
        return doneThrough(transaction.catalog(), name);
    }

    @Override
    public void advance(Key key) {
        requireNonNull(key, "key");
        transaction.requireUnfenced(name);
        Key current = doneThrough().orElse(null);
        if (current != null && !KeyTypes.agree(current.types, key.types)) {
            throw refusal(current, key, "has other types");
        }
        if (current != null && key.compareTo(current) < 0) {
            throw refusal(current, key, "is lower");
        }
        if (!key.equals(current)) {
            transaction.setWatermark(name, key.toBytes());
        }
    }

    private IllegalArgumentException refusal(Key current, Key key, String why) {
        return new IllegalArgumentException("The watermark '" + name + "' is at " + current + ", and " + key + " " + why
                + ". Only reset() starts it again.");
    }

    @Override
    public void reset() {
        transaction.requireUnfenced(name);
        if (doneThrough().isPresent()) {
            transaction.setWatermark(name, new byte[0]);
        }
    }
}
