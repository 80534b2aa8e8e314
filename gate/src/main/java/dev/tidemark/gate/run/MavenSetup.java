package dev.tidemark.gate.run;

import dev.tidemark.gate.support.Workspace;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * Keeps the checkout's Maven configuration out of the build of one side, which has its own.
 *
 * @param sources that side's copy of the checkout
 */
record MavenSetup(Path checkout, Path sources) {
    /** What tells Maven's launchers where the project is, and what they derive from that. */
    private static final List<String> OF_THE_CHECKOUT =
            List.of("MAVEN_BASEDIR", "MAVEN_PROJECTBASEDIR", "MAVEN_CMD_LINE_ARGS", "JVM_CONFIG_MAVEN_PROPS");

    private static final Pattern FILE_OPTION = Pattern.compile("(--(?:global-)?(?:settings|toolchains)=)(.+)");

    void isolate(Map<String, String> environment) throws IOException {
        // Maven looks upwards for this folder, and the copy is inside the checkout.
        if (Files.isDirectory(checkout.resolve(".mvn")) && !Files.isDirectory(sources.resolve(".mvn"))) {
            Files.createDirectory(sources.resolve(".mvn"));
        }
        // If Maven started the gate, its shell script has added jvm.config to the user's MAVEN_OPTS.
        String launchedIn = environment.get("MAVEN_PROJECTBASEDIR");
        String options = environment.get("MAVEN_OPTS");
        if (launchedIn != null && options != null && !Workspace.WINDOWS) {
            environment.put("MAVEN_OPTS", without(Path.of(launchedIn, ".mvn", "jvm.config"), options));
        }
        OF_THE_CHECKOUT.forEach(environment::remove);
    }

    private static String without(Path jvmConfig, String options) throws IOException {
        if (!Files.isRegularFile(jvmConfig)) {
            return options;
        }
        List<String> kept = new ArrayList<>(words(options));
        words(new String(Files.readAllBytes(jvmConfig), Charset.defaultCharset()))
                .forEach(kept::remove);
        return String.join(" ", kept);
    }

    private static List<String> words(String text) {
        return List.of(text.strip().split("\\s+"));
    }

    /** Points an option that names a settings or toolchains file of the checkout at this side's, if it has one. */
    String ownFile(String argument) {
        Matcher option = FILE_OPTION.matcher(argument);
        if (!option.matches()) {
            return argument;
        }
        Path file = Path.of(option.group(2)).normalize();
        Path own = file.startsWith(checkout) ? sources.resolve(checkout.relativize(file)) : file;
        return Files.isRegularFile(own) ? option.group(1) + own : argument;
    }
}
