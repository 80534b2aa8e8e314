package dev.tidemark.kafka.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.kafka.TidemarkDslStoreSuppliers;
import java.io.IOException;
import java.io.PrintStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.apache.kafka.common.utils.Utils;

/** Kills the two instances of {@link Tally} in turn while input flows, and checks every result at the end. */
final class Failover {
    private static final int TASKS = 4;
    private static final long NANOS_PER_EVENT = 8_000_000;
    private static final int MAX_BACKLOG = 300;

    /** What happens in a round, after which both instances run again. */
    private enum Blow {
        ONE("killed one; the other promoted its standbys"),
        BOTH("killed both; they went on from their own disks"),
        ONE_AND_ITS_DISK("killed one and deleted its state; it restored from the changelogs"),
        ONE_TWICE("killed one, and again while it read the changelogs");

        private final String story;

        Blow(String story) {
            this.story = story;
        }
    }

    private final Cluster cluster;
    private final Ledger ledger;
    private final Random random;
    private final PrintStream out;
    private final Instance[] pair = new Instance[2];
    private final List<Instance> everStarted = new ArrayList<>();
    private long nextEventAt = System.nanoTime();

    private Failover(Cluster cluster, Ledger ledger, long seed, PrintStream out) {
        this.out = out;
        this.cluster = cluster;
        this.ledger = ledger;
        random = new Random(seed);
    }

    /** Arguments: the value of {@code enable.transactional.statestores}, the rounds, and optionally a seed. */
    public static void main(String[] args) throws IOException {
        long seed = args.length > 2 ? Long.parseLong(args[2]) : System.nanoTime();
        Cluster.inScratch(dir -> run(dir, args[0], Integer.parseInt(args[1]), seed, System.out));
    }

    static void run(Path dir, String transactional, int rounds, long seed, PrintStream out) throws Exception {
        out.println("Failover with enable.transactional.statestores=" + transactional + ", seed " + seed);
        Map<String, String> settings = Map.of(
                "enable.transactional.statestores",
                transactional,
                "dsl.store.suppliers.class",
                TidemarkDslStoreSuppliers.class.getName());
        Ledger ledger = new Ledger(seed);
        try (Cluster cluster = new Cluster(dir, TASKS, settings, ledger::observe)) {
            new Failover(cluster, ledger, seed, out).run(rounds);
        }
    }

    private void run(int rounds) throws IOException {
        start(0);
        start(1);
        awaitBothAtWork();
        assertStoresAreTidemarks();
        for (int round = 0; round < rounds; round++) {
            Blow blow = Blow.values()[round % Blow.values().length];
            strike(blow, random.nextInt(2));
            awaitBothAtWork();
            out.printf("Round %d, %,d events in: %s.%n", round + 1, ledger.counted(), blow.story);
        }
        for (int partition = 0; partition < TASKS; partition++) {
            cluster.send(ledger.closingEvent(partition));
        }
        cluster.await("all input is processed", ledger::closed);
        cluster.await("every timer has fired", ledger::allTimersFired);
        cluster.drain();

        ledger.assertExact();
        for (String store : Tally.STORES) {
            assertThat(total(InstanceMain.COPIED + store))
                    .as("standby records of " + store)
                    .isPositive();
            if (rounds >= Blow.values().length) {
                assertThat(total(InstanceMain.RESTORED + store))
                        .as("restored records of " + store)
                        .isPositive();
            }
        }
        out.printf(
                "Exact: %,d events in %,d totals, %,d windows and %,d sessions, and %,d timers once each.%n"
                        + "Active tasks restored %,d records, and standbys copied %,d.%n",
                ledger.counted(),
                ledger.rows(Tally.TOTALS),
                ledger.rows(Tally.WINDOWS),
                ledger.rows(Tally.SESSIONS),
                ledger.fired(),
                total(InstanceMain.RESTORED),
                total(InstanceMain.COPIED));
    }

    private void strike(Blow blow, int victim) throws IOException {
        int other = 1 - victim;
        pair[victim].kill();
        switch (blow) {
            case ONE -> {
                feedUntil("the survivor has every task", () -> pair[other].runs(TASKS, 0));
                awaitCatchUp();
            }
            case BOTH -> {
                pair[other].kill();
                start(other);
            }
            case ONE_AND_ITS_DISK ->
                Utils.delete(cluster.stateDir(pair[victim].name()).toFile());
            case ONE_TWICE -> {
                start(victim);
                feedUntil(
                        "it reads a changelog",
                        () -> pair[victim].count(InstanceMain.RESTORED) + pair[victim].count(InstanceMain.COPIED) > 0);
                pair[victim].kill();
            }
        }
        start(victim);
    }

    private void start(int which) throws IOException {
        pair[which] = cluster.start(which == 0 ? "a" : "b", Tally.class);
        everStarted.add(pair[which]);
    }

    /** Ends at a random point of the input, with both instances processing and both standing by for the other. */
    private void awaitBothAtWork() {
        feedUntil(
                "each instance has half the tasks, and standbys for the rest",
                () -> Stream.of(pair).allMatch(instance -> instance.runs(TASKS / 2, TASKS / 2)));
        awaitCatchUp();
        for (Instance instance : pair) {
            feedUntil(
                    "its standbys follow",
                    () -> Tally.STORES.stream().allMatch(store -> instance.count(InstanceMain.COPIED + store) > 0));
        }
        long events = ledger.sent() + random.nextInt(50);
        feedUntil("some more is sent", () -> ledger.sent() >= events);
    }

    private void awaitCatchUp() {
        long goal = ledger.sent();
        feedUntil("the backlog is counted", () -> ledger.counted() > goal);
    }

    private void feedUntil(String what, BooleanSupplier condition) {
        cluster.await(what, () -> {
            for (; nextEventAt - System.nanoTime() < 0; nextEventAt += NANOS_PER_EVENT) {
                if (ledger.sent() - ledger.counted() < MAX_BACKLOG) {
                    cluster.send(ledger.nextEvent());
                }
            }
            return condition.getAsBoolean();
        });
    }

    private long total(String what) {
        return everStarted.stream().mapToLong(instance -> instance.count(what)).sum();
    }

    private void assertStoresAreTidemarks() throws IOException {
        try (Stream<Path> stores = Files.list(cluster.stateDir("a").resolve("app/0_0"))) {
            assertThat(stores.filter(Files::isDirectory)
                            .map(store -> store.getFileName().toString()))
                    .as("a task's directories, where RocksDB would have one named rocksdb")
                    .containsExactlyInAnyOrderElementsOf(Tally.STORES);
        }
    }
}
