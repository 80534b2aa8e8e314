package dev.tidemark.work;

import static java.util.Objects.requireNonNull;

import dev.tidemark.PageToken;
import java.util.List;
import java.util.Optional;

/**
 * Consecutive timers or dead letters, as one commit had them.
 *
 * <pre>{@code
 * TimerPage page = timers.deadLetters(Range.all(), 50);
 * while (page.next().isPresent()) {
 *   page = timers.deadLetters(Range.all(), page.next().get(), 50);
 * }
 * }</pre>
 *
 * @param timers at most the limit, and fewer if their payloads are large
 * @param next present exactly when more follow
 */
public record TimerPage(List<ScheduledTimer> timers, Optional<PageToken> next) {
    /** Copies the timers. */
    public TimerPage {
        timers = List.copyOf(requireNonNull(timers, "timers"));
        requireNonNull(next, "next");
    }
}
