package dev.tidemark.bench.records;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.bench.stores.StoreKind;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.FieldSource;

/** YCSB's own command, in a JVM with none of the flags that the suite gives its forks. */
class YcsbBindingTest {
    private static final Pattern COUNT = Pattern.compile("\\[(\\S+)], Return=(\\w+), (\\d+)");

    @TempDir
    Path folder;

    @ParameterizedTest
    @FieldSource("dev.tidemark.bench.records.RecordStore#STORES")
    void ycsbLoadsAStoreAndVerifiesEveryRead(StoreKind kind) throws Exception {
        // Field numbers of two digits, records above 64 KiB, and the longest keys.
        Files.writeString(folder.resolve("workload"), """
                workload=site.ycsb.workloads.CoreWorkload
                recordcount=30
                operationcount=200
                fieldcount=70
                fieldlength=1000
                fieldnameprefix=column
                zeropadding=507
                dataintegrity=true
                readproportion=0.4
                updateproportion=0.2
                insertproportion=0.2
                scanproportion=0.2
                maxscanlength=5
                """);
        assertThat(ycsb("-load", kind)).isEqualTo(Map.of("INSERT OK", 30));

        Map<String, Integer> counts = ycsb("-t", kind);
        assertThat(counts).containsOnlyKeys("READ OK", "UPDATE OK", "INSERT OK", "SCAN OK", "VERIFY OK");
        assertThat(counts.remove("VERIFY OK")).isEqualTo(counts.get("READ OK"));
        assertThat(counts.values().stream().mapToInt(Integer::intValue).sum()).isEqualTo(200);
    }

    /** How often each operation returned each status. */
    private Map<String, Integer> ycsb(String phase, StoreKind kind) throws Exception {
        Process client = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-XX:TieredStopAtLevel=1",
                        "-cp",
                        System.getProperty("java.class.path"),
                        "site.ycsb.Client",
                        phase,
                        "-db",
                        YcsbBinding.class.getName(),
                        "-P",
                        folder.resolve("workload").toString(),
                        "-p",
                        "bench.store=" + kind.label(),
                        "-p",
                        "bench.dir=" + folder.resolve("store"))
                .redirectErrorStream(true)
                .start();
        String output = new String(client.getInputStream().readAllBytes(), UTF_8);
        assertThat(client.waitFor()).as(output).isZero();
        assertThat(output).doesNotContain("Exception", "Error");
        Map<String, Integer> counts = new TreeMap<>();
        COUNT.matcher(output)
                .results()
                .forEach(count -> counts.put(count.group(1) + " " + count.group(2), Integer.valueOf(count.group(3))));
        return counts;
    }
}
