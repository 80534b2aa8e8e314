package dev.tidemark.work.backfill;

import dev.tidemark.FencedException;
import dev.tidemark.Key;
import dev.tidemark.Snapshot;
import dev.tidemark.StoreFullException;
import dev.tidemark.work.backfill.BackfillProgress.Commit;
import dev.tidemark.work.backfill.Dispatcher.Claim;
import dev.tidemark.work.shared.Ending;
import dev.tidemark.work.shared.WorkflowCommitter;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Runs one slice of a backfill on its workers, and keeps its counts. Its fields change under the group's monitor. */
public final class SliceRun {
    /** So many failures point to an outage, which trying the remaining parents would only make worse. */
    static final int MAX_FAILURES = 100;

    /** A parent that is superseded this often fails, so that one busy row cannot hold the slice. */
    static final int MAX_SUPERSEDED = 100;

    private static final String OVERRUN = "Its row was written from another thread in each of " + MAX_SUPERSEDED
            + " turns. If the handler does that, have it write on its own thread, or in Outcome.with";

    private final BackfillProgress progress;
    private final WorkflowCommitter committer;
    private final SliceGroup group;
    private final Dispatcher dispatcher;
    private final Limits slice;
    private final AtomicLong freshSinceOpening;
    private final Thread caller = Thread.currentThread();

    public final SortedMap<Key, Throwable> failures = new TreeMap<>();
    private final Map<Key, Integer> timesSuperseded = new HashMap<>();
    private boolean hasSourceEnded;
    private long claims;
    private long calls;
    public long done;
    public long late;
    public long kept;
    private volatile boolean stopping;
    private @Nullable Throwable fatal;

    public record Limits(long maxParents, int workers, BooleanSupplier timeIsUp) {}

    public SliceRun(BackfillProgress progress, Dispatcher dispatcher, Limits slice, AtomicLong freshSinceOpening) {
        this.progress = progress;
        this.committer = progress.committer();
        this.group = progress.group();
        this.dispatcher = dispatcher;
        this.slice = slice;
        this.freshSinceOpening = freshSinceOpening;
    }

    /** Returns whether the job is complete. */
    public boolean run(Function<ParentTurn, Ending> handler) {
        boolean complete;
        long claimsBefore;
        do { // Settling can find parents that came after the last commit.
            claimsBefore = claims;
            hasSourceEnded = false;
            runWorkers(handler);
            if (fatal instanceof Error error) {
                throw error;
            }
            if (fatal instanceof RuntimeException exception) {
                throw exception;
            }
            if (claims > claimsBefore) {
                progress.saveTurn(dispatcher.nextTurn());
            }
            complete = progress.settle();
        } while (!complete && claims > claimsBefore && hasCallsLeft() && !shouldYield());
        return complete;
    }

    private void runWorkers(Function<ParentTurn, Ending> handler) {
        List<Thread> helpers = new ArrayList<>();
        try {
            for (int i = 1; i < slice.workers(); i++) {
                Thread helper =
                        new Thread(() -> work(handler), "tidemark-backfill-" + progress.records().name + "-" + i);
                helper.start();
                helpers.add(helper);
            }
        } catch (Error e) {
            stop(e);
        }
        work(handler);
        awaitAll(helpers);
    }

    /** No worker outlives the slice. An interrupt is passed on to them, and left set. */
    private void awaitAll(List<Thread> helpers) {
        boolean interrupted = false;
        for (Thread helper : helpers) {
            while (helper.isAlive()) {
                try {
                    helper.join();
                } catch (InterruptedException e) {
                    interrupted = true;
                    stopping = true;
                    helpers.forEach(Thread::interrupt);
                }
            }
        }
        if (interrupted) {
            caller.interrupt();
        }
    }

    private void work(Function<ParentTurn, Ending> handler) {
        try {
            for (Optional<Claim> claim = claim(); claim.isPresent(); claim = claim()) {
                Key key = claim.get().parent();
                Optional<ParentTurn> parent = Optional.empty();
                boolean isSetAside = true;
                try {
                    parent = start(claim.get());
                    isSetAside = parent.isPresent() && takeTurn(claim.get(), parent.get(), handler);
                } finally {
                    synchronized (group) {
                        group.release(key, committer);
                        boolean isGettingOn =
                                parent.filter(ParentTurn::hasAdvanced).isPresent() && !failures.containsKey(key);
                        dispatcher.release(key, isSetAside, isGettingOn);
                    }
                }
            }
        } catch (RuntimeException | Error e) {
            stop(e);
        }
    }

    private Optional<Claim> claim() {
        synchronized (group) {
            while (hasCallsLeft() && !stopping) {
                try (Snapshot snapshot = committer.store().snapshot()) {
                    if (progress.job(snapshot).complete()) {
                        break;
                    }
                    Optional<Key> fresh = dispatcher.nextFresh(snapshot);
                    if (fresh.isPresent() || hasSourceEnded) {
                        Optional<Claim> claim = shouldYield() ? Optional.empty() : dispatcher.claim(snapshot, fresh);
                        claim.ifPresent(this::count);
                        return claim;
                    }
                }
                readMore();
            }
            return Optional.empty();
        }
    }

    /** Stops before the monitor is let go, or each other worker would try a failing source again. */
    private void readMore() {
        try {
            hasSourceEnded = !progress.source().readMore();
        } catch (RuntimeException e) {
            stop(e);
        }
    }

    private void count(Claim claim) {
        group.claim(claim.parent(), committer);
        claims++;
        calls++;
    }

    private boolean hasCallsLeft() {
        return calls < slice.maxParents() && failures.size() < MAX_FAILURES;
    }

    private boolean shouldYield() {
        return stopping
                || caller.isInterrupted()
                || Thread.currentThread().isInterrupted()
                || slice.timeIsUp().getAsBoolean();
    }

    /**
     * Empty if the parent needs no call. A fresh parent is not marked as started, which would double the cost of a
     * checkpoint, unless it is among the first since the job was opened. That is where one that killed the process is.
     */
    private Optional<ParentTurn> start(Claim claim) {
        boolean needsMark = !claim.fresh() || freshSinceOpening.getAndIncrement() < slice.workers();
        if (!needsMark || progress.start(claim.parent(), claim.turn())) {
            // The turn sees changes to the row from here on, so only now can a deletion be ruled out.
            ParentTurn parent = new ParentTurn(claim.parent(), progress, this::shouldYield);
            if (!progress.isCancelled(claim.parent()) || progress.start(claim.parent(), claim.turn())) {
                committer.checkMayWrite(progress.records().main);
                return Optional.of(parent);
            }
        }
        synchronized (group) {
            calls--;
        }
        return Optional.empty();
    }

    /** Returns whether the parent is set aside for a later slice. */
    private boolean takeTurn(Claim claim, ParentTurn parent, Function<ParentTurn, Ending> handler) {
        Ending ending = parent.handleWith(handler);
        if (ending.cause() != null) {
            return fail(claim, parent, ending.cause());
        }
        try {
            Commit commit = progress.commit(parent, ending);
            return isOverrun(claim.parent(), commit)
                    ? fail(claim, parent, new IllegalStateException(OVERRUN))
                    : count(claim, ending, commit);
        } catch (Ending.WritesFailed e) {
            return fail(claim, parent, e.failure());
        } catch (StoreFullException e) {
            return fail(claim, parent, e); // Its writes need room, which the parents after it may make.
        }
    }

    private boolean isOverrun(Key parent, Commit commit) {
        synchronized (group) {
            if (commit != Commit.SUPERSEDED) {
                timesSuperseded.remove(parent);
                return false;
            }
            return timesSuperseded.merge(parent, 1, Integer::sum) >= MAX_SUPERSEDED;
        }
    }

    /** Returns whether the parent counts as kept. */
    private boolean count(Claim claim, Ending ending, Commit commit) {
        synchronized (group) {
            boolean isKept = !ending.isDone();
            if (isKept) {
                kept++;
            } else if (commit == Commit.RECORDED) {
                done++;
                late += claim.late() ? 1 : 0;
            }
            return isKept;
        }
    }

    /** Returns true, since a parent that failed is set aside. */
    private boolean fail(Claim claim, ParentTurn parent, Throwable cause) {
        if (cause instanceof FencedException) {
            stop(cause);
        } else if (cause instanceof Error) {
            stop(cause);
            progress.start(claim.parent(), claim.turn()); // It becomes a suspect, as if the process had died.
        } else {
            try {
                progress.commit(parent, Ending.failed(cause));
            } catch (StoreFullException full) {
                // The frontier cannot pass it without owing it, and the parents that are owed may make room.
            }
            synchronized (group) {
                failures.put(claim.parent(), cause);
            }
        }
        return true;
    }

    /** Ends the slice for a failure that is not one parent's: the store's, a fence, a reset or an {@link Error}. */
    private void stop(Throwable cause) {
        synchronized (group) {
            stopping = true;
            if (fatal == null) {
                fatal = cause;
            }
        }
    }
}
