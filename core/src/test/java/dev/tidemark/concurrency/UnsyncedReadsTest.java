package dev.tidemark.concurrency;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.OutcomeUnknownException;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.Store;
import dev.tidemark.TestStores;
import dev.tidemark.sim.SimulatedDisk;
import java.util.Iterator;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Nothing that another thread can go on reading shows a commit of a {@code SYNCED} store before it is durable. */
class UnsyncedReadsTest {
    private final SimulatedDisk disk = new SimulatedDisk(1);
    private final Store store = disk.openStore();
    private final Index timers = TestStores.loadTimers(store, 0, 10);
    private final AtomicReference<Object> escaped = new AtomicReference<>();

    private Object read(String how) {
        return switch (how) {
            case "snapshot" -> store.compute(tx -> escape(store.snapshot()));
            case "stream" ->
                store.compute(tx -> {
                    Iterator<Row> rows = timers.stream(Range.all()).iterator();
                    rows.next();
                    return escape(rows);
                });
            default -> escape(store.verify());
        };
    }

    private Object escape(Object reader) {
        escaped.set(reader);
        return reader;
    }

    @ParameterizedTest
    @ValueSource(strings = {"snapshot", "stream", "verify"})
    void aCommitWhoseSyncThenFailsIsNeverShown(String how) {
        CompletableFuture<Void> syncing = new CompletableFuture<>();
        CompletableFuture<Boolean> fails = new CompletableFuture<>();
        disk.failWhen(step -> step.isSync() && syncing.complete(null) && fails.join());
        try (Race race = new Race()) {
            race.start(() -> assertThatThrownBy(() -> timers.put(Key.of(20, 20), new byte[1]))
                    .isInstanceOf(OutcomeUnknownException.class));
            race.await(syncing::isDone);
            Thread reader =
                    race.start(() -> assertThatThrownBy(() -> read(how)).isInstanceOf(OutcomeUnknownException.class));
            race.await(() -> reader.getState() == Thread.State.WAITING || !reader.isAlive());
            fails.complete(true);
        }

        assertThat(escaped).hasNullValue();
        assertThat(store.stats().openSnapshots()).isZero();
    }
}
