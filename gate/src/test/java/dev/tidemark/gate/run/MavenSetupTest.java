package dev.tidemark.gate.run;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

class MavenSetupTest {
    @TempDir
    Path checkout;

    private MavenSetup side;

    @BeforeEach
    void copy() throws IOException {
        side = new MavenSetup(checkout, Files.createDirectory(checkout.resolve("copy")));
    }

    @Test
    @DisabledOnOs(OS.WINDOWS)
    void theEnvironmentIsTheUsersWithoutWhatMavensLauncherAdded() throws IOException {
        Path mvn = Files.createDirectory(checkout.resolve(".mvn"));
        Files.writeString(mvn.resolve("jvm.config"), "-Dwork=10000\r\n-Xmx1g\n");
        Map<String, String> environment = new HashMap<>(Map.of(
                "MAVEN_OPTS", "-Dwork=10000 -Xmx1g  -Xss2m -Xmx1g",
                "MAVEN_BASEDIR", checkout.toString(),
                "MAVEN_PROJECTBASEDIR", checkout.toString(),
                "MAVEN_CMD_LINE_ARGS", " tidemark:gate",
                "JAVA_HOME", "jdk"));
        side.isolate(environment);
        assertThat(environment).isEqualTo(Map.of("MAVEN_OPTS", "-Xss2m -Xmx1g", "JAVA_HOME", "jdk"));
    }

    @Test
    void aSideUsesItsOwnCopyOfTheSettingsIfItHasOne() throws IOException {
        String typed = "--settings=" + Files.createFile(checkout.resolve("ci.xml"));
        assertThat(side.ownFile(typed)).isEqualTo(typed);
        Path own = Files.createFile(side.sources().resolve("ci.xml"));
        assertThat(side.ownFile(typed)).isEqualTo("--settings=" + own);
    }
}
