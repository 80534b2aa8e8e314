package dev.tidemark;

import static dev.tidemark.TestStores.loadTimers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BadInputTest extends WithStore {
    private static void assertRefused(String cause, ThrowingCallable call) {
        assertThatIllegalArgumentException().isThrownBy(call).withMessageContaining(cause);
    }

    private static void misuse(Index timers) {
        assertRefused("[time:int64, taskId:int64]", () -> timers.put(Key.of(1, "ada"), EMPTY));
        assertRefused("has the types (int64)", () -> timers.get(Key.of(1)));
        assertRefused("has the types (int64)", () -> timers.delete(Key.of(1)));
        assertRefused(
                "has the types (text)", () -> timers.deleteRange(Range.all().before(Key.of("a"))));
        assertRefused("(int64, int64, int64)", () -> timers.count(Range.all().from(Key.of(1, 2, 3))));
        assertRefused("limit is 64 MiB", () -> timers.put(Key.of(1, 1), new byte[Index.MAX_VALUE_BYTES + 1]));
        assertThatNullPointerException().isThrownBy(() -> timers.put(Key.of(1, 1), null));
        assertThatNullPointerException().isThrownBy(() -> timers.deleteRange(null));
        assertRefused("at least 1", () -> timers.page(Range.all(), 0));
        assertRefused("at least 1", () -> timers.deleteRange(Range.all(), -1));
    }

    @Test
    void aBadCallNamesItsCauseAndChangesNothing() {
        Index timers = loadTimers(store, 0, 10);
        long commits = store.stats().commits();
        misuse(timers);
        assertRefused(
                "the range is over (int64)", () -> Range.all().from(Key.of(1)).before(Key.of("a")));
        assertRefused("no index 'timer'", () -> store.index("timer"));
        assertRefused("has the columns", () -> store.index("timers", Column.int64("time")));
        assertRefused("same name", () -> store.index("new", Column.int64("a"), Column.text("a")));
        assertRefused("1 to 16 columns", () -> store.index("new", new Column[0]));
        assertRefused("1 to 255 bytes", () -> store.index("", Column.int64("a")));
        assertRefused("1 to 255 bytes", () -> store.watermark("é".repeat(128)));
        assertThat(store.stats().commits()).isEqualTo(commits);
    }

    @Test
    void aTransactionCanGoOnAfterABadCall() {
        Index timers = loadTimers(store, 0, 10);
        store.write(tx -> {
            misuse(tx.index("timers"));
            tx.index("timers").put(Key.of(10, 10), EMPTY);
        });
        assertThat(timers.count(Range.all())).isEqualTo(11);
    }

    @Test
    void aPlaceThatIsNotAStoreIsLeftAlone(@TempDir Path other) throws IOException {
        Path notes = Files.writeString(other.resolve("notes.txt"), "mine");
        assertRefused("it holds 'notes.txt'", () -> Store.open(other));
        assertRefused("is a file", () -> Store.open(notes));
        assertRefused(
                "no Tidemark store",
                () -> Store.open(other.resolve("typo"), Options.defaults().withCreateIfMissing(false)));
        assertThat(other.toFile().list()).containsExactly("notes.txt");
        assertThat(notes).hasContent("mine");
    }

    @Test
    void aStoreThatIsOpenCannotBeOpenedAgain() {
        assertThatThrownBy(() -> Store.open(directory.resolve(".")))
                .isInstanceOf(StoreLockedException.class)
                .hasMessageContaining("already open");
        assertThat(loadTimers(store, 0, 1).count(Range.all())).isEqualTo(1);
    }
}
