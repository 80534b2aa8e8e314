package dev.tidemark.linear;

import dev.tidemark.Durability;
import dev.tidemark.Options;
import dev.tidemark.ScratchDirectory;
import dev.tidemark.Store;
import dev.tidemark.concurrency.Race;
import dev.tidemark.sim.SimulatedDisk;
import java.nio.file.Path;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.Phaser;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.stream.LongStream;

/**
 * Races a few threads on a new store, and checks their history. A seed fixes each thread's calls but not their timing,
 * so a failure prints the whole history.
 */
public final class ConcurrentRun {
    private static final int THREADS = 4;
    private static final int CALLS_PER_THREAD = 15;

    private ConcurrentRun() {}

    /** Checks every part of the API in both durability modes, and returns the number of histories. */
    public static long run(long seed) {
        for (Api api : Api.values()) {
            for (Durability durability : Durability.values()) {
                run(api, durability, seed);
            }
        }
        return (long) Api.values().length * Durability.values().length;
    }

    /** Returns whether the threads' calls overlapped. */
    static boolean run(Api api, Durability durability, long seed) {
        try (ScratchDirectory directory = ScratchDirectory.create();
                Store store = open(directory.path(), Options.defaults().withDurability(durability), seed)) {
            return race(seed, api.subjectsOn(store));
        } catch (RuntimeException | AssertionError failure) {
            throw new AssertionError(
                    "Try again with -Dtest=LinearizabilityTest -Dlinear.seed=" + seed + " (" + api + ", " + durability
                            + "): " + failure.getMessage(),
                    failure);
        }
    }

    /** Mostly a simulated disk whose syncs and writes let other threads in, and now and then the real thing. */
    private static Store open(Path directory, Options options, long seed) {
        if (Math.floorMod(seed, 5) == 4) {
            return Store.open(directory, options);
        }
        SimulatedDisk disk = new SimulatedDisk(seed);
        Store store = disk.openStore(options);
        disk.beforeEachStep(step -> {
            if (step.isSync() || ThreadLocalRandom.current().nextInt(4) == 0) {
                Client.pause();
            }
        });
        return store;
    }

    private static boolean race(long seed, Function<Client, Subject> opener) {
        SplittableRandom random = new SplittableRandom(seed);
        AtomicLong clock = new AtomicLong();
        List<Client> clients = LongStream.rangeClosed(1, THREADS)
                .mapToObj(number -> new Client(number, random.split(), clock))
                .toList();
        List<Subject> subjects = clients.stream().map(opener).toList();
        Phaser start = new Phaser(THREADS);
        try (Race race = new Race()) {
            for (Subject subject : subjects) {
                race.start(() -> {
                    start.arriveAndAwaitAdvance();
                    for (int call = 0; call < CALLS_PER_THREAD; call++) {
                        subject.call();
                    }
                });
            }
        }
        subjects.get(0).finish();
        Checker.requireLinearizable(
                clients.stream().flatMap(client -> client.events.stream()).toList());
        return clients.get(0).events.stream()
                .anyMatch(one -> clients.get(1).events.stream()
                        .anyMatch(other -> one.start() < other.end() && other.start() < one.end()));
    }
}
