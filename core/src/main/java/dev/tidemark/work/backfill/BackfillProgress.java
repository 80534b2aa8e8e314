package dev.tidemark.work.backfill;

import static dev.tidemark.work.backfill.ParentKeys.isThrough;
import static dev.tidemark.work.shared.WorkflowCommitter.keepBooksIn;
import static java.util.Comparator.naturalOrder;

import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.StoreReader;
import dev.tidemark.Transaction;
import dev.tidemark.work.backfill.BackfillRecords.Job;
import dev.tidemark.work.backfill.BackfillRecords.Turn;
import dev.tidemark.work.shared.Ending;
import dev.tidemark.work.shared.Rows;
import dev.tidemark.work.shared.WorkflowCommitter;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The commits of one slice. Each works out the frontier and the watermark from what is stored, under the writer lock,
 * so neither the order in which workers finish nor a crash between commits can lose a parent that is not done.
 */
public record BackfillProgress(
        WorkflowCommitter committer, BackfillRecords records, SliceGroup group, ParentSource source) {
    private static final int LISTED_AT_ONCE = 1000;

    private enum Standing {
        WORK_LEFT,
        CAUGHT_UP,
        COMPLETE
    }

    /** What became of a handler's outcome. */
    enum Commit {
        RECORDED,
        /** The parent was finished elsewhere or cancelled meanwhile. */
        NOT_NEEDED,
        /** Someone else wrote the parent's row meanwhile, so the parent is owed another turn. */
        SUPERSEDED
    }

    /** Starts or resumes the job. Returns the suspects: parents whose handlers were called, and never came back. */
    public List<Key> begin(String sourceName) {
        group.releaseFenced();
        if (!group.underWay().isEmpty() && Rows.read(committer.store(), view -> isBegun(view, sourceName))) {
            return List.of();
        }
        List<Key> found = committer.keepBooks(tx -> {
            Job job = job(tx);
            if (job.complete()) {
                return List.of();
            }
            job.requireSource(records.name, sourceName);
            records.createForParents(tx, source.types());
            boolean hasNoParents = !records.knowsParents(tx);
            records.putJob(tx, new Job(job.adopted(), true, hasNoParents, job.resets(), sourceName));
            if (hasNoParents) {
                return List.of();
            }
            List<Key> suspects = suspects(tx);
            suspects.stream()
                    .filter(parent -> records.isUnfinished(tx, parent))
                    .forEach(parent -> records.owed.add(tx, parent));
            source.begin(tx);
            source.findLate(tx);
            listAFew(tx);
            return suspects;
        });
        listBacklog();
        return found;
    }

    /** Lists all the late parents that there is room for. */
    private void listBacklog() {
        boolean hasRoom = true;
        while (hasRoom
                && source instanceof ParentIndex
                && Rows.read(committer.store(), records.backlog::range).isPresent()) {
            hasRoom = committer.writeIfRoom(tx -> {
                job(tx);
                source.listBacklog(tx, LISTED_AT_ONCE);
            });
        }
    }

    /** Keeps the job supplied with late parents while there is no room to list them all. */
    private void listAFew(Transaction tx) {
        if (records.backlog.range(tx).isPresent()) {
            long owed = tx.index(records.owed.name()).count(Range.all());
            source.listBacklog(tx, (int) Math.max(0, ParentBacklog.FEW - owed));
        }
    }

    /** Whether this slice can join one that is running without a commit, and so without waiting for the writer. */
    private boolean isBegun(StoreReader view, String sourceName) {
        job(view).requireSource(records.name, sourceName);
        records.requireTypes(view, source.types());
        return suspects(view).isEmpty() && source.isAsBegun(view);
    }

    private List<Key> suspects(StoreReader view) {
        return records.started
                .rows(view)
                .sorted(Comparator.comparingLong(Row::id))
                .map(Row::key)
                .filter(parent -> !group.isUnderWay(parent))
                .toList();
    }

    /** Completes the job if nothing is left, and tells whether it is complete. The last slice to end does it. */
    public boolean settle() {
        group.releaseFenced();
        if (!group.underWay().isEmpty()) {
            return Rows.read(committer.store(), this::job).complete();
        }
        listBacklog();
        Standing standing = settle(false);
        while (standing == Standing.CAUGHT_UP) {
            standing = settle(!source.readMore());
        }
        return standing == Standing.COMPLETE;
    }

    private Standing settle(boolean hasSourceEnded) {
        return committer.keepBooks(tx -> {
            Job job = job(tx);
            if (job.complete()) {
                return Standing.COMPLETE;
            }
            source.findLate(tx);
            listAFew(tx);
            advance(tx, Optional.empty(), Optional.empty());
            if (source.firstPast(tx, records.frontier(tx)).isPresent()
                    || group.underWay().stream().anyMatch(parent -> records.isUnfinished(tx, parent))
                    || records.owed
                            .firstPast(tx, Optional.empty(), parent -> true)
                            .isPresent()) {
                return Standing.WORK_LEFT;
            }
            if (!hasSourceEnded || !source.mayEnd(tx)) {
                return hasSourceEnded ? Standing.WORK_LEFT : Standing.CAUGHT_UP;
            }
            records.putJob(tx, new Job(job.adopted(), true, true, job.resets(), job.source()));
            records.dropParents(tx);
            return Standing.COMPLETE;
        });
    }

    /**
     * Records that a parent's handler is about to be called, if there is room to. Returns false if the parent needs it
     * no more.
     */
    public boolean start(Key parent, Turn turn) {
        AtomicBoolean isNeeded = new AtomicBoolean();
        committer.keepBooksIfRoom(tx -> {
            boolean isRunning = !job(tx).complete();
            isNeeded.set(isRunning && records.isUnfinished(tx, parent) && !source.isCancelled(tx, parent));
            if (isNeeded.get()) {
                records.putTurn(tx, turn);
                records.started.put(tx, parent, Optional.empty());
            } else if (isRunning) {
                records.started.remove(tx, parent);
                records.discharge(tx, parent);
            }
        });
        return isNeeded.get();
    }

    boolean isCancelled(Key parent) {
        return Rows.read(committer.store(), view -> !job(view).complete() && source.isCancelled(view, parent));
    }

    /** Commits how a parent's turn ended, unless the parent was finished, or its row changed by someone else, meanwhile. */
    Commit commit(ParentTurn parent, Ending ending) {
        Key key = parent.key();
        return committer.computeOrRetry(tx -> {
            if (job(tx).complete()) {
                return Commit.NOT_NEEDED;
            }
            tx.asBookkeeping(() -> records.started.remove(tx, key));
            if (!records.isUnfinished(tx, key)) {
                return Commit.NOT_NEEDED;
            }
            if (parent.isSuperseded()) {
                boolean isCancelled = source.isCancelled(tx, key);
                keepBooksIn(tx, () -> endTurn(tx, key, isCancelled));
                return isCancelled ? Commit.NOT_NEEDED : Commit.SUPERSEDED;
            }
            ending.write(tx);
            keepBooksIn(tx, () -> {
                endTurn(tx, key, ending.isDone());
                if (ending.cause() != null && records.owed.contains(tx, key)) {
                    records.failed.add(tx, key, ending);
                }
            });
            return Commit.RECORDED;
        });
    }

    /** Records the parent as done or as owed. */
    private void endTurn(Transaction tx, Key parent, boolean isDone) {
        source.findLate(tx);
        if (isDone) {
            records.discharge(tx, parent);
            source.noteDone(tx, parent);
        }
        Optional<Key> concluded = Optional.of(parent);
        Optional<Key> frontier = advance(tx, concluded.filter(source::covers), concluded.filter(key -> isDone));
        if (!isThrough(parent, frontier)) {
            (isDone ? records.finished : records.owed).add(tx, parent);
        }
    }

    /**
     * Moves the frontier through {@code target}, and on over the parents that are finished or owed. Those that it
     * overtakes become owed, even one under way whose handler has deleted its row. The watermark follows as far as it
     * can. Returns the frontier.
     */
    private Optional<Key> advance(Transaction tx, Optional<Key> target, Optional<Key> justDone) {
        Optional<Key> frontier = records.frontier(tx);
        for (Optional<Key> next = firstPast(tx, frontier); next.isPresent(); next = firstPast(tx, frontier)) {
            Key parent = next.get();
            if (!next.equals(justDone) && !records.finished.remove(tx, parent)) {
                if (!isThrough(parent, target) && !records.owed.contains(tx, parent)) {
                    break;
                }
                records.owed.put(tx, parent, frontier);
            }
            frontier = next;
        }
        records.advance(tx, doneThrough(tx, frontier, justDone), frontier);
        return frontier;
    }

    private Optional<Key> firstPast(StoreReader view, Optional<Key> bound) {
        return Stream.concat(
                        source.firstPast(view, bound).stream(), ParentKeys.firstPast(group.underWay(), bound).stream())
                .min(naturalOrder())
                .filter(source::covers);
    }

    private Optional<Key> doneThrough(StoreReader view, Optional<Key> frontier, Optional<Key> justDone) {
        Optional<Key> holder = records.owed
                .firstPast(view, records.doneThrough(view), parent -> true)
                .filter(parent -> isThrough(parent, frontier));
        if (holder.isEmpty()) {
            return frontier;
        }
        return ParentKeys.later(
                records.owed.value(view, holder.get()), justDone.filter(parent -> isThrough(parent, holder)));
    }

    void saveTurn(Turn turn) {
        committer.keepBooksIfRoom(tx -> {
            if (!job(tx).complete()) {
                records.putTurn(tx, turn);
            }
        });
    }

    /** From here on the parent is owed, whatever later lists say. Returns whether the position is a new one. */
    boolean savePosition(Key parent, Key position, Consumer<Transaction> writes) {
        return committer.computeOrRetry(tx -> {
            if (job(tx).complete() || !records.isUnfinished(tx, parent)) {
                throw new IllegalStateException("Parent " + parent + " was finished by another slice meanwhile");
            }
            writes.accept(tx);
            Optional<Key> before = records.positions.value(tx, parent);
            keepBooksIn(tx, () -> {
                records.positions.put(tx, parent, Optional.of(position));
                records.owed.add(tx, parent);
            });
            return !before.equals(Optional.of(position));
        });
    }

    public Optional<Key> position(Key parent) {
        return Rows.read(
                committer.store(),
                view -> job(view).complete() ? Optional.empty() : records.positions.value(view, parent));
    }

    /** Reads the job, and throws if it is no longer the one that this slice began. */
    public Job job(StoreReader view) {
        Job job = records.job(view);
        if (job.resets() != group.resets()) {
            throw new IllegalStateException("Backfill '" + records.name + "' was reset while this slice ran");
        }
        return job;
    }
}
