package dev.tidemark.damage;

import static dev.tidemark.internal.store.StoreDirectory.DATA;
import static dev.tidemark.internal.store.StoreDirectory.LOG;
import static dev.tidemark.internal.store.StoreDirectory.SECOND_LOG;
import static java.util.stream.Collectors.toSet;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Key;
import dev.tidemark.Options;
import dev.tidemark.SalvageReport;
import dev.tidemark.SalvageReport.Kind;
import dev.tidemark.SalvageReport.WorkKind;
import dev.tidemark.Store;
import dev.tidemark.TestStores;
import dev.tidemark.crash.Contents;
import dev.tidemark.damage.BusyService.Seen;
import dev.tidemark.internal.file.DiskFile;
import dev.tidemark.internal.store.Tuning;
import dev.tidemark.sim.SimulatedDisk;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;

/** Loses blocks of a killed store that has every workflow. {@code -Dsalvage.seed} picks another store. */
class SalvagedWorkflowsTest {
    private static final long SEED = Long.getLong("salvage.seed", 1);
    private static final int BLOCK_BYTES = 4096;

    private static final List<Block> BLOCKS = new ArrayList<>();
    private static SimulatedDisk original;
    private static Map<Key, Seen> timers;
    private static Map<Key, Seen> letters;
    private static Map<Key, String> entries;

    private final Set<WorkKind> seen = ConcurrentHashMap.newKeySet();

    private final Set<String> withOldRows = ConcurrentHashMap.newKeySet();

    private record Block(String file, int number) {}

    @BeforeAll
    static void killABusyService() {
        SimulatedDisk disk = new SimulatedDisk(SEED);
        SplittableRandom random = new SplittableRandom(SEED);
        SimulatedDisk killedOnce;
        try (Store store = openWithDeltas(disk)) {
            BusyService service = new BusyService(store);
            for (int round = 0; round < 3; round++) {
                service.work(random, round);
            }
            // Closing would fold the deltas, which the next opening is to leave in an image.
            killedOnce = disk.afterKill();
        }
        try (Store store = openWithDeltas(killedOnce)) {
            BusyService service = new BusyService(store);
            service.work(random, 3);
            timers = service.timers();
            letters = service.deadLetters();
            entries = service.entries();
            original = killedOnce.afterKill();
        }
        for (String file : List.of(DATA, LOG, SECOND_LOG)) {
            byte[] bytes = original.contentsOf(file);
            for (int at = 0; at + BLOCK_BYTES <= bytes.length; at += BLOCK_BYTES) {
                if (!Arrays.equals(bytes, at, at + BLOCK_BYTES, new byte[BLOCK_BYTES], 0, BLOCK_BYTES)) {
                    BLOCKS.add(new Block(file, at / BLOCK_BYTES));
                }
            }
        }
    }

    /** Only full deltas are folded, and the log holds a whole round. */
    private static Store openWithDeltas(SimulatedDisk disk) {
        Tuning tiny = TestStores.tiny(SEED);
        Tuning tuning = new Tuning(
                tiny.chunkShift(),
                tiny.reservePages(),
                1000,
                1 << 20,
                1000,
                new Tuning.LogSizes(1 << 17, 1 << 20, 1 << 16),
                new Tuning.Folds(Tuning.standard().folds().perLeaf(), Integer.MAX_VALUE, 1, 8),
                tiny.writeBufferBytes(),
                tiny.memory(),
                tiny.background(),
                tiny.random());
        return TestStores.open(disk, Options.defaults(), tuning);
    }

    @Test
    void aSoundStoreKeepsEveryRowAndGuard() {
        SimulatedDisk target = new SimulatedDisk(0);
        SalvageReport report = TestStores.salvage(original.afterKill(), target);
        assertThat(report.losses()).isEmpty();
        assertThat(report.workLosses()).isEmpty();
        assertThat(target.list()).doesNotContain("." + LOG, "." + SECOND_LOG);
        try (Store store = original.afterKill().openStore();
                Store copy = target.afterPowerCut().openStore()) {
            // The next worker makes its list of ready timers anew.
            Map<String, Map<Key, Contents.Cell>> kept =
                    new TreeMap<>(Contents.of(store).indexes());
            kept.remove("tidemark.timers.ready/hooks");
            assertThat(Contents.of(copy).indexes()).isEqualTo(kept);
            assertThat(copy.guardOf("tidemark.timers.due/hooks")).contains("tidemark.timers/hooks");
        }
    }

    @Test
    void whicheverBlockIsLostEachWorkflowGoesOnAndItsLossesAreNamed() {
        BLOCKS.parallelStream().forEach(block -> check(List.of(block)));
        assertThat(seen).containsAll(EnumSet.complementOf(EnumSet.of(WorkKind.UNCHECKED)));
        assertThat(withOldRows)
                .contains(
                        "tidemark.timers.due/hooks",
                        "tidemark.timers.lookup/hooks",
                        "tidemark.expiring.entries/sessions");
    }

    @Test
    void eachWorkflowGoesOnAfterManyBlocksAreLost() {
        Random random = new Random(SEED);
        List<Block> blocks = new ArrayList<>(BLOCKS);
        for (int run = 0; run < 15; run++) {
            Collections.shuffle(blocks, random);
            check(blocks.subList(0, blocks.size() / (3 + run)));
        }
        assertThat(seen).isNotEmpty();
    }

    private void check(List<Block> lost) {
        SimulatedDisk damaged = original.afterKill();
        for (Block block : lost) {
            try (DiskFile file = damaged.open(block.file())) {
                file.write((long) block.number() * BLOCK_BYTES, ByteBuffer.allocate(BLOCK_BYTES));
            }
        }
        SimulatedDisk target = new SimulatedDisk(0);
        SalvageReport report = TestStores.salvage(damaged, target);
        if (report.losses().isEmpty()) {
            assertThat(report.workLosses()).isEmpty();
            return;
        }
        Set<String> hit =
                report.losses().stream().flatMap(loss -> loss.index().stream()).collect(toSet());
        report.workLosses().forEach(loss -> seen.add(loss.kind()));
        try (Store copy = target.afterPowerCut().openStore(TestStores.BUFFERED)) {
            assertThat(report.workLosses()).noneMatch(loss -> loss.kind() == WorkKind.UNCHECKED);
            assertThat(copy.stats().rows()).isEqualTo(report.rows());
            BusyService service = new BusyService(copy);
            if (lost.size() == 1 && report.losses().stream().noneMatch(loss -> loss.kind() == Kind.MISSING_COMMITS)) {
                checkNames(service, report, hit);
            }
            service.finish(hit);
        } catch (RuntimeException | AssertionError failure) {
            throw new AssertionError("With -Dsalvage.seed=" + SEED + " and " + lost + " lost: " + failure, failure);
        }
    }

    /**
     * An index's partner tells exactly what it lost, and what came back out of date. Only a page of the image can belong
     * to both.
     */
    private void checkNames(BusyService service, SalvageReport report, Set<String> hit) {
        assertThat(service.queue.running()).isEmpty();
        if (keepsOneOf(report, hit, "tidemark.timers.due/hooks", "tidemark.timers.lookup/hooks")) {
            Map<Key, Seen> timersLeft = service.timers();
            assertThat(named(report, WorkKind.TIMERS)).isEqualTo(gone(timers, timersLeft, Seen::work));
            assertThat(named(report, WorkKind.TIMER_HISTORIES)).containsAll(changed(timers, timersLeft));
        }
        if (keepsOneOf(report, hit, "tidemark.timers.dead/hooks", "tidemark.timers.dead.history/hooks")) {
            Map<Key, Seen> lettersLeft = service.deadLetters();
            assertThat(named(report, WorkKind.DEAD_LETTERS))
                    .isEqualTo(gone(letters, lettersLeft, Seen::work).stream()
                            .map(key -> key.slice(2, 3))
                            .collect(toSet()));
            assertThat(named(report, WorkKind.DEAD_LETTER_HISTORIES)).isEqualTo(changed(letters, lettersLeft));
        }
        if (keepsOneOf(report, hit, "tidemark.expiring.entries/sessions", "tidemark.expiring.due/sessions")) {
            assertThat(named(report, WorkKind.ENTRIES)).isEqualTo(gone(entries, service.entries(), entry -> entry));
        }
    }

    /** Also notes the one that is then checked with old rows in it. */
    private boolean keepsOneOf(SalvageReport report, Set<String> hit, String... partners) {
        if (hit.containsAll(List.of(partners))) {
            return false;
        }
        report.losses().stream()
                .filter(loss -> loss.kind() == Kind.DOUBTFUL_ROWS && loss.rows().isEmpty())
                .flatMap(loss -> loss.index().stream())
                .filter(List.of(partners)::contains)
                .forEach(withOldRows::add);
        return true;
    }

    private static Set<Key> named(SalvageReport report, WorkKind kind) {
        return report.workLosses().stream()
                .filter(loss -> loss.kind() == kind)
                .flatMap(loss -> loss.keys().stream())
                .collect(toSet());
    }

    /** Also checks that what is left is up to date. */
    private static <V> Set<Key> gone(Map<Key, V> before, Map<Key, V> after, Function<V, String> contents) {
        assertThat(before.keySet()).containsAll(after.keySet());
        after.forEach((key, value) -> assertThat(contents.apply(value)).isEqualTo(contents.apply(before.get(key))));
        Set<Key> gone = new HashSet<>(before.keySet());
        gone.removeAll(after.keySet());
        return gone;
    }

    private static Set<Key> changed(Map<Key, Seen> before, Map<Key, Seen> after) {
        return after.keySet().stream()
                .filter(key -> !after.get(key).equals(before.get(key)))
                .collect(toSet());
    }
}
