package dev.tidemark.kafka.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ManyStoresTest {
    @TempDir
    Path dir;

    @Test
    void twoHundredStoresRunAndRestoreInASmallHeapWithoutRocksDb() throws Exception {
        String classPath = Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                .filter(entry -> !entry.contains("rocksdbjni"))
                .collect(Collectors.joining(File.pathSeparator));
        Path output = dir.resolve("output.txt");
        try (Broker broker = new Broker(dir.resolve("broker"))) {
            Process instance = new ProcessBuilder(
                            Path.of(System.getProperty("java.home"), "bin", "java")
                                    .toString(),
                            "-Xmx256m",
                            "-XX:+UseSerialGC",
                            "-XX:TieredStopAtLevel=1",
                            "-cp",
                            classPath,
                            ManyStores.class.getName(),
                            broker.address(),
                            dir.resolve("state").toString())
                    .redirectErrorStream(true)
                    .redirectOutput(output.toFile())
                    .start();
            try {
                boolean hasEnded = instance.waitFor(5, TimeUnit.MINUTES);
                assertThat(hasEnded && instance.exitValue() == 0)
                        .as(Files.readString(output))
                        .isTrue();
                assertThat(output)
                        .content()
                        .contains(
                                "Round 1 is exact in 200 stores",
                                "checksum does not match",
                                "Round 2 is exact in 200 stores");
            } finally {
                instance.destroyForcibly().waitFor();
            }
        }
    }
}
