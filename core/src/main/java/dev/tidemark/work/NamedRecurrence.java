package dev.tidemark.work;

import static java.util.Objects.requireNonNull;

import dev.tidemark.work.timer.Rule;
import java.time.Instant;

/** A recurrence whose rule has a text, which is stored with the timer. */
record NamedRecurrence(Rule rule) implements Recurrence {
    @Override
    public Instant next(Instant after) {
        return rule.next(requireNonNull(after, "after"));
    }

    @Override
    public String toString() {
        return rule.text();
    }
}
