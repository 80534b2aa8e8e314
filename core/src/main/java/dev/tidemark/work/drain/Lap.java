package dev.tidemark.work.drain;

import dev.tidemark.IndexReader;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.work.shared.Rows;
import dev.tidemark.work.shared.StoredValue;
import java.util.Optional;
import java.util.function.Function;

/**
 * One pass of a drain over its range. The components are the stored fields, in order.
 *
 * <p>A lap owes a turn to its <em>own</em> rows: those up to {@code last} with an id up to {@code ceiling}. It offers
 * newer rows too, because a row that is rewritten before every tick is always newer. It does so freely while the queue
 * ahead is the shortest it has been, and otherwise pays for each from {@code allowance}. So every tick shortens the
 * shortest queue, spends allowance or passes own rows. All three are finite, and so the lap ends.
 *
 * @param first the key that the lap began with
 * @param position the last row that had its turn
 * @param last the last row in the range when the lap began
 * @param ceiling the highest id when the lap began
 * @param offeredThroughId every row from {@code first} to {@code position} with an id up to this has had its turn
 * @param shortestQueue the fewest rows that any tick found ahead of it
 * @param allowance how many more newer rows may be offered while the queue is not shrinking
 */
public record Lap(
        boolean reversed,
        boolean ended,
        Key first,
        Mark position,
        Mark last,
        long ceiling,
        long offeredThroughId,
        long shortestQueue,
        long allowance) {

    /** A row's place, which outlives the row. */
    public record Mark(Key key, long id) {
        public static Mark of(Row row) {
            return new Mark(row.key(), row.id());
        }

        boolean isIn(Range range) {
            return range.contains(key, id);
        }
    }

    /** Rows to handle, and the lap that has paid for them but not yet moved over them. */
    public record Step(Lap lap, Batch batch) {}

    /** Begins a lap with a batch that is not empty. */
    public static Step begin(IndexReader index, Range range, Batch batch) {
        Row last = batch.truncated() ? Rows.first(index, range.reversed()).orElseThrow() : batch.last();
        long count = batch.truncated() ? index.count(range) : batch.rows().size();
        Mark first = Mark.of(batch.front());
        long ceiling = index.lastId();
        return new Step(
                new Lap(range.isReversed(), false, first.key(), first, Mark.of(last), ceiling, ceiling, count, count),
                batch);
    }

    /** Reads the next rows, if the lap has any left. */
    public Optional<Step> next(IndexReader index, Range range, Function<Range, Optional<Batch>> read) {
        Range ahead = Rows.past(range, position.key());
        long queue = index.count(ahead);
        if (queue < shortestQueue) {
            return read.apply(ahead).map(batch -> new Step(with(offeredThroughId, queue, allowance), batch));
        }
        Range own = Rows.upTo(ahead, last.key()).idAtMost(ceiling);
        if (allowance <= 0) {
            return read.apply(own)
                    .map(batch -> new Step(with(Math.min(offeredThroughId, ceiling), shortestQueue, allowance), batch));
        }
        return read.apply(ahead).map(batch -> {
            long newer =
                    batch.rows().stream().filter(row -> !Mark.of(row).isIn(own)).count();
            return new Step(with(offeredThroughId, shortestQueue, allowance - newer), batch);
        });
    }

    private Lap with(long offeredThrough, long shortest, long left) {
        return new Lap(reversed, ended, first, position, last, ceiling, offeredThrough, shortest, left);
    }

    public Lap movedTo(Row row, boolean atEnd, long offeredThrough) {
        return new Lap(reversed, atEnd, first, Mark.of(row), last, ceiling, offeredThrough, shortestQueue, allowance);
    }

    Lap asEnded() {
        return new Lap(reversed, true, first, position, last, ceiling, offeredThroughId, shortestQueue, allowance);
    }

    /** Whether this is further along a lap that is still under way, and is not left over from an earlier one. */
    boolean isAheadOf(Lap other) {
        int order = position.key().compareTo(other.position.key());
        return !other.ended && ceiling >= other.ceiling && (reversed ? order < 0 : order > 0);
    }

    public StoredValue.Writer writeTo(StoredValue.Writer out) {
        return out.flag(reversed)
                .flag(ended)
                .key(first)
                .key(position.key())
                .number(position.id())
                .key(last.key())
                .number(last.id())
                .number(ceiling)
                .number(offeredThroughId)
                .number(shortestQueue)
                .number(allowance);
    }

    public static Lap read(StoredValue.Reader in) {
        return new Lap(
                in.flag(),
                in.flag(),
                in.key(),
                new Mark(in.key(), in.number()),
                new Mark(in.key(), in.number()),
                in.number(),
                in.number(),
                in.number(),
                in.number());
    }
}
