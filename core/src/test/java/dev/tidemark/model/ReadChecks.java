package dev.tidemark.model;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tidemark.Cursor;
import dev.tidemark.IndexReader;
import dev.tidemark.Page;
import dev.tidemark.PageToken;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.Transaction;
import dev.tidemark.model.Model.Entry;
import dev.tidemark.model.Model.Selection;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.function.Function;

/** Random reads of an index, each compared with the model. */
record ReadChecks(Model model, Shape shape, Random random) {
    void checkSome(IndexReader index) {
        Parts key = model.someKey(shape, random);
        Optional<Row> row = index.get(key.toKey());
        assertEquals(model.rows.containsKey(key), row.isPresent());
        row.ifPresent(found -> assertRow(model.rows.get(key), found));

        check(index, model.someSelection(shape, random));
    }

    void checkIdBounds(IndexReader index) {
        check(index, model.someIdSelection(shape, random));
    }

    private void check(IndexReader index, Selection selection) {
        List<Entry> expected = model.select(selection);
        assertEquals(expected.size(), index.count(selection.range()));
        wanderThroughPages(index, selection.range(), expected);
        if (random.nextInt(4) == 0) {
            checkPastTheEnd(index, selection, expected);
        }
    }

    private void checkPastTheEnd(IndexReader index, Selection selection, List<Entry> expected) {
        Page beyond = index.pageAt(selection.range(), expected.size() + random.nextInt(3), 1);
        assertTrue(beyond.rows().isEmpty() && !beyond.truncated());
        assertRows(
                expected.subList(Math.max(0, expected.size() - 1), expected.size()),
                beyond.previous()
                        .map(token -> index.page(selection.range(), token, 1).rows())
                        .orElse(List.of()));
    }

    void checkAll(IndexReader index) {
        assertRows(List.copyOf(model.rows.values()), index.stream(Range.all()).toList());
    }

    /** A limit of any size, or one that just takes in, or just misses, the last of {@code rows}. */
    int someLimit(int rows) {
        return switch (random.nextInt(12)) {
            case 0 -> Integer.MAX_VALUE;
            case 1, 2 -> Math.max(1, Edges.around(random, rows));
            default -> shape.someCount();
        };
    }

    private void wanderThroughPages(IndexReader index, Range range, List<Entry> expected) {
        int limit = someLimit(expected.size());
        int start = Edges.pick(
                random, 0, 0, Math.max(0, expected.size() - 1), random.nextInt(Math.max(1, expected.size())));
        Page page = start == 0 && random.nextBoolean() ? index.page(range, limit) : index.pageAt(range, start, limit);
        for (int turn = 0; turn < 6; turn++) {
            int end = start + page.rows().size();
            assertTrue(page.rows().size() <= limit && (end > start || expected.isEmpty()));
            assertRows(expected.subList(start, end), page.rows());
            assertEquals(end < expected.size(), page.truncated());
            assertTrue(end - start <= 1 || bytesOf(expected.subList(start, end)) <= Edges.PAGE_BUDGET_BYTES);
            if (turn == 0 && end - start < limit && end < expected.size()) {
                assertTrue(bytesOf(expected.subList(start, end + 1)) > Edges.PAGE_BUDGET_BYTES, "a page stops early");
            }
            assertEquals(start > 0, page.previous().isPresent());
            assertEquals(end - start, index.count(page.covered()));
            boolean goesBack = start > 0 && (random.nextInt(3) == 0 || !page.truncated());
            Optional<PageToken> token = goesBack ? page.previous() : page.next();
            if (token.isEmpty()) {
                return;
            }
            page = index.page(range, PageToken.parse(token.get().toString()), limit);
            start = goesBack ? start - page.rows().size() : end;
        }
    }

    private static long bytesOf(List<Entry> entries) {
        return entries.stream()
                .mapToLong(entry -> entry.key().encodedLength() + entry.value().length)
                .sum();
    }

    void checkCursor(Function<Range, Cursor> opener) {
        Selection selection = model.someSelection(shape, random);
        List<Entry> expected = model.select(selection);
        try (Cursor cursor = opener.apply(selection.range())) {
            assertCursorGives(expected, cursor);
            Parts target = model.somePrefix(shape, random);
            int sign = selection.range().isReversed() ? -1 : 1;
            cursor.seek(target.toKey());
            assertCursorGives(
                    expected.stream()
                            .filter(row -> sign * row.parts().compareTo(target) >= 0)
                            .toList(),
                    cursor);
        }
    }

    /** After any writes, a transaction's cursor gives the row that now follows its last, and never a stale value. */
    void checkCursorBeside(Runnable writes, Transaction tx) {
        Selection selection = model.someSelection(shape, random);
        int sign = selection.range().isReversed() ? -1 : 1;
        Cursor cursor = tx.cursor(shape.name, selection.range());
        Entry last = null;
        for (int turn = 0; turn < 4; turn++) {
            writes.run();
            Entry before = last;
            if (before != null) {
                Entry now = model.rows.get(before.parts());
                if (now != null && now.id() == before.id()) {
                    assertRow(before, cursor.row());
                } else {
                    assertThrows(IllegalStateException.class, cursor::row);
                }
            }
            List<Entry> ahead = model.select(selection).stream()
                    .filter(row -> before == null || sign * row.parts().compareTo(before.parts()) > 0)
                    .limit(Edges.pick(random, 1, 3, 100))
                    .toList();
            if (ahead.isEmpty()) {
                assertFalse(cursor.next());
                return;
            }
            for (Entry entry : ahead) {
                assertTrue(cursor.next());
                assertRow(entry, cursor.row());
                last = entry;
            }
        }
    }

    private void assertCursorGives(List<Entry> expected, Cursor cursor) {
        for (Entry entry : expected.subList(0, Math.min(expected.size(), 400))) {
            assertTrue(cursor.next());
            assertRow(entry, cursor.row());
            for (int column = 0; column < shape.columns.length; column++) {
                if (entry.parts().values().get(column) instanceof Long number) {
                    assertEquals(number, cursor.keyLong(column));
                }
            }
            if (entry.value().length >= Long.BYTES) {
                int offset = random.nextInt(entry.value().length - Long.BYTES + 1);
                assertEquals(ByteBuffer.wrap(entry.value()).getLong(offset), cursor.valueLong(offset));
            }
        }
        if (expected.size() <= 400) {
            assertFalse(cursor.next());
            assertFalse(cursor.next());
        }
    }

    private static void assertRows(List<Entry> expected, List<Row> actual) {
        assertEquals(expected.size(), actual.size());
        for (int i = 0; i < expected.size(); i++) {
            assertRow(expected.get(i), actual.get(i));
        }
    }

    private static void assertRow(Entry expected, Row actual) {
        assertEquals(expected.key(), actual.key());
        assertEquals(expected.id(), actual.id());
        assertArrayEquals(expected.value(), actual.value());
    }
}
