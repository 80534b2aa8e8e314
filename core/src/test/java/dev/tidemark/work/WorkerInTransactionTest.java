package dev.tidemark.work;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.Column;
import dev.tidemark.Store;
import java.nio.file.Path;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class WorkerInTransactionTest {
    @Test
    @Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void closingInsideATransactionIsRefusedAndLeavesItRunning(@TempDir Path directory) {
        try (Store store = Store.open(directory);
                Worker worker = Worker.on(TimerQueue.open(store, "jobs", Column.int64("id")))
                        .start(timer -> Outcome.DONE)) {
            assertThatThrownBy(() -> store.write(tx -> worker.close(Duration.ofHours(1))))
                    .isInstanceOf(IllegalStateException.class)
                    .hasMessageContaining("inside a transaction");
            assertThat(worker.isRunning()).isTrue();
            assertThat(store.isInTransaction()).isFalse();
        }
    }
}
