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
import dev.tidemark.StoreReader;
import dev.tidemark.work.drain.DrainRecords;
import dev.tidemark.work.shared.Ledger;
import dev.tidemark.work.shared.Rows;
import dev.tidemark.work.shared.StoredName;
import dev.tidemark.work.timer.DeadLetters;
import dev.tidemark.work.timer.Flag;
import dev.tidemark.work.timer.RunningRows;
import dev.tidemark.work.timer.SchedulingRange;
import dev.tidemark.work.timer.Timer;
import dev.tidemark.work.timer.TimerRows;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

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

    final Store store;
    final TimerRows rows;
    final DeadLetters dead;
    final RunningRows running;
    private final String name;

    TimerReader(Store store, String name) {
        this.store = store;
        this.name = name;
        this.rows = TimerRows.of(name);
        this.dead = DeadLetters.of(name);
        this.running = RunningRows.of(name);
    }

    /**
     * Reads the queue of this name.
     *
     * @throws IllegalArgumentException if there is none
     */
    public static TimerReader of(Store store, String name) {
        if (!requireNonNull(store, "store").hasIndex(StoredName.TIMERS_DUE.of(name))) {
            throw new IllegalArgumentException("There is no timer queue '" + name + "'. The store has " + names(store));
        }
        return new TimerReader(store, name);
    }

    /** The names of the store's queues, sorted. */
    public static List<String> names(Store store) {
        return StoredName.TIMERS_DUE.workflowsAmong(
                requireNonNull(store, "store").indexNames());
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
        return Rows.read(store, view -> get(view, identity));
    }

    final Optional<ScheduledTimer> get(StoreReader from, Key identity) {
        return Optional.ofNullable(rows.get(from, requireNonNull(identity, "identity")))
                .map(timer -> new ScheduledTimer(timer, false));
    }

    /** Whether the queue is {@linkplain TimerQueue#pause paused}. */
    public final boolean isPaused() {
        return Flag.PAUSED.isSet(store, running);
    }

    /** The earliest due time. It is in the past while a timer is overdue, running or kept. */
    public final Optional<Instant> nextDue() {
        return Rows.first(due(), Range.all()).map(row -> row.key().getInstant(0));
    }

    /** How many timers are due at or before {@code now}, running ones included. */
    public final long backlog(Instant now) {
        return due().count(TimerRows.dueBy(requireNonNull(now, "now")));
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
        return Rows.read(
                store,
                view -> running.all(view).stream()
                        .flatMap(
                                begun -> get(view, TimerRows.identity(begun.dueKey()))
                                        .filter(found -> begun.isOf(found.timer))
                                        .stream())
                        .toList());
    }

    /**
     * How timers have failed in {@link TimerQueue#fire}, by identity, for up to 1,000 of them. A worker's failures are
     * in the timers themselves.
     */
    public final Map<Key, FailedAttempts> failedFirings() {
        Ledger ledger = new DrainRecords(StoredName.TIMERS_LAPS.of(name), rows.due()).failures();
        return Rows.read(
                store,
                view -> ledger.entries(view)
                        .filter(entry -> Rows.has(view.index(rows.due()), entry.subject()))
                        .collect(toUnmodifiableMap(entry -> TimerRows.identity(entry.subject()), FailedAttempts::of)));
    }

    /** The first timers in a range of keys that are the due time followed by the identity. */
    public final TimerPage byDueTime(Range range, int limit) {
        return list(rows.due(), range, null, limit, rows::timerOfDue);
    }

    /** The timers by due time that a page's token leads to. */
    public final TimerPage byDueTime(Range range, PageToken token, int limit) {
        return list(rows.due(), range, requireNonNull(token, "token"), limit, rows::timerOfDue);
    }

    /** The first timers in a range of identities. */
    public final TimerPage byIdentity(Range range, int limit) {
        return list(rows.lookup(), range, null, limit, rows::timerOfLookup);
    }

    /** The timers by identity that a page's token leads to. */
    public final TimerPage byIdentity(Range range, PageToken token, int limit) {
        return list(rows.lookup(), range, requireNonNull(token, "token"), limit, rows::timerOfLookup);
    }

    /** The first dead letters in a range of keys that are the identity followed by {@link ScheduledTimer#id}. */
    public final TimerPage deadLetters(Range range, int limit) {
        return list(dead.letters(), range, null, limit, dead::read);
    }

    /** The dead letters that a page's token leads to. */
    public final TimerPage deadLetters(Range range, PageToken token, int limit) {
        return list(dead.letters(), range, requireNonNull(token, "token"), limit, dead::read);
    }

    private TimerPage list(
            String name, Range asked, @Nullable PageToken start, int limit, BiFunction<Snapshot, Row, Timer> read) {
        SchedulingRange range = SchedulingRange.of(asked);
        boolean areDead = name.equals(dead.letters());
        if (areDead && !hasDeadLetters()) {
            return new TimerPage(List.of(), Optional.empty());
        }
        try (Snapshot snapshot = store.snapshot()) {
            IndexReader index = snapshot.index(name);
            List<ScheduledTimer> timers = new ArrayList<>();
            long bytes = 0;
            for (Optional<PageToken> token = Optional.ofNullable(start); ; ) {
                Page page = page(index, range, token, limit);
                for (int i = 0; i < page.rows().size(); i++) {
                    Timer timer = read.apply(snapshot, page.rows().get(i));
                    if (!range.admits(timer)) {
                        continue;
                    }
                    // The store's own budget does not see payloads that lie in another index.
                    if (timers.size() == limit || bytes >= PAGE_PAYLOAD_BYTES) {
                        return new TimerPage(
                                timers,
                                i == 0 ? token : page(index, range, token, i).next());
                    }
                    timers.add(new ScheduledTimer(timer, areDead));
                    bytes += timer.payload().remaining();
                }
                // With a bound on ids, another row need not be another timer of the range.
                if (!page.truncated() || !range.boundsIds()) {
                    return new TimerPage(timers, page.next());
                }
                token = page.next();
            }
        }
    }

    private static Page page(IndexReader index, SchedulingRange range, Optional<PageToken> token, int limit) {
        return token.isPresent() ? index.page(range.rows(), token.get(), limit) : index.page(range.rows(), limit);
    }

    final boolean hasDeadLetters() {
        return store.hasIndex(dead.letters());
    }

    final IndexReader due() {
        return store.index(rows.due());
    }
}
