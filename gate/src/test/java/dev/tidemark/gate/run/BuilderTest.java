package dev.tidemark.gate.run;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import dev.tidemark.gate.support.Workspace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class BuilderTest {
    private static final String BUILD = (Workspace.WINDOWS ? "copy" : "cp") + " \"the source\" made.jar";

    @TempDir
    Path dir;

    private Path root;

    @BeforeEach
    void commit() throws IOException {
        root = dir.resolve("a project");
        try (Workspace workspace = new Workspace(dir)) {
            assumeTrue(workspace.ask(new ProcessBuilder("git", "--version")).isPresent(), "git is not installed");
        }
        for (String name : List.of("lib/the source", "lib/deleted", "lib/pom.xml")) {
            write(name, "old");
        }
        git("init");
        git("add", ".");
        git("-c", "user.name=test", "-c", "user.email=test@example.invalid", "commit", "--no-gpg-sign", "-m", "First");
    }

    @Test
    void bothSidesAreBuiltBesideACheckoutThatStaysAsItWas() throws IOException {
        write("lib/the source", "new");
        write("lib/added", "new");
        write("lib/target/benchmarks.jar", "stale");
        Files.delete(root.resolve("lib/deleted"));
        Map<Path, String> before = everyFile();
        try (Workspace workspace = new Workspace(root)) {
            Builder builder = builder(BUILD, "./*.jar", workspace);
            assertThat(builder.ofCommit(builder.commit("HEAD"), "HEAD"))
                    .hasContent("old")
                    .startsWithRaw(root);
            Path jar = builder.ofWorkingCopy();
            assertThat(jar).hasContent("new");
            assertThat(jar.getParent().toFile().list())
                    .containsExactlyInAnyOrder("the source", "added", "pom.xml", "made.jar");
            assertThat(new Repository(root).head(workspace)).matches("\\p{XDigit}{40,}-dirty");
        }
        assertThat(everyFile()).isEqualTo(before);
    }

    @Test
    void theJarIsFoundWhereGradleAndTheArchetypePutIt() throws IOException {
        write("lib/bench/build/libs/bench-1.0-jmh.jar", "");
        write("lib/bench/build/libs/bench-1.0.jar", "");
        try (Workspace workspace = new Workspace(root)) {
            assertThat(builder("echo", "", workspace).ofWorkingCopy()).hasFileName("bench-1.0-jmh.jar");
        }
        write("lib/other/target/benchmarks.jar", "");
        try (Workspace workspace = new Workspace(root)) {
            assertThatThrownBy(builder("echo", "", workspace)::ofWorkingCopy).hasMessageContaining("several");
        }
    }

    @Test
    void aTrackedHistoryDoesNotMakeItsCommitDirty() throws IOException {
        write("lib/my history.jsonl", "");
        git("add", ".");
        git(
                "-c",
                "user.name=test",
                "-c",
                "user.email=test@example.invalid",
                "-c",
                "commit.gpgsign=false",
                "commit",
                "-m",
                "Keep a history");
        write("lib/my history.jsonl", "a run");
        try (Workspace workspace = new Workspace(dir)) {
            Repository repository = new Repository(root);
            assertThat(repository.head(workspace, root.resolve("lib/my history.jsonl")))
                    .hasSize(40);
            assertThat(repository.head(workspace, dir.resolve("elsewhere.jsonl")))
                    .endsWith(Repository.DIRTY);
        }
    }

    /** Maven looks upwards for its .mvn folder, and the copies are inside the checkout. */
    @Test
    void aBaseWithoutMavenConfigurationDoesNotFindTheWorkingCopys() throws IOException {
        write(".mvn/maven.config", "-Dwork=10000");
        try (Workspace workspace = new Workspace(root)) {
            Builder builder = builder(BUILD, "*.jar", workspace);
            assertThat(nearestMvn(builder.ofCommit(builder.commit("HEAD"), "HEAD")))
                    .isEmptyDirectory();
            assertThat(nearestMvn(builder.ofWorkingCopy()).resolve("maven.config"))
                    .hasContent("-Dwork=10000");
        }
    }

    private static Path nearestMvn(Path file) {
        Path beside = file.resolveSibling(".mvn");
        return Files.isDirectory(beside) ? beside : nearestMvn(file.getParent());
    }

    @Test
    void whatWentWrongIsNamed() {
        Map<String, String> messages = Map.of("exit 1", "'HEAD' does not build", "echo", "Name the jar with --jar");
        messages.forEach((command, message) -> {
            try (Workspace workspace = new Workspace(root)) {
                Builder builder = builder(command, "", workspace);
                assertThatThrownBy(() -> builder.commit("no-such")).hasMessageContaining("cannot check out 'no-such'");
                assertThatThrownBy(() -> builder.ofCommit(builder.commit("HEAD"), "HEAD"))
                        .hasMessageContaining(message);
            }
        });
    }

    private Builder builder(String command, String jar, Workspace workspace) {
        Project project = Project.at(root.resolve("lib"), List.of());
        return new Builder(project, Repository.around(project.folder()).orElseThrow(), command, jar, workspace);
    }

    private void write(String name, String text) throws IOException {
        Files.createDirectories(root.resolve(name).getParent());
        Files.writeString(root.resolve(name), text);
    }

    private void git(String... arguments) {
        List<String> command = new ArrayList<>(List.of("git", "-C", root.toString(), "-c", "maintenance.auto=false"));
        command.addAll(List.of(arguments));
        try (Workspace workspace = new Workspace(dir)) {
            workspace.require(new ProcessBuilder(command), "git failed");
        }
    }

    private Map<Path, String> everyFile() throws IOException {
        Map<Path, String> files = new TreeMap<>();
        try (Stream<Path> paths = Files.walk(root)) {
            for (Path path : paths.toList()) {
                files.put(
                        path, Files.isDirectory(path) ? "" : Files.size(path) + " " + Files.getLastModifiedTime(path));
            }
        }
        return files;
    }
}
