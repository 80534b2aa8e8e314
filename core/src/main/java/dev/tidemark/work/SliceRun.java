package dev.tidemark.work;

import dev.tidemark.FencedException;
import dev.tidemark.Key;
import dev.tidemark.Snapshot;
import dev.tidemark.StoreFullException;
import dev.tidemark.work.Dispatcher.Claim;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;

/** Runs one slice of a backfill on its workers, and keeps its counts. Its fields change under the group's monitor. */
final class SliceRun {
    /** So many failures point to an outage, which trying the remaining parents would only make worse. */
    static final int MAX_FAILURES = 100;

    private final BackfillProgress progress;
    private final WorkflowCommitter committer;
    private final SliceGroup group;
    private final Dispatcher dispatcher;
    private final Slice slice;
    private final AtomicLong freshSinceOpening;
    private final BooleanSupplier timeIsUp;
    private final Thread caller = Thread.currentThread();

    private final SortedMap<Key, Throwable> failures = new TreeMap<>();
    private boolean hasSourceEnded;
    private long claims;
    private long calls;
    private long done;
    private long late;
    private long kept;
    private volatile boolean stopping;
    private @Nullable Throwable fatal;

    SliceRun(BackfillProgress progress, Dispatcher dispatcher, Slice slice, AtomicLong freshSinceOpening) {
        this.progress = progress;
        this.committer = progress.committer();
        this.group = progress.group();
        this.dispatcher = dispatcher;
        this.slice = slice;
        this.freshSinceOpening = freshSinceOpening;
        this.timeIsUp = slice.newTimer();
    }

    BackfillReport run(Handler<Parent> handler) {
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
        BackfillReport report = new BackfillReport(
                done, late, kept, BackfillView.read(committer.store(), progress.records()::doneThrough), complete);
        if (!failures.isEmpty()) {
            throw new ParentsFailedException(progress.records().name, failures, report);
        }
        return report;
    }

    private void runWorkers(Handler<Parent> handler) {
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

    private void work(Handler<Parent> handler) {
        try {
            for (Optional<Claim> claim = claim(); claim.isPresent(); claim = claim()) {
                Parent parent = new Parent(claim.get().parent(), progress, this::shouldYield);
                boolean isFinished = false;
                try {
                    isFinished = !start(claim.get()) || takeTurn(claim.get(), parent, handler);
                } finally {
                    synchronized (group) {
                        group.release(parent.key(), committer);
                        boolean isGettingOn = parent.hasAdvanced() && !failures.containsKey(parent.key());
                        dispatcher.release(parent.key(), isFinished, isGettingOn);
                        group.notifyAll();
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
                    BackfillView view = new BackfillView.Reading(snapshot);
                    if (progress.job(view).complete()) {
                        break;
                    }
                    Optional<Key> fresh = dispatcher.nextFresh(view);
                    if (fresh.isPresent() || hasSourceEnded) {
                        Optional<Claim> claim = shouldYield() ? Optional.empty() : dispatcher.claim(view, fresh);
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
        return stopping || caller.isInterrupted() || Thread.currentThread().isInterrupted() || timeIsUp.getAsBoolean();
    }

    /**
     * Returns whether to call the handler. A fresh parent is not marked as started, which would double the cost of a
     * checkpoint, unless it is among the first since the job was opened. That is where one that killed the process is.
     */
    private boolean start(Claim claim) {
        boolean needsMark = !claim.fresh() || freshSinceOpening.getAndIncrement() < slice.workers();
        if (needsMark && !progress.start(claim.parent(), claim.turn())) {
            synchronized (group) {
                calls--;
            }
            return false;
        }
        committer.checkMayWrite(progress.records().main);
        return true;
    }

    /** Returns whether the parent is finished. */
    private boolean takeTurn(Claim claim, Parent parent, Handler<Parent> handler) {
        Outcome outcome;
        try {
            outcome = Outcome.of(handler, parent);
        } catch (Exception | Error e) {
            return fail(claim, e);
        } finally {
            parent.endTurn();
        }
        try {
            count(claim, outcome, commit(claim.parent(), outcome));
            return outcome.isDone();
        } catch (Outcome.WritesFailed e) {
            return fail(claim, e.failure());
        } catch (StoreFullException e) {
            return fail(claim, e); // Its writes need room, which the parents after it may make.
        }
    }

    /** Overtaking a parent takes room, so a full disk may have the workers finish in order. */
    private boolean commit(Key parent, Outcome outcome) {
        try {
            return progress.commit(parent, outcome);
        } catch (StoreFullException full) {
            awaitEarlierParents(parent);
            return progress.commit(parent, outcome);
        }
    }

    private void awaitEarlierParents(Key parent) {
        synchronized (group) {
            try {
                while (dispatcher.isRunningBefore(parent)) {
                    group.wait();
                }
            } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
            }
        }
    }

    private void count(Claim claim, Outcome outcome, boolean committed) {
        synchronized (group) {
            if (!outcome.isDone()) {
                kept++;
            } else if (committed) {
                done++;
                late += claim.late() ? 1 : 0;
            }
        }
    }

    private boolean fail(Claim claim, Throwable cause) {
        if (cause instanceof FencedException) {
            stop(cause);
        } else if (cause instanceof Error) {
            stop(cause);
            progress.start(claim.parent(), claim.turn()); // It becomes a suspect, as if the process had died.
        } else {
            try {
                progress.fail(claim.parent(), cause);
            } catch (StoreFullException full) {
                // The frontier cannot pass it without owing it, and the parents that are owed may make room.
            }
            synchronized (group) {
                failures.put(claim.parent(), cause);
            }
        }
        return false;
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
