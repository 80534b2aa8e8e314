package dev.tidemark.kafka;

import dev.tidemark.Column;
import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.Page;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.Transaction;
import java.io.ByteArrayOutputStream;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Rows in the order of a group and then of a key of any length. A key is cut into pieces, which form a trie.
 *
 * <pre>
 * NAME        (group, piece)         the first piece; a table without groups has no such column
 * NAME.tails  (group, link, piece)   each later piece, under the id of the link that leads to it
 * </pre>
 *
 * A key's last piece, of up to 500 bytes, has its value. Each piece before it is a <i>link</i>: 500 bytes and a zero, with
 * no value. So a link sorts exactly where all the keys below it belong, and a short key is one ordinary row.
 */
final class ByteTable {
    /** A link of zeros, which count twice, still fits in a key beside two longs. */
    static final int PIECE_BYTES = 500;

    static final byte[] EMPTY = {};
    private static final long ROOT = 0;
    private static final long MISSING = -1;

    private final Index heads;
    private final Index tails;
    private final boolean hasGroups;

    ByteTable(Function<String, Index> indexes, String name, boolean hasGroups) {
        heads = indexes.apply(name);
        tails = indexes.apply(name + ".tails");
        this.hasGroups = hasGroups;
    }

    static void create(Transaction transaction, String name, boolean hasGroups) {
        Column group = Column.int64("group");
        Column piece = Column.bytes("piece");
        transaction.index(name, hasGroups ? new Column[] {group, piece} : new Column[] {piece});
        transaction.index(name + ".tails", group, Column.int64("link"), piece);
    }

    byte @Nullable [] get(long group, byte[] key) {
        long link = ROOT;
        int at = 0;
        for (; key.length - at > PIECE_BYTES; at += PIECE_BYTES) {
            link = follow(group, link, piece(key, at));
            if (link == MISSING) {
                return null;
            }
        }
        return under(link)
                .get(keyOf(group, link, piece(key, at)))
                .map(Row::value)
                .orElse(null);
    }

    /** A null value deletes. */
    void put(long group, byte[] key, byte @Nullable [] value) {
        if (value == null) {
            delete(group, key);
            return;
        }
        long link = ROOT;
        int at = 0;
        for (; key.length - at > PIECE_BYTES; at += PIECE_BYTES) {
            byte[] piece = piece(key, at);
            long existing = follow(group, link, piece);
            link = existing != MISSING ? existing : under(link).put(keyOf(group, link, piece), EMPTY);
        }
        under(link).put(keyOf(group, link, piece(key, at)), value);
    }

    private void delete(long group, byte[] key) {
        long[] links = new long[1 + Math.max(key.length - 1, 0) / PIECE_BYTES];
        for (int depth = 1; depth < links.length; depth++) {
            links[depth] = follow(group, links[depth - 1], piece(key, (depth - 1) * PIECE_BYTES));
            if (links[depth] == MISSING) {
                return;
            }
        }
        for (int depth = links.length - 1; depth >= 0; depth--) {
            long link = links[depth];
            under(link).delete(keyOf(group, link, piece(key, depth * PIECE_BYTES)));
            if (link != ROOT && tails.count(Range.all().prefix(Key.of(group, link))) > 0) {
                return;
            }
        }
    }

    void deleteGroupsBefore(long group) {
        Range expired = Range.all().before(Key.of(group));
        heads.deleteRange(expired);
        tails.deleteRange(expired);
    }

    void clear() {
        heads.deleteRange(Range.all());
        tails.deleteRange(Range.all());
    }

    /** Long keys that share their first piece count as one. */
    long approximateCount() {
        return heads.count(Range.all());
    }

    /** Adds the first rows of a span to {@code out}, and returns whether more may follow. If so, it added at least one. */
    boolean read(Span span, int limit, List<Entry> out) {
        Range range = rangeOf(span, ROOT, 0);
        Page page = heads.page(range, limit);
        while (true) {
            for (Row row : page.rows()) {
                Key key = row.key();
                long group = hasGroups ? key.getLong(0) : 0;
                byte[] piece = key.getBytes(hasGroups ? 1 : 0);
                if (piece.length <= PIECE_BYTES) {
                    out.add(new Entry(group, piece, row.value()));
                } else if (readBelow(new Level(span, group, row.id(), piece, 0), limit, out)) {
                    return true;
                }
            }
            if (!page.truncated() || !out.isEmpty()) {
                return page.truncated();
            }
            // The page had only a link at the span's edge, with no row inside the span.
            page = heads.page(range, page.next().orElseThrow(), limit);
        }
    }

    /** Walks the keys below a link, without recursion, and returns whether it stopped early. */
    private boolean readBelow(Level top, int limit, List<Entry> out) {
        Deque<Level> path = new ArrayDeque<>(List.of(top));
        long bytes = out.stream()
                .mapToLong(entry -> entry.key().length + (long) entry.value().length)
                .sum();
        while (!path.isEmpty()) {
            if (out.size() >= limit || bytes > Storage.PAGE_BYTES) {
                return true;
            }
            Level level = path.getLast();
            if (!level.rows.hasNext()) {
                path.removeLast();
                continue;
            }
            Row row = level.rows.next();
            byte[] piece = row.key().getBytes(2);
            if (piece.length > PIECE_BYTES) {
                path.addLast(new Level(level.span, level.span.firstGroup(), row.id(), piece, level.at));
            } else {
                ByteArrayOutputStream key = new ByteArrayOutputStream(level.at + piece.length);
                path.forEach(above -> key.write(above.piece, 0, PIECE_BYTES));
                key.writeBytes(piece);
                out.add(new Entry(level.span.firstGroup(), key.toByteArray(), row.value()));
                bytes += key.size() + (long) row.value().length;
            }
        }
        return false;
    }

    /** The rows right below one link. A bound goes on applying only while it leads through the same links. */
    private final class Level {
        final byte[] piece;
        final int at;
        final Span span;
        final Iterator<Row> rows;

        Level(Span outer, long group, long link, byte[] piece, int pieceAt) {
            this.piece = piece;
            at = pieceAt + PIECE_BYTES;
            span = Span.within(
                    group,
                    group == outer.firstGroup() ? ifThrough(outer.from(), pieceAt) : null,
                    group == outer.lastGroup() ? ifThrough(outer.before(), pieceAt) : null,
                    outer.isReversed());
            rows = tails.stream(rangeOf(span, link, at)).iterator();
        }

        private byte @Nullable [] ifThrough(byte @Nullable [] bound, int pieceAt) {
            return bound != null && Arrays.equals(piece(bound, pieceAt), piece) ? bound : null;
        }
    }

    private Range rangeOf(Span span, long link, int at) {
        byte[] from = span.from();
        byte[] before = span.before();
        Range range = Range.all().from(keyOf(span.firstGroup(), link, from == null ? EMPTY : piece(from, at)));
        if (before != null) {
            Key end = keyOf(span.lastGroup(), link, piece(before, at));
            range = before.length - at > PIECE_BYTES ? range.through(end) : range.before(end);
        } else if (link != ROOT) {
            range = range.through(Key.of(span.lastGroup(), link));
        } else if (hasGroups) {
            range = range.through(Key.of(span.lastGroup()));
        }
        return span.isReversed() ? range.reversed() : range;
    }

    private long follow(long group, long link, byte[] piece) {
        return under(link).get(keyOf(group, link, piece)).map(Row::id).orElse(MISSING);
    }

    private Index under(long link) {
        return link == ROOT ? heads : tails;
    }

    private Key keyOf(long group, long link, byte[] piece) {
        if (link != ROOT) {
            return Key.of(group, link, piece);
        }
        return hasGroups ? Key.of(group, piece) : Key.of(piece);
    }

    private static byte[] piece(byte[] key, int at) {
        if (key.length - at <= PIECE_BYTES) {
            return at == 0 ? key : Arrays.copyOfRange(key, at, key.length);
        }
        byte[] link = new byte[PIECE_BYTES + 1];
        System.arraycopy(key, at, link, 0, PIECE_BYTES);
        return link;
    }
}
