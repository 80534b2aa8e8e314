package dev.tidemark.bench.suite;

import com.sun.management.OperatingSystemMXBean;
import dev.tidemark.Store;
import java.io.IOException;
import java.io.InputStream;
import java.lang.management.ManagementFactory;
import java.net.URISyntaxException;
import java.nio.file.FileStore;
import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import java.util.stream.Stream;
import java.util.zip.CRC32;

/** The machine and the versions that a run was made with. Neither a host name nor a path is among them. */
final class Environment {
    private static final Path CPU_INFO = Path.of("/proc/cpuinfo");

    private Environment() {}

    static Map<String, Object> machine(FileStore disk) throws IOException {
        OperatingSystemMXBean system = (OperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean();
        Map<String, Object> machine = new LinkedHashMap<>();
        machine.put("cpu", cpuModel(system.getArch()));
        machine.put("cores", system.getAvailableProcessors());
        machine.put("memoryBytes", system.getTotalMemorySize());
        machine.put("os", system.getName() + " " + system.getVersion() + " " + system.getArch());
        machine.put("fileSystem", disk.type());
        machine.put("java", System.getProperty("java.vm.name") + " " + System.getProperty("java.version"));
        return machine;
    }

    private static String cpuModel(String architecture) throws IOException {
        if (!Files.isReadable(CPU_INFO)) {
            return architecture;
        }
        return Files.readAllLines(CPU_INFO).stream()
                .filter(line -> line.startsWith("model name"))
                .map(line -> line.substring(line.indexOf(':') + 1).strip())
                .findFirst()
                .orElse(architecture);
    }

    /** A digest of the engine's classes and the baseline's, since a version number outlasts many changes. */
    static String engine(String baseline) throws IOException, URISyntaxException {
        CRC32 digest = new CRC32();
        addClasses(
                Path.of(Store.class
                        .getProtectionDomain()
                        .getCodeSource()
                        .getLocation()
                        .toURI()),
                digest);
        if (!baseline.isEmpty()) {
            addClasses(Path.of(baseline), digest);
        }
        return Long.toHexString(digest.getValue());
    }

    private static void addClasses(Path jarOrFolder, CRC32 digest) throws IOException {
        try (FileSystem jar = Files.isDirectory(jarOrFolder) ? null : FileSystems.newFileSystem(jarOrFolder)) {
            Path root = (jar == null ? jarOrFolder : jar.getPath("/")).resolve("dev/tidemark");
            try (Stream<Path> files = Files.walk(root)) {
                for (Path file : files.filter(Files::isRegularFile).sorted().toList()) {
                    if (!file.startsWith(root.resolve("bench"))) {
                        digest.update(Files.readAllBytes(file));
                    }
                }
            }
        }
    }

    /** By store label. The build fills the resource in from the versions that it resolves. */
    static Map<String, String> versions() throws IOException {
        Properties properties = new Properties();
        try (InputStream in = Environment.class.getResourceAsStream("versions.properties")) {
            properties.load(in);
        }
        Map<String, String> versions = new TreeMap<>();
        properties.stringPropertyNames().forEach(name -> versions.put(name, properties.getProperty(name)));
        return versions;
    }
}
