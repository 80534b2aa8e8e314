package dev.tidemark;

import static java.util.Objects.requireNonNull;

import dev.tidemark.internal.tree.Bounds;
import dev.tidemark.internal.tree.TreeReader;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import java.util.stream.StreamSupport;

/** The reads of an index, whichever version they come from. */
abstract class AbstractIndexReader implements IndexReader {
    /** One read of an index. {@code lastId} belongs to the same commit. */
    interface Read<T> {
        T from(TreeReader view, long lastId);
    }

    final Schema schema;
    private final Options options;

    AbstractIndexReader(Schema schema, Options options) {
        this.schema = schema;
        this.options = options;
    }

    abstract <T> T read(Read<T> read);

    @Override
    public final String name() {
        return schema.name();
    }

    @Override
    public final List<Column> columns() {
        return schema.columns();
    }

    @Override
    public final Optional<Row> get(Key key) {
        byte[] bytes = schema.bytesOf(key);
        return read((view, lastId) -> {
            TreeReader.Found found = view.get(bytes);
            return found == null ? Optional.empty() : Optional.of(new Row(key.types, bytes, found.id(), found.value()));
        });
    }

    @Override
    public final Page page(Range range, int limit) {
        return read(new Pager(schema, range, null, limit, options.pageBudgetBytes())::read);
    }

    @Override
    public final Page page(Range range, PageToken token, int limit) {
        requireNonNull(token, "token");
        return read(new Pager(schema, range, token, limit, options.pageBudgetBytes())::read);
    }

    @Override
    public final Page pageAt(Range range, long offset, int limit) {
        Pager pager = new Pager(schema, range, null, limit, options.pageBudgetBytes());
        if (offset < 0) {
            throw new IllegalArgumentException("The offset must not be negative, and is " + offset);
        }
        return read((view, lastId) -> pager.readAt(offset, view, lastId));
    }

    @Override
    public final long count(Range range) {
        Bounds bounds = schema.boundsOf(range);
        return read((view, lastId) -> view.count(bounds));
    }

    @Override
    public final long lastId() {
        return read((view, lastId) -> lastId);
    }

    @Override
    public final Stream<Row> stream(Range range) {
        schema.boundsOf(range);
        return StreamSupport.stream(new PagedRows(this, range), false);
    }

    @Override
    public final String toString() {
        return "Index[" + name() + " " + columns() + "]";
    }
}
