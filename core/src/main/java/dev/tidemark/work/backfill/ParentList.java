package dev.tidemark.work.backfill;

import static dev.tidemark.work.backfill.ParentKeys.countThrough;
import static dev.tidemark.work.backfill.ParentKeys.isThrough;
import static java.util.Objects.requireNonNull;

import dev.tidemark.Column;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.StoreReader;
import dev.tidemark.Transaction;
import dev.tidemark.batch.Batches;
import dev.tidemark.work.shared.Rows;
import dev.tidemark.work.shared.WorkflowCommitter;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.BiConsumer;

/**
 * Parents from a list. Each enters the {@link ParentRoster} before the frontier can pass it, so a listed parent that is
 * behind the frontier and not in the roster has never run. Overlapping slices all follow the newest list, since there
 * is one roster.
 */
public final class ParentList implements ParentSource {
    private final WorkflowCommitter committer;
    private final BackfillRecords records;
    private final ParentRoster roster;
    private final SliceGroup group;
    private final Listed own;

    /** The ids of blocks that were found to need no change, so that a long list is not compared under the lock. */
    private final Set<Long> matchedBlocks = new HashSet<>();

    /** A list, and how far the frontier may follow it. */
    record Reach(List<Key> keys, Optional<Key> through) {
        static final Reach NONE = new Reach(List.of(), Optional.empty());
    }

    public ParentList(
            WorkflowCommitter committer, BackfillRecords records, SliceGroup group, Listed own, StoreReader view) {
        this.committer = committer;
        this.records = records;
        this.roster = records.roster;
        this.group = group;
        this.own = own;
        records.requireTypes(view, types());
        if (!own.keys().isEmpty() && isNew(view) && view.hasIndex(roster.name())) {
            Optional<Key> frontier = records.frontier(view);
            forEachBlock(view, (block, listed) -> {
                if (isThrough(block.key(), frontier)
                        && (listed.isEmpty() || new HashSet<>(ParentRoster.unpack(block)).containsAll(listed))) {
                    matchedBlocks.add(block.id());
                }
            });
        }
    }

    private Reach reach() {
        return requireNonNull(group.list.get());
    }

    private boolean isNew(StoreReader view) {
        return !roster.digest(view).equals(Optional.of(own.digest()));
    }

    private void forEachBlock(StoreReader view, BiConsumer<Row, List<Key>> action) {
        int from = 0;
        for (Iterator<Row> blocks =
                        view.index(roster.name()).stream(Range.all()).iterator();
                blocks.hasNext(); ) {
            Row block = blocks.next();
            int to = countThrough(own.keys(), Optional.of(block.key()));
            action.accept(block, own.keys().subList(from, to));
            from = to;
        }
    }

    @Override
    public List<Column.Type> types() {
        return ParentKeys.types(own.keys());
    }

    @Override
    public boolean isAsBegun(StoreReader view) {
        return !isNew(view);
    }

    /** An empty list says nothing about the job's parents. */
    @Override
    public void begin(Transaction tx) {
        List<Key> keys = own.keys();
        if (keys.isEmpty()) {
            return;
        }
        tx.index(roster.name(), Rows.columns(types()));
        if (isNew(tx)) {
            forEachBlock(tx, (block, listed) -> {
                if (!matchedBlocks.contains(block.id())) {
                    match(tx, block, listed);
                }
            });
            roster.matchedWith(tx, own.digest(), keys.get(keys.size() - 1));
        }
        group.list.set(new Reach(keys, roster.end(tx)));
    }

    /** Owes the block's late parents, and brings it in line with the list. */
    private void match(Transaction tx, Row block, List<Key> listed) {
        Optional<Key> frontier = records.frontier(tx);
        TreeSet<Key> stored = new TreeSet<>(ParentRoster.unpack(block));
        TreeSet<Key> wanted = new TreeSet<>(listed);
        listed.stream()
                .filter(parent -> isThrough(parent, frontier) && !stored.contains(parent))
                .forEach(parent -> records.addLate(tx, parent));
        stored.stream()
                .filter(parent -> !wanted.contains(parent))
                .filter(parent ->
                        isThrough(parent, frontier) || group.isUnderWay(parent) || records.owed.contains(tx, parent))
                .forEach(wanted::add);
        if (!wanted.equals(stored)) {
            roster.put(tx, List.copyOf(wanted), block.key());
        }
    }

    @Override
    public Optional<Key> firstPast(StoreReader view, Optional<Key> bound) {
        Reach list = reach();
        int next = countThrough(list.keys(), bound);
        return next < list.keys().size()
                ? Optional.of(list.keys().get(next)).filter(parent -> isThrough(parent, list.through()))
                : Optional.empty();
    }

    @Override
    public boolean covers(Key parent) {
        return isThrough(parent, reach().through());
    }

    /**
     * Enters the next block in the roster. Listed parents that the frontier passed without one, in an earlier
     * release, are entered as done.
     */
    @Override
    public boolean readMore() {
        Reach seen = reach();
        if (countThrough(seen.keys(), seen.through()) == seen.keys().size()) {
            return false;
        }
        Optional<Key> reached = Batches.shrinkToFit(
                ParentRoster.BLOCK_KEYS, most -> committer.keepBooks(tx -> enterBlock(tx, seen, most)));
        if (reached.isPresent()) {
            group.list.compareAndSet(seen, new Reach(seen.keys(), reached));
        }
        return isOutdated(seen);
    }

    private Optional<Key> enterBlock(Transaction tx, Reach seen, int most) {
        if (isOutdated(seen) || !tx.hasIndex(roster.name()) || records.job(tx).resets() != group.resets()) {
            return Optional.empty();
        }
        List<Key> keys = seen.keys();
        int passed = countThrough(keys, ParentKeys.later(seen.through(), records.frontier(tx)));
        int to = Math.min(passed + most, keys.size());
        int from = countThrough(keys, roster.end(tx));
        if (from < to) {
            roster.put(tx, keys.subList(from, to), keys.get(to - 1));
        }
        return Optional.of(keys.get(to - 1));
    }

    @SuppressWarnings("ReferenceEquality") // Comparing the lists would read them.
    private boolean isOutdated(Reach seen) {
        return reach() != seen;
    }

    /** A query that failed quietly gives an empty list, which must not end a job that has parents left. */
    @Override
    public boolean mayEnd(StoreReader view) {
        return roster.lastListed(view)
                .filter(last -> isThrough(last, records.frontier(view)))
                .isPresent();
    }
}
