package dev.tidemark.work;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Column;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Store;
import java.io.IOException;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** What was seen of numbered timers from outside the store, and the promises that a crash must not break. */
final class WorkerLedger {
    private final Set<Long> acknowledged = new HashSet<>();
    private final Map<Long, Integer> lastAttempts = new HashMap<>();
    private final Set<String> undercounted = new HashSet<>();

    static TimerQueue open(Store store) {
        store.index("effects", Column.int64("n"), Column.int64("copy"));
        return TimerQueue.open(store, "q", Column.int64("n"));
    }

    /** Every seventh timer fails twice, every fiftieth always, and a second effect would get a row of its own. */
    static Outcome handle(ScheduledTimer timer) throws IOException {
        long n = timer.identity().getLong(0);
        if (n % 50 == 0 || (n % 7 == 0 && timer.attempt() < 3)) {
            throw new IOException("down");
        }
        return Outcome.DONE.with(tx ->
                tx.index("effects").put(Key.of(n, tx.index("effects").lastId()), new byte[0]));
    }

    synchronized void scheduled(long n) {
        acknowledged.add(n);
    }

    /** A timer's attempts must rise from run to run, so none is ever counted too low. */
    synchronized void began(long n, int attempt) {
        Integer last = lastAttempts.put(n, attempt);
        if (last != null && last >= attempt) {
            undercounted.add("timer " + n + " ran attempt " + attempt + " after " + last);
        }
    }

    /** Each timer is waiting, dead, or has had its one effect. */
    synchronized void check(Store store) {
        assertThat(undercounted).isEmpty();
        Map<Long, Integer> places = new HashMap<>();
        for (String index : Set.of("effects", "tidemark.timers.lookup/q", "tidemark.timers.dead/q")) {
            if (store.indexNames().contains(index)) {
                store.index(index).stream(Range.all())
                        .forEach(row -> places.merge(row.key().getLong(0), 1, Integer::sum));
            }
        }
        assertThat(places.entrySet().stream().filter(place -> place.getValue() > 1))
                .as("doubled")
                .isEmpty();
        assertThat(acknowledged.stream().filter(n -> !places.containsKey(n)))
                .as("lost")
                .isEmpty();
        assertThat(lastAttempts.keySet().stream().filter(n -> !places.containsKey(n)))
                .as("run, then lost")
                .isEmpty();
    }
}
