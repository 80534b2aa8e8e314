package dev.tidemark.work;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Column;
import dev.tidemark.Key;
import dev.tidemark.Store;
import dev.tidemark.TestStores;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BackfillScaleTest {
    @TempDir
    Path dir;

    @Test
    void aMillionListedParentsFitASmallHeapAndCostTheSameEach() throws Exception {
        assertCostIsFlat("list", 1_000_000);
    }

    /** Smaller by default, to keep the build short. */
    @Test
    void parentsFromAnIndexCostTheSameEach() throws Exception {
        assertCostIsFlat("index", Integer.getInteger("parents", 50_000));
    }

    private void assertCostIsFlat(String source, int parents) throws Exception {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        String classPath = System.getProperty("java.class.path");
        Process child = new ProcessBuilder(
                        java,
                        "-Xmx256m",
                        "-cp",
                        classPath,
                        Child.class.getName(),
                        dir.toString(),
                        source,
                        Integer.toString(parents))
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start();
        try {
            List<Double> bytesPerParent = new String(child.getInputStream().readAllBytes(), UTF_8)
                    .lines()
                    .map(Double::valueOf)
                    .toList();
            assertThat(child.waitFor()).isZero();
            if (System.getProperty("parents") != null) {
                System.out.printf(
                        "Bytes per parent (%s) at %d and %d: %s%n", source, parents / 10, parents, bytesPerParent);
            }
            assertThat(bytesPerParent.get(1)).isPositive().isLessThan(100).isLessThan(bytesPerParent.get(0) * 1.2);
        } finally {
            child.destroyForcibly();
        }
    }

    /** Prints the bytes written per parent at a tenth of the size, and at the size. */
    static final class Child {
        private Child() {}

        public static void main(String[] arguments) {
            int most = Integer.parseInt(arguments[2]);
            for (int count : new int[] {most / 10, most}) {
                try (Store store = Store.open(Path.of(arguments[0], "of-" + count), TestStores.BUFFERED)) {
                    Parents parents = arguments[1].equals("list") ? shuffledList(count) : index(store, count);
                    long before = StoreTestBase.bytesWritten(store);
                    runInSlices(store, parents, count);
                    System.out.println((StoreTestBase.bytesWritten(store) - before) / (double) count);
                }
            }
        }

        private static Parents shuffledList(int count) {
            return Parents.of(LongStream.range(0, count)
                    .mapToObj(n -> Key.of(n * 7919 % count))
                    .toList());
        }

        private static Parents index(Store store, int count) {
            store.index("parents", Column.int64("n"));
            store.write(tx ->
                    LongStream.range(0, count).forEach(n -> tx.index("parents").put(Key.of(n), new byte[0])));
            return Parents.inIndex("parents");
        }

        private static void runInSlices(Store store, Parents parents, int count) {
            AtomicLong next = new AtomicLong();
            Backfill job = Backfill.open(store, "job");
            while (job.state() != Backfill.State.COMPLETE) {
                job.run(parents, Slice.ofParents(10_000), parent -> {
                    if (parent.key().getLong(0) != next.getAndIncrement()) {
                        throw new AssertionError("Out of turn: " + parent);
                    }
                    return Outcome.DONE;
                });
            }
            assertThat(next).hasValue(count);
        }
    }
}
