package dev.tidemark.maven;

import java.io.File;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import org.apache.maven.execution.MavenExecutionRequest;
import org.jspecify.annotations.Nullable;

/**
 * The options that the user typed, to hand on to both builds. Maven's request mixes them with those of the working
 * copy's {@code .mvn/maven.config} and settings, and the JVM's record of the command line has lost its quotes. So the
 * command line says which options were typed, and the request gives their values.
 */
final class TypedOptions {
    private final Predicate<String> typed;
    private final List<String> options = new ArrayList<>();

    /** @param typed takes a regular expression for an option */
    private TypedOptions(Predicate<String> typed) {
        this.typed = typed;
    }

    static List<String> of(MavenExecutionRequest request) throws IOException {
        String commandLine = request.getSystemProperties().getProperty("sun.java.command", "");
        // A daemon or an IDE gets its goals in another way. There, whatever maven.config does not name was typed.
        Predicate<String> typed = request.getGoals().stream().allMatch(commandLine::contains)
                ? namedIn(commandLine, request.getUserProperties())
                : namedIn(mavenConfig(request), request.getUserProperties()).negate();
        return new TypedOptions(typed).collect(request);
    }

    private static String mavenConfig(MavenExecutionRequest request) throws IOException {
        Path file = new File(request.getMultiModuleProjectDirectory(), ".mvn/maven.config").toPath();
        return Files.isRegularFile(file) ? new String(Files.readAllBytes(file), Charset.defaultCharset()) : "";
    }

    private static Predicate<String> namedIn(String arguments, Properties properties) {
        // A value such as that of -DargLine='-ea -Dwork=1' holds no option of Maven's.
        String bare = properties.stringPropertyNames().stream()
                .filter(name -> properties.getProperty(name).contains(" "))
                .reduce(arguments, (text, name) -> text.replace(name + "=" + properties.getProperty(name), name));
        return option ->
                Pattern.compile("(^|\\s)\"?(" + option + ")").matcher(bare).find();
    }

    private List<String> collect(MavenExecutionRequest request) {
        file("-s", "--settings", request.getUserSettingsFile());
        file("-gs", "--global-settings", request.getGlobalSettingsFile());
        file("-t", "--toolchains", request.getUserToolchainsFile());
        file("-gt", "--global-toolchains", request.getGlobalToolchainsFile());
        if (request.isOffline()) {
            addIfTyped("(-o|--offline)(\\s|$)", "--offline");
        }
        request.getActiveProfiles().forEach(id -> addIfTyped(profile("\\+?", id), "-P" + id));
        request.getInactiveProfiles().forEach(id -> addIfTyped(profile("[-!]", id), "-P-" + id));
        Properties properties = request.getUserProperties();
        for (String name : new TreeSet<>(properties.stringPropertyNames())) {
            if (!name.matches("against|(gate|session)\\..*|maven\\.repo\\.local")) {
                addIfTyped(
                        "(-D|--define=?)\\s*" + Pattern.quote(name) + "([=\\s]|$)",
                        "-D" + name + "=" + properties.getProperty(name));
            }
        }
        return options;
    }

    private static String profile(String sign, String id) {
        return "(-P|--activate-profiles)=?\\s*([^\\s,]*,\\s*)*" + sign + "\\??" + Pattern.quote(id) + "([,\\s]|$)";
    }

    private void file(String shortName, String longName, @Nullable File file) {
        if (file != null && file.isFile()) {
            addIfTyped(shortName + "|" + longName, longName + "=" + file.getAbsolutePath());
        }
    }

    private void addIfTyped(String pattern, String option) {
        if (typed.test(pattern)) {
            options.add(option);
        }
    }
}
