package dev.tidemark.operations;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.Options;
import dev.tidemark.Store;
import dev.tidemark.StoreLockedException;
import dev.tidemark.TestStores;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(value = 60, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class LockWaitTest {
    @TempDir
    Path directory;

    @Test
    void aSuccessorOpensOnceTheOwnerHasClosedAndSeesItsLastCommit() throws ExecutionException, InterruptedException {
        Options patient = Options.defaults().withLockWait(Duration.ofSeconds(Long.MAX_VALUE));
        FutureTask<Store> successor = new FutureTask<>(() -> Store.open(directory, patient));
        try (Store owner = Store.open(directory)) {
            Thread waiting = new Thread(successor);
            waiting.start();
            while (waiting.getState() != Thread.State.TIMED_WAITING) {
                Thread.onSpinWait();
            }
            TestStores.loadTimers(owner, 0, 3);
        }
        try (Store store = successor.get()) {
            assertThat(store.stats().rows()).isEqualTo(3);
        }
    }

    @Test
    void itGivesUpInTheEnd() {
        try (Store owner = Store.open(directory)) {
            Options options = Options.defaults().withLockWait(Duration.ofMillis(50));
            assertThatThrownBy(() -> Store.open(directory, options)).isInstanceOf(StoreLockedException.class);
            assertThat(owner.verify().rows()).isZero();
        }
        assertThatIllegalArgumentException().isThrownBy(() -> Options.defaults().withLockWait(Duration.ofMillis(-1)));
    }
}
