package dev.tidemark.work;

import static java.util.Objects.requireNonNull;

import dev.tidemark.IndexReader;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.Store;
import dev.tidemark.StoreReader;
import dev.tidemark.work.drain.DrainRecords;
import dev.tidemark.work.drain.Laps;
import dev.tidemark.work.shared.Rows;
import dev.tidemark.work.shared.StoredName;
import dev.tidemark.work.shared.StoredValue;
import java.util.List;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/**
 * Looks into a {@link Drain}. It writes nothing and never waits for a writer. Each call sees one whole commit, and
 * finds nothing while the drained index is missing.
 *
 * <pre>{@code
 * DrainReader mailer = DrainReader.of(store, "mailer");
 * mailer.failing(50).forEach(row -> show(row.key(), row.failed().orElseThrow().lastError()));
 * }</pre>
 */
public final class DrainReader {
    private final Store store;
    private final String name;
    private final DrainRecords records;

    /**
     * A row of the drained index.
     *
     * @param failed absent if it has not failed, or 1,000 other rows were failing when it did
     */
    public record Waiting(Key key, Optional<FailedAttempts> failed) {
        /** Refuses nulls. */
        public Waiting {
            requireNonNull(key, "key");
            requireNonNull(failed, "failed");
        }
    }

    /**
     * A lap that is under way, in the range that last ticked it.
     *
     * @param first the range's first row, in its direction
     * @param last its last row
     * @param after the key that the next tick resumes after
     * @param rows how many rows the range holds
     * @param rowsAhead how many of them lie past the position
     */
    public record Position(Key first, Key last, boolean isReversed, Key after, long rows, long rowsAhead) {
        /** Refuses nulls. */
        public Position {
            requireNonNull(first, "first");
            requireNonNull(last, "last");
            requireNonNull(after, "after");
        }
    }

    private DrainReader(Store store, String name, DrainRecords records) {
        this.store = store;
        this.name = name;
        this.records = records;
    }

    /**
     * Reads the drain of this name.
     *
     * @throws IllegalArgumentException if there is none
     */
    public static DrainReader of(Store store, String name) {
        String stored = StoredName.DRAIN_LAPS.of(name);
        Row header = header(requireNonNull(store, "store"), stored)
                .orElseThrow(() -> new IllegalArgumentException(
                        "There is no drain '" + name + "'. The store has " + names(store)));
        return new DrainReader(
                store, name, new DrainRecords(stored, StoredValue.reader(header).text()));
    }

    /** The names of the store's drains, sorted. */
    public static List<String> names(Store store) {
        return StoredName.DRAIN_LAPS
                .workflowsAmong(requireNonNull(store, "store").indexNames())
                .stream()
                .filter(name -> header(store, StoredName.DRAIN_LAPS.of(name)).isPresent())
                .toList();
    }

    private static Optional<Row> header(Store store, String stored) {
        return Rows.read(
                store,
                view -> Rows.index(view, stored)
                        .flatMap(index -> Rows.first(index, Range.all().prefix(Key.of(0)))));
    }

    /** The drain's name. */
    public String name() {
        return name;
    }

    /** The name of the index that it drains. */
    public String indexName() {
        return records.drainedIndex();
    }

    /** How many rows that index has, in the ranges that are ticked or not. */
    public long size() {
        return read(0L, (drained, view) -> drained.count(Range.all()));
    }

    /** How many of them have failed, up to 1,000. */
    public long failingCount() {
        return failing(DrainRecords.MAX_FAILING_ROWS).size();
    }

    /** The first rows of the index. */
    public List<Waiting> waiting(long limit) {
        return list(
                limit,
                (drained, view) -> drained.stream(Range.all())
                        .map(Row::key)
                        .map(key -> new Waiting(
                                key, records.failures().get(view, key).map(FailedAttempts::of))));
    }

    /** The first rows that have failed. */
    public List<Waiting> failing(long limit) {
        return list(
                limit,
                (drained, view) -> records.failures()
                        .entries(view)
                        .filter(entry -> Rows.has(drained, entry.subject()))
                        .map(entry -> new Waiting(entry.subject(), Optional.of(FailedAttempts.of(entry)))));
    }

    /** The first laps that are under way. Any other range starts from its front. */
    public List<Position> positions(long limit) {
        return list(
                limit,
                (drained, view) -> DrainRecords.laps(view.index(records.name()))
                        .filter(saved -> !saved.lap().ended())
                        .filter(saved -> Laps.fits(saved, drained) && Laps.holdsRows(drained, saved.range()))
                        .map(saved -> position(
                                drained, saved.range(), saved.lap().position().key())));
    }

    private static Position position(IndexReader drained, Range range, Key after) {
        return new Position(
                Rows.first(drained, range).orElseThrow().key(),
                Rows.first(drained, range.reversed()).orElseThrow().key(),
                range.isReversed(),
                after,
                drained.count(range),
                drained.count(Rows.past(range, after)));
    }

    private <T> List<T> list(long limit, BiFunction<IndexReader, StoreReader, Stream<T>> items) {
        return read(
                List.<T>of(),
                (drained, view) -> items.apply(drained, view).limit(limit).toList());
    }

    private <T> T read(T withNoIndex, BiFunction<IndexReader, StoreReader, T> reading) {
        return Rows.read(
                store,
                view -> Rows.index(view, indexName())
                        .map(drained -> reading.apply(drained, view))
                        .orElse(withNoIndex));
    }
}
