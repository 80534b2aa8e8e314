package dev.tidemark.space;

import static dev.tidemark.TestStores.BUFFERED;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.Store;
import dev.tidemark.TestStores;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A read-only store costs at most one copy of what it can see, however often the writer is reopened. */
class ReaderAcrossRestartsTest {
    private static final int ROWS = 20_000;

    @TempDir
    Path directory;

    /** Each opening rewrites every row. Returns the size of the data file. */
    private long reopen(int times) {
        for (int opening = 0; opening < times; opening++) {
            try (Store writing = Store.open(directory, BUFFERED)) {
                TestStores.loadTimers(writing, 0, ROWS);
                writing.verify();
            }
        }
        return StoreFiles.dataIn(directory).toFile().length();
    }

    private static List<Row> rowsOf(Store store) {
        return store.index("timers").stream(Range.all()).toList();
    }

    @Test
    void eachReaderKeepsItsRowsAndOneCopyAndGivesThatBack() {
        long alone = reopen(3);
        long copy;
        try (Store first = Store.openReadOnly(directory)) {
            copy = first.stats().usedBytes();
            List<Row> firstRows = rowsOf(first);
            assertThat(reopen(8)).isLessThan(alone + copy * 5 / 4);
            try (Store second = Store.openReadOnly(directory)) {
                List<Row> secondRows = rowsOf(second);
                assertThat(reopen(4)).isLessThan(alone + copy * 9 / 4);
                assertThat(rowsOf(second)).isEqualTo(secondRows);
            }
            reopen(3);
            assertThat(rowsOf(first)).isEqualTo(firstRows);
        }
        try (Store writing = Store.open(directory)) {
            assertThat(writing.stats().heldBytes()).isLessThan(copy / 10);
        }
    }

    @Test
    void moreReadersThanAHeaderCanListAllKeepTheirRows() {
        List<Store> readers = new ArrayList<>();
        List<List<Row>> rows = new ArrayList<>();
        try {
            for (int opening = 0; opening < 20; opening++) {
                try (Store writing = Store.open(directory, BUFFERED)) {
                    TestStores.loadTimers(writing, 0, 200);
                    rows.add(rowsOf(writing));
                    writing.verify();
                }
                readers.add(Store.openReadOnly(directory));
            }
            reopen(2);
            assertThat(readers.stream().map(ReaderAcrossRestartsTest::rowsOf)).isEqualTo(rows);
        } finally {
            readers.forEach(Store::close);
        }
    }
}
