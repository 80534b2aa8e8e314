package dev.tidemark.work;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.toUnmodifiableMap;

import dev.tidemark.Column;
import dev.tidemark.IndexReader;
import dev.tidemark.Key;
import dev.tidemark.Page;
import dev.tidemark.PageToken;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.Snapshot;
import dev.tidemark.Store;
import dev.tidemark.work.drain.FailingRows;
import dev.tidemark.work.shared.Rows;
import dev.tidemark.work.shared.StoredName;
import dev.tidemark.work.timer.AttemptRows;
import dev.tidemark.work.timer.DeadLetters;
import dev.tidemark.work.timer.SchedulingRange;
import dev.tidemark.work.timer.TimerRows;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;

/**
 * Looks into a {@link TimerQueue} without taking it over. It writes nothing and never waits for a writer. A range's id
 * bounds go by each timer's {@linkplain ScheduledTimer scheduling}.
 *
 * <pre>{@code
 * TimerReader hooks = TimerReader.of(store, "hooks");
 * hooks.deadLetters(Range.all().prefix(Key.of("acme")), 50).timers().forEach(dead -> show(dead.lastError()));
 * }</pre>
 */
public sealed class TimerReader permits TimerQueue {
    private static final long PAGE_PAYLOAD_BYTES = 4 << 20;

    public final Store store;
    public final TimerRows rows;
    public final DeadLetters dead;
    public final AttemptRows attempts;
    private final String name;

    TimerReader(Store store, String name) {
        this.store = store;
        this.name = name;
        this.rows = TimerRows.of(name);
        this.dead = DeadLetters.of(name);
        this.attempts = AttemptRows.of(name);
    }

    /**
     * Reads the queue of this name.
     *
     * @throws IllegalArgumentException if there is none
     */
    public static TimerReader of(Store store, String name) {
        if (!store.hasIndex(StoredName.TIMERS_DUE.of(name))) {
            throw new IllegalArgumentException("There is no timer queue '" + name + "'. The store has " + names(store));
        }
        return new TimerReader(store, name);
    }

    /** The names of the store's queues, sorted. */
    public static List<String> names(Store store) {
        return StoredName.TIMERS_DUE.workflowsAmong(store.indexNames());
    }

    /** The queue's name. */
    public final String name() {
        return name;
    }

    /** The columns of a timer's identity. */
    public final List<Column> identityColumns() {
        return store.index(rows.lookup()).columns();
    }

    /** The timer with this identity. */
    public final Optional<ScheduledTimer> get(Key identity) {
        try (Snapshot snapshot = store.snapshot()) {
            return rows.get(snapshot::index, identity);
        }
    }

    /** The earliest due time. It is in the past while a timer is overdue, running or kept. */
    public final Optional<Instant> nextDue() {
        return Rows.first(due(), Range.all()).map(row -> row.key().getInstant(0));
    }

    /** How many timers are due at or before {@code now}, running ones included. */
    public final long backlog(Instant now) {
        return due().count(TimerRows.dueBy(now));
    }

    /** How many timers there are, due or not. Dead letters do not count. */
    public final long size() {
        return due().count(Range.all());
    }

    /** How many dead letters there are. */
    public final long deadCount() {
        return hasDeadLetters() ? store.index(dead.letters()).count(Range.all()) : 0;
    }

    /** The timers that a worker is running, or was running when its process ended. */
    public final List<ScheduledTimer> running() {
        try (Snapshot snapshot = store.snapshot()) {
            if (!snapshot.hasIndex(attempts.name())) {
                return List.of();
            }
            return AttemptRows.all(snapshot.index(attempts.name())).stream()
                    .flatMap(begun ->
                            rows.get(snapshot::index, TimerRows.identity(begun.dueKey())).filter(begun::isOf).stream())
                    .toList();
        }
    }

    /**
     * How timers have failed in {@link TimerQueue#fire}, by identity, for up to 1,000 of them. A worker's failures are
     * in the timers themselves.
     */
    public final Map<Key, FailedAttempts> failedFirings() {
        String laps = StoredName.TIMERS_LAPS.of(name);
        try (Snapshot snapshot = store.snapshot()) {
            if (!snapshot.hasIndex(laps)) {
                return Map.of();
            }
            return FailingRows.all(snapshot.index(laps))
                    .filter(noted -> Rows.has(snapshot.index(rows.due()), noted.key()))
                    .collect(toUnmodifiableMap(noted -> TimerRows.identity(noted.key()), FailingRows.Noted::failed));
        }
    }

    /** The first timers in a range of keys that are the due time followed by the identity. */
    public final TimerPage byDueTime(Range range, int limit) {
        return byDueTime(first(range), limit);
    }

    /** The timers by due time that a page's token leads to. */
    public final TimerPage byDueTime(Range range, PageToken token, int limit) {
        return byDueTime(following(range, token), limit);
    }

    /** The first timers in a range of identities. */
    public final TimerPage byIdentity(Range range, int limit) {
        return byIdentity(first(range), limit);
    }

    /** The timers by identity that a page's token leads to. */
    public final TimerPage byIdentity(Range range, PageToken token, int limit) {
        return byIdentity(following(range, token), limit);
    }

    /** The first dead letters in a range of keys that are the identity followed by {@link ScheduledTimer#id}. */
    public final TimerPage deadLetters(Range range, int limit) {
        return deadLetters(first(range), limit);
    }

    /** The dead letters that a page's token leads to. */
    public final TimerPage deadLetters(Range range, PageToken token, int limit) {
        return deadLetters(following(range, token), limit);
    }

    private TimerPage byDueTime(Paging paging, int limit) {
        return list(rows.due(), paging, limit, (snapshot, row) -> rows.timerOfDue(snapshot::index, row));
    }

    private TimerPage byIdentity(Paging paging, int limit) {
        return list(rows.lookup(), paging, limit, (snapshot, row) -> rows.timerOfLookup(snapshot::index, row));
    }

    private TimerPage deadLetters(Paging paging, int limit) {
        return hasDeadLetters()
                ? list(dead.letters(), paging, limit, (snapshot, row) -> dead.read(snapshot::index, row))
                : TimerPage.EMPTY;
    }

    private record Paging(SchedulingRange range, Optional<PageToken> token) {
        Page read(IndexReader index, int limit) {
            return token.isPresent() ? index.page(range.rows(), token.get(), limit) : index.page(range.rows(), limit);
        }
    }

    private static Paging first(Range range) {
        return new Paging(SchedulingRange.of(requireNonNull(range, "range")), Optional.empty());
    }

    private static Paging following(Range range, PageToken token) {
        return new Paging(first(range).range(), Optional.of(requireNonNull(token, "token")));
    }

    private TimerPage list(String name, Paging start, int limit, BiFunction<Snapshot, Row, ScheduledTimer> read) {
        try (Snapshot snapshot = store.snapshot()) {
            IndexReader index = snapshot.index(name);
            SchedulingRange range = start.range();
            List<ScheduledTimer> timers = new ArrayList<>();
            long bytes = 0;
            for (Paging paging = start; ; ) {
                Page page = paging.read(index, limit);
                for (int i = 0; i < page.rows().size(); i++) {
                    ScheduledTimer timer = read.apply(snapshot, page.rows().get(i));
                    if (!range.admits(timer::schedulingId)) {
                        continue;
                    }
                    // The store's own budget does not see payloads that lie in another index.
                    if (timers.size() == limit || bytes >= PAGE_PAYLOAD_BYTES) {
                        return new TimerPage(
                                timers,
                                i == 0 ? paging.token() : paging.read(index, i).next());
                    }
                    timers.add(timer);
                    bytes += timer.payload().length;
                }
                // With a bound on ids, another row need not be another timer of the range.
                if (!page.truncated() || !range.boundsIds()) {
                    return new TimerPage(timers, page.next());
                }
                paging = new Paging(range, page.next());
            }
        }
    }

    final boolean hasDeadLetters() {
        return store.hasIndex(dead.letters());
    }

    public final IndexReader due() {
        return store.index(rows.due());
    }
}
