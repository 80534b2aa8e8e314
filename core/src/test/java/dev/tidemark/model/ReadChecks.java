package dev.tidemark.model;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tidemark.Cursor;
import dev.tidemark.IndexReader;
import dev.tidemark.Page;
import dev.tidemark.PageToken;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.Snapshot;
import dev.tidemark.model.Model.Entry;
import dev.tidemark.model.Model.Selection;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Optional;
import java.util.Random;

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
        Page page = index.page(range, limit);
        int start = 0;
        for (int turn = 0; turn < 6; turn++) {
            int end = start + page.rows().size();
            assertTrue(page.rows().size() <= limit && (end > start || expected.isEmpty()));
            assertRows(expected.subList(start, end), page.rows());
            assertEquals(end < expected.size(), page.truncated());
            assertTrue(end - start <= 1 || bytesOf(expected.subList(start, end)) <= Edges.PAGE_BUDGET_BYTES);
            if (turn == 0 && end < Math.min(limit, expected.size())) {
                assertTrue(bytesOf(expected.subList(0, end + 1)) > Edges.PAGE_BUDGET_BYTES, "a page stops early");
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

    void checkCursor(Snapshot snapshot, String indexName) {
        Selection selection = model.someSelection(shape, random);
        List<Entry> expected = model.select(selection);
        try (Cursor cursor = snapshot.cursor(indexName, selection.range())) {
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
