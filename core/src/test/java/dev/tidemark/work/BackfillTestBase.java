package dev.tidemark.work;

import dev.tidemark.Key;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;

/** A job over numbered parents, with a handler that notes which it ran. */
abstract class BackfillTestBase extends StoreTestBase {
    static final String FINISHED = "tidemark.backfill.finished/job";
    static final String OWED = "tidemark.backfill.late/job";

    final List<Long> ran = new CopyOnWriteArrayList<>();
    Backfill job;

    @BeforeEach
    void openJob() {
        job = Backfill.open(store, "job");
    }

    @Override
    void restart() {
        super.restart();
        openJob();
    }

    static Parents listed(long count) {
        return Parents.of(numbers(0, count).stream().map(Key::of).toList());
    }

    static long number(Parent parent) {
        return parent.key().getLong(0);
    }

    Outcome note(Parent parent) {
        ran.add(number(parent));
        return Outcome.DONE;
    }

    BackfillReport run(Parents parents, long count) {
        return job.run(parents, Slice.ofParents(count), this::note);
    }
}
