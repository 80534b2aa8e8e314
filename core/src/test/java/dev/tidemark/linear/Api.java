package dev.tidemark.linear;

import dev.tidemark.Store;
import dev.tidemark.work.TimerQueue;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.Function;

/** The parts of the API whose histories are checked. */
enum Api {
    INDEXES,
    OWNERS,
    MAP,
    TIMERS,
    DRAIN,
    BACKFILL;

    /** Opens each thread's subject for one history. */
    Function<Client, Subject> subjectsOn(Store store) {
        return switch (this) {
            case INDEXES -> client -> new IndexCalls(store, client);
            case OWNERS -> client -> new OwnerCalls(store, client);
            case MAP -> client -> new MapCalls(store, client);
            case TIMERS -> {
                AtomicReference<TimerQueue> latest = new AtomicReference<>();
                yield client -> new TimerCalls(store, client, latest);
            }
            case DRAIN -> client -> new DrainCalls(store, client);
            case BACKFILL -> {
                AtomicReference<BackfillCalls.Opened> latest = new AtomicReference<>();
                yield client -> new BackfillCalls(store, client, latest);
            }
        };
    }
}
