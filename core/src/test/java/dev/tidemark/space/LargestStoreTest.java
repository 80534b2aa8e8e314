package dev.tidemark.space;

import static dev.tidemark.TestStores.loadTimers;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tidemark.Store;
import dev.tidemark.concurrency.ChildJvm;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class LargestStoreTest {
    private static final Path MAPPINGS = Path.of("/proc/self/maps");

    /** The file is a hole, so it takes no space. Linux allows a process 65,530 mappings by default. */
    @Test
    void aDataFileOfEightTebibytesNeedsAQuarterOfTheMappingsAllowed(@TempDir Path directory) throws IOException {
        assumeTrue(OS.LINUX.isCurrentOs(), "Only Linux lists a process's mappings");
        try (Store store = Store.open(directory)) {
            loadTimers(store, 0, 10);
        }
        try (RandomAccessFile data =
                new RandomAccessFile(directory.resolve("tidemark.data").toFile(), "rw")) {
            data.setLength(8L << 40);
        } catch (IOException tooLarge) {
            assumeTrue(false, "This file system has no room for the hole: " + tooLarge);
        }
        List<String> printed = ChildJvm.run(List.of("-Xmx1g"), LargestStoreTest.class, directory)
                .lines()
                .toList();
        assertThat(printed.get(0)).isEqualTo("10 rows");
        assertThat(Long.parseLong(printed.get(1))).isBetween(1L, 16_400L);
    }

    public static void main(String[] args) throws IOException {
        try (Store store = Store.open(Path.of(args[0]))) {
            System.out.println(store.verify().rows() + " rows");
            System.out.println(Files.readAllLines(MAPPINGS).stream()
                    .filter(line -> line.endsWith("tidemark.data"))
                    .count());
        }
    }
}
