package dev.tidemark.space;

import static dev.tidemark.TestStores.BUFFERED;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.reflect.Reflection;
import dev.tidemark.CorruptStoreException;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.Store;
import dev.tidemark.TestStores;
import dev.tidemark.internal.file.Disk;
import dev.tidemark.internal.file.local.LocalDisk;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** A writer that is short of disk takes back the pages of a read-only store. */
class OverrunReaderTest {
    private static final int ROWS = 20_000;

    @Test
    void theReaderIsToldToOpenAgainAndGetsNoWrongRow(@TempDir Path directory) {
        Disk disk = new LocalDisk(directory);
        Disk nearlyFull = Reflection.newProxy(
                Disk.class,
                (proxy, method, args) -> method.getName().equals("usableBytes") ? 3L << 20 : method.invoke(disk, args));
        List<Row> rows;
        try (Store writing = TestStores.openPaused(nearlyFull, BUFFERED)) {
            rows = TestStores.loadTimers(writing, 0, ROWS).stream(Range.all()).toList();
        }
        try (Store looking = Store.openReadOnly(directory)) {
            for (int opening = 0; opening < 3; opening++) {
                try (Store writing = TestStores.openPaused(nearlyFull, BUFFERED)) {
                    TestStores.loadTimers(writing, ROWS / 2, 3 * ROWS);
                }
            }
            List<Row> seen = new ArrayList<>();
            assertThatThrownBy(() -> looking.index("timers").stream(Range.all()).forEach(seen::add))
                    .isInstanceOf(CorruptStoreException.class)
                    .hasMessageContaining("open the store again");
            assertThat(seen).isEqualTo(rows.subList(0, seen.size()));
        }
    }
}
