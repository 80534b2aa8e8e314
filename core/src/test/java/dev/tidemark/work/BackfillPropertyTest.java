package dev.tidemark.work;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Column;
import dev.tidemark.FencedException;
import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.Options;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.TestStores;
import dev.tidemark.TidemarkException;
import dev.tidemark.work.backfill.ParentKeys;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Random slices, arrivals, failures, takeovers and crashes. The seed's low bits choose the source, the durability and
 * the workers. With one worker a seed replays exactly; with more, the threads' order varies.
 */
class BackfillPropertyTest {
    private static final byte[] EMPTY = new byte[0];
    private static final int CHILDREN = 2;

    private Random random;
    private CrashingStore world;
    private Backfill job;
    private boolean fromIndex;
    private final Set<Key> adopted = new HashSet<>();
    private final Set<Key> cameLate = new HashSet<>();

    @ParameterizedTest(name = "seed {0}")
    @MethodSource("dev.tidemark.work.CrashingStore#seeds")
    void noParentIsSkippedOrRunAgainOnceFinished(long seed) {
        random = new Random(seed);
        fromIndex = (seed & 1) == 0;
        world = new CrashingStore(seed, (seed & 2) == 0 ? Options.defaults() : TestStores.BUFFERED);
        int workers = (seed & 4) == 0 ? 1 : 3;
        createParents();
        takeOver();

        for (int slices = 0; job.state() != Backfill.State.COMPLETE; slices++) {
            assertThat(slices).as("slices, seed %d", seed).isLessThan(2000);
            if (slices < 40) {
                world.attempt(this::arrive, this::takeOver);
            }
            world.attempt(() -> runSlice(Slice.ofParents(1 + random.nextInt(6)).withWorkers(workers)), this::takeOver);
            Optional<Key> doneThrough = job.doneThrough();
            assertThat(parents())
                    .filteredOn(key -> ParentKeys.isThrough(key, doneThrough) && !cameLate.contains(key))
                    .as("parents that the watermark has crossed")
                    .allMatch(this::isFinished);
        }

        assertThat(parents()).allMatch(this::isFinished);
        assertThat(index("children").count(Range.all()))
                .isEqualTo(index("receipts").count(Range.all()) * CHILDREN);
        assertThat(world.crashes()).isPositive();
        world.store().verify();
    }

    private void createParents() {
        world.store().write(tx -> {
            tx.index("receipts", Column.int64("parent"));
            tx.index("children", Column.int64("parent"), Column.int64("child"));
            for (int i = 0; i < 120; i++) {
                Key key = Key.of(random.nextInt(1000));
                tx.index("parents", Column.int64("parent")).put(key, EMPTY);
                if (random.nextInt(4) == 0) {
                    adopted.add(key);
                }
            }
        });
    }

    /** What a service does at each start. */
    private void takeOver() {
        job = Backfill.open(world.store(), world.store().acquire("shard", "receipts"), "job");
        job.adopt(adopted);
    }

    private Index index(String name) {
        return world.store().index(name);
    }

    private List<Key> parents() {
        return index("parents").stream(Range.all()).map(Row::key).toList();
    }

    private boolean isFinished(Key parent) {
        return adopted.contains(parent) || index("receipts").get(parent).isPresent();
    }

    private void arrive() {
        Key key = Key.of(random.nextInt(1000));
        boolean isLate = ParentKeys.isThrough(key, job.doneThrough());
        if (index("parents").get(key).isEmpty()) {
            if (isLate) {
                cameLate.add(key);
            }
            index("parents").put(key, EMPTY);
        }
    }

    private void runSlice(Slice slice) {
        List<Key> shuffled = new ArrayList<>(parents());
        Collections.shuffle(shuffled, random);
        try {
            job.run(fromIndex ? Parents.inIndex("parents") : Parents.of(shuffled), slice, this::handle);
        } catch (ParentsFailedException e) {
            // The disk's failures reach a handler through its saves.
            assertThat(e.failures().values())
                    .allMatch(cause -> cause instanceof IOException || cause instanceof TidemarkException);
        } catch (FencedException e) {
            takeOver();
        }
    }

    private Outcome handle(Parent parent) throws IOException {
        assertThat(isFinished(parent.key()))
                .as("%s was finished already", parent)
                .isFalse();
        long saved = index("children").count(Range.all().prefix(parent.key()));
        assertThat(parent.position())
                .isEqualTo(Optional.of(parent.key().concat(Key.of(saved))).filter(key -> saved > 0));
        for (long child = saved + 1; child <= CHILDREN; child++) {
            Key key = parent.key().concat(Key.of(child));
            parent.save(key, tx -> tx.index("children").put(key, EMPTY));
            int luck = random.nextInt(100);
            if (luck < 1) {
                world.store().acquire("shard");
            } else if (luck < 8) {
                throw new IOException("down");
            } else if (luck < 16) {
                return Outcome.KEEP;
            }
        }
        return Outcome.DONE.with(tx -> {
            tx.index("receipts").put(parent.key(), EMPTY);
            tx.index("parents").put(parent.key(), new byte[] {1});
        });
    }
}
