package dev.tidemark.work.backfill;

import static dev.tidemark.work.backfill.ParentKeys.isThrough;
import static dev.tidemark.work.shared.WorkflowCommitter.keepBooksIn;
import static java.util.Comparator.naturalOrder;

import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Transaction;
import dev.tidemark.work.FailedAttempts;
import dev.tidemark.work.Outcome;
import dev.tidemark.work.Parent;
import dev.tidemark.work.backfill.BackfillRecords.Job;
import dev.tidemark.work.backfill.BackfillRecords.Turn;
import dev.tidemark.work.backfill.BackfillView.Writing;
import dev.tidemark.work.shared.WorkflowCommitter;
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
        if (!group.underWay().isEmpty() && BackfillView.read(committer.store(), view -> isBegun(view, sourceName))) {
            return List.of();
        }
        List<Key> found = BackfillView.commit(committer, view -> {
            Job job = job(view);
            if (job.complete()) {
                return List.of();
            }
            job.requireSource(records.name, sourceName);
            records.createForParents(view, source.types());
            boolean hasNoParents = !records.knowsParents(view);
            records.putJob(view, new Job(job.adopted(), true, hasNoParents, job.resets(), sourceName));
            if (hasNoParents) {
                return List.of();
            }
            List<Key> suspects = suspects(view);
            suspects.stream()
                    .filter(parent -> records.isUnfinished(view, parent))
                    .forEach(parent -> records.owed.add(view, parent));
            source.begin(view);
            source.findLate(view);
            listAFew(view);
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
                && BackfillView.read(committer.store(), records.backlog::range).isPresent()) {
            hasRoom = committer.writeIfRoom(tx -> {
                Writing view = new Writing(tx);
                job(view);
                source.listBacklog(view, LISTED_AT_ONCE);
            });
        }
    }

    /** Keeps the job supplied with late parents while there is no room to list them all. */
    private void listAFew(Writing view) {
        if (records.backlog.range(view).isPresent()) {
            long owed = view.index(records.owed.name()).count(Range.all());
            source.listBacklog(view, (int) Math.max(0, ParentBacklog.FEW - owed));
        }
    }

    /** Whether this slice can join one that is running without a commit, and so without waiting for the writer. */
    private boolean isBegun(BackfillView view, String sourceName) {
        job(view).requireSource(records.name, sourceName);
        records.requireTypes(view, source.types());
        return suspects(view).isEmpty() && source.isAsBegun(view);
    }

    private List<Key> suspects(BackfillView view) {
        return records.startedInOrder(view).stream()
                .filter(parent -> !group.isUnderWay(parent))
                .toList();
    }

    /** Completes the job if nothing is left, and tells whether it is complete. The last slice to end does it. */
    public boolean settle() {
        group.releaseFenced();
        if (!group.underWay().isEmpty()) {
            return BackfillView.read(committer.store(), this::job).complete();
        }
        listBacklog();
        Standing standing = settle(false);
        while (standing == Standing.CAUGHT_UP) {
            standing = settle(!source.readMore());
        }
        return standing == Standing.COMPLETE;
    }

    private Standing settle(boolean hasSourceEnded) {
        return BackfillView.commit(committer, view -> {
            Job job = job(view);
            if (job.complete()) {
                return Standing.COMPLETE;
            }
            source.findLate(view);
            listAFew(view);
            advance(view, Optional.empty(), Optional.empty());
            if (source.firstPast(view, records.frontier(view)).isPresent()
                    || group.underWay().stream().anyMatch(parent -> records.isUnfinished(view, parent))
                    || records.owed
                            .firstPast(view, Optional.empty(), parent -> true)
                            .isPresent()) {
                return Standing.WORK_LEFT;
            }
            if (!hasSourceEnded || !source.mayEnd(view)) {
                return hasSourceEnded ? Standing.WORK_LEFT : Standing.CAUGHT_UP;
            }
            records.putJob(view, new Job(job.adopted(), true, true, job.resets(), job.source()));
            records.dropParents(view);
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
            Writing view = new Writing(tx);
            boolean isRunning = !job(view).complete();
            isNeeded.set(isRunning && records.isUnfinished(view, parent) && !source.isCancelled(view, parent));
            if (isNeeded.get()) {
                records.putTurn(view, turn);
                records.markStarted(view, parent);
            } else if (isRunning) {
                records.started.remove(view, parent);
                records.discharge(view, parent);
            }
        });
        return isNeeded.get();
    }

    boolean isCancelled(Key parent) {
        return BackfillView.read(committer.store(), view -> !job(view).complete() && source.isCancelled(view, parent));
    }

    /** Commits a parent's outcome, unless the parent was finished, or its row changed by someone else, meanwhile. */
    public Commit commit(Parent parent, Outcome outcome) {
        return commit(parent, outcome, Optional.empty());
    }

    /** Keeps a parent whose handler threw. */
    public void fail(Parent parent, Throwable cause) {
        commit(parent, Outcome.KEEP, Optional.of(FailedAttempts.of(cause)));
    }

    private Commit commit(Parent parent, Outcome outcome, Optional<FailedAttempts> failure) {
        Key key = parent.key();
        return committer.computeOrRetry(tx -> {
            Writing view = new Writing(tx);
            if (job(view).complete()) {
                return Commit.NOT_NEEDED;
            }
            tx.asBookkeeping(() -> records.started.remove(view, key));
            if (!records.isUnfinished(view, key)) {
                return Commit.NOT_NEEDED;
            }
            if (parent.isSuperseded()) {
                boolean isCancelled = source.isCancelled(view, key);
                keepBooksIn(tx, () -> endTurn(view, key, isCancelled));
                return isCancelled ? Commit.NOT_NEEDED : Commit.SUPERSEDED;
            }
            outcome.write(tx);
            keepBooksIn(tx, () -> {
                endTurn(view, key, outcome.isDone());
                failure.filter(any -> records.owed.contains(view, key))
                        .ifPresent(failed -> records.failed.add(view, key, failed));
            });
            return Commit.RECORDED;
        });
    }

    /** Records the parent as done or as owed. */
    private void endTurn(Writing view, Key parent, boolean isDone) {
        source.findLate(view);
        if (isDone) {
            records.discharge(view, parent);
            source.noteDone(view, parent);
        }
        Optional<Key> concluded = Optional.of(parent);
        Optional<Key> frontier = advance(view, concluded.filter(source::covers), concluded.filter(key -> isDone));
        if (!isThrough(parent, frontier)) {
            (isDone ? records.finished : records.owed).add(view, parent);
        }
    }

    /**
     * Moves the frontier through {@code target}, and on over the parents that are finished or owed. Those that it
     * overtakes become owed, even one under way whose handler has deleted its row. The watermark follows as far as it
     * can. Returns the frontier.
     */
    private Optional<Key> advance(Writing view, Optional<Key> target, Optional<Key> justDone) {
        Optional<Key> frontier = records.frontier(view);
        for (Optional<Key> next = firstPast(view, frontier); next.isPresent(); next = firstPast(view, frontier)) {
            Key parent = next.get();
            if (!next.equals(justDone) && !records.finished.remove(view, parent)) {
                if (!isThrough(parent, target) && !records.owed.contains(view, parent)) {
                    break;
                }
                records.owed.put(view, parent, frontier);
            }
            frontier = next;
        }
        records.advance(view, doneThrough(view, frontier, justDone), frontier);
        return frontier;
    }

    private Optional<Key> firstPast(BackfillView view, Optional<Key> bound) {
        return Stream.concat(
                        source.firstPast(view, bound).stream(), ParentKeys.firstPast(group.underWay(), bound).stream())
                .min(naturalOrder())
                .filter(source::covers);
    }

    private Optional<Key> doneThrough(BackfillView view, Optional<Key> frontier, Optional<Key> justDone) {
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
            Writing view = new Writing(tx);
            if (!job(view).complete()) {
                records.putTurn(view, turn);
            }
        });
    }

    /** From here on the parent is owed, whatever later lists say. Returns whether the position is a new one. */
    public boolean savePosition(Key parent, Key position, Consumer<Transaction> writes) {
        return committer.computeOrRetry(tx -> {
            Writing view = new Writing(tx);
            if (job(view).complete() || !records.isUnfinished(view, parent)) {
                throw new IllegalStateException("Parent " + parent + " was finished by another slice meanwhile");
            }
            writes.accept(tx);
            Optional<Key> before = records.positions.value(view, parent);
            keepBooksIn(tx, () -> {
                records.positions.put(view, parent, Optional.of(position));
                records.owed.add(view, parent);
            });
            return !before.equals(Optional.of(position));
        });
    }

    public Optional<Key> position(Key parent) {
        return BackfillView.read(
                committer.store(),
                view -> job(view).complete() ? Optional.empty() : records.positions.value(view, parent));
    }

    /** Reads the job, and throws if it is no longer the one that this slice began. */
    public Job job(BackfillView view) {
        Job job = records.job(view);
        if (job.resets() != group.resets()) {
            throw new IllegalStateException("Backfill '" + records.name + "' was reset while this slice ran");
        }
        return job;
    }
}
