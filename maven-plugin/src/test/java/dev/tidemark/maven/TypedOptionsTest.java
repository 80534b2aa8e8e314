package dev.tidemark.maven;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.apache.maven.execution.DefaultMavenExecutionRequest;
import org.apache.maven.execution.MavenExecutionRequest;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Both builds get what the user typed, and nothing of the working copy's configuration. */
class TypedOptionsTest {
    private final MavenExecutionRequest request = new DefaultMavenExecutionRequest();

    @TempDir
    Path dir;

    private Path settings;

    /** The request as Maven makes it from this maven.config. */
    @BeforeEach
    void configure() throws IOException {
        settings = Files.writeString(dir.resolve("settings.xml"), "<settings/>");
        Files.writeString(
                Files.createDirectory(dir.resolve(".mvn")).resolve("maven.config"),
                "-Dwork=10000\n-Pslow,!fast\n--offline\n-s\nsettings.xml\n");
        request.setMultiModuleProjectDirectory(dir.toFile());
        request.setGoals(List.of("tidemark:gate")).setOffline(true).setUserSettingsFile(settings.toFile());
        request.addActiveProfile("slow").addInactiveProfile("fast");
        request.getUserProperties().setProperty("work", "10000");
        request.getUserProperties().setProperty("against", "main");
    }

    private List<String> typing(String options) throws IOException {
        request.getSystemProperties()
                .setProperty("sun.java.command", "Launcher tidemark:gate -Dagainst=main " + options);
        return TypedOptions.of(request);
    }

    @Test
    void theWorkingCopysConfigurationIsNotHandedOn() throws IOException {
        assertThat(typing("-B")).isEmpty();
        assertThat(typing("-Dworkers=2 -Pslower,fast --show-version")).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            -Dwork=10000                  | -Dwork=10000
            -D work=10000                 | -Dwork=10000
            --define=work=10000 -B        | -Dwork=10000
            -Pslow                        | -Pslow
            -P other,slow -B              | -Pslow
            --activate-profiles !fast,x   | -P-fast
            -P-fast                       | -P-fast
            -o                            | --offline
            """)
    void whatIsTypedIsHandedOnEvenIfTheConfigurationSaysTheSame(String typed, String option) throws IOException {
        assertThat(typing(typed)).containsExactly(option);
    }

    @Test
    void typedSettingsAreHandedOn() throws IOException {
        assertThat(typing("-s settings.xml")).containsExactly("--settings=" + settings);
    }

    @Test
    void aValueKeepsItsSpacesAndHoldsNoOption() throws IOException {
        request.getUserProperties().setProperty("argLine", "-ea -Dwork=1");
        request.getUserProperties().setProperty("gate.jmh", "-t 2 -o out");
        assertThat(typing("-DargLine=-ea -Dwork=1 -Dgate.jmh=-t 2 -o out")).containsExactly("-DargLine=-ea -Dwork=1");
    }

    @Test
    void inADaemonEverythingButTheConfigurationIsHandedOn() throws IOException {
        request.getSystemProperties().setProperty("sun.java.command", "Daemon");
        request.getUserProperties().setProperty("rows", "5");
        assertThat(TypedOptions.of(request)).containsExactly("-Drows=5");
    }
}
