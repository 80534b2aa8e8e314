package dev.tidemark.docs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.Store;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.PrintStream;
import java.lang.reflect.InvocationTargetException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.tools.ToolProvider;

/**
 * A program made of a page's Java blocks, which run in order as one method body.
 *
 * <ul>
 *   <li>Common packages are imported. {@code Path dir} and an open {@code Store store} are given.
 *   <li>{@code Path.of("relative")} lands in a temporary directory.
 *   <li>{@code // prints: text} claims that the program prints that line, after those claimed before it.
 *   <li>{@code <!-- example: new -->} starts another program.
 *   <li>{@code <!-- example: compile-only -->} keeps the next block from running.
 *   <li>{@code <!-- example: elsewhere -->} leaves out the next block, which another check compiles.
 *   <li>{@code <!-- example: code -->} is setup that readers do not see.
 * </ul>
 */
final class Example {
    private static final String DIRECTIVE = "<!-- example:";
    private static final Pattern CLAIM = Pattern.compile("// prints: (.*)");
    private static final Pattern RELATIVE_PATH = Pattern.compile("\\bPath\\.of\\((\"[^/\"][^\"]*\")\\)");
    private static final String IMPORTS = """
            import dev.tidemark.*; import dev.tidemark.work.*; import java.io.*; import java.nio.*; \
            import java.nio.file.*; import java.time.*; import java.util.*; import java.util.concurrent.*; \
            import java.util.function.*; import java.util.stream.*; \
            import static java.nio.charset.StandardCharsets.UTF_8;""";

    private final String page;
    private final StringBuilder imports = new StringBuilder(IMPORTS);
    private final List<String> claims = new ArrayList<>();

    /** Each line keeps the number that it has in the page, so errors point into the Markdown. */
    private final List<String> lines = new ArrayList<>();

    private int firstLine;

    private Example(String page) {
        this.page = page;
    }

    static List<Example> parse(String page, List<String> markdown) {
        List<Example> examples = new ArrayList<>();
        Example current = new Example(page);
        boolean compileOnly = false;
        for (int i = 0; i < markdown.size(); i++) {
            String line = markdown.get(i).strip();
            if (line.equals(DIRECTIVE + " new -->")) {
                examples.add(current);
                current = new Example(page);
            } else if (line.equals(DIRECTIVE + " compile-only -->")) {
                compileOnly = true;
            } else if (line.equals(DIRECTIVE + " elsewhere -->")) {
                i += markdown.subList(i, markdown.size()).indexOf("```");
            } else if (line.startsWith(DIRECTIVE)) {
                i = current.addSetup(markdown, i);
            } else if (line.equals("```java")) {
                i = current.addBlock(markdown, i, compileOnly);
                compileOnly = false;
            }
        }
        examples.add(current);
        return examples.stream().filter(example -> !example.lines.isEmpty()).toList();
    }

    private int addSetup(List<String> markdown, int start) {
        for (int i = start; ; i++) {
            add(i, markdown.get(i).replace(DIRECTIVE, "").replace("-->", ""));
            if (markdown.get(i).contains("-->")) {
                return i;
            }
        }
    }

    private int addBlock(List<String> markdown, int fence, boolean compileOnly) {
        add(fence, compileOnly ? "if (false) {" : "");
        int i = fence + 1;
        for (; !markdown.get(i).strip().equals("```"); i++) {
            add(i, markdown.get(i));
        }
        add(i, compileOnly ? "}" : "");
        return i;
    }

    private void add(int index, String code) {
        if (lines.isEmpty()) {
            firstLine = index + 1;
        }
        while (lines.size() < index) {
            lines.add("");
        }
        Matcher claim = CLAIM.matcher(code);
        if (claim.find()) {
            claims.add(claim.group(1).strip());
        }
        if (code.strip().startsWith("import ")) {
            imports.append(code, 0, code.indexOf(';') + 1);
        } else {
            lines.add(RELATIVE_PATH.matcher(code).replaceAll("Program.dir.resolve($1)"));
        }
    }

    void run(Path scratch) throws Exception {
        Path home = Files.createTempDirectory(scratch, "example");
        compile(home);
        PrintStream realOut = System.out;
        ByteArrayOutputStream printed = new ByteArrayOutputStream();
        try (URLClassLoader loader =
                        new URLClassLoader(new URL[] {home.toUri().toURL()}, Store.class.getClassLoader());
                Store store = Store.open(home.resolve("store"))) {
            Class<?> program = loader.loadClass("Program");
            program.getField("dir").set(null, Files.createDirectory(home.resolve("dir")));
            program.getField("store").set(null, store);
            System.setOut(new PrintStream(printed, true, UTF_8));
            program.getMethod("run").invoke(null);
        } catch (InvocationTargetException e) {
            throw new AssertionError(this + " threw. Program.java has the page's line numbers", e.getCause());
        } finally {
            System.setOut(realOut);
        }
        if (!claims.isEmpty()) {
            assertThat(printed.toString(UTF_8).lines().map(String::strip).toList())
                    .as("what %s prints", this)
                    .containsSubsequence(claims);
        }
    }

    private void compile(Path home) throws Exception {
        String head = imports + " public class Program { public static Path dir; public static Store store;"
                + " public static void run() throws Exception { ";
        Path source =
                Files.writeString(home.resolve("Program.java"), lines.stream().collect(joining("\n", head, "\n}}")));
        Path library = Path.of(
                Store.class.getProtectionDomain().getCodeSource().getLocation().toURI());
        ByteArrayOutputStream errors = new ByteArrayOutputStream();
        String[] arguments = {
            "-proc:none", "-encoding", "UTF-8", "-cp", withOutsideLibraries(library), source.toString()
        };
        if (ToolProvider.getSystemJavaCompiler().run(null, errors, errors, arguments) != 0) {
            throw new AssertionError(errors.toString(UTF_8).replace(source.toString(), page));
        }
    }

    /** The tests' own classes stay out of an example's reach. */
    private static String withOutsideLibraries(Path library) {
        Stream<String> outside = Pattern.compile(File.pathSeparator)
                .splitAsStream(System.getProperty("java.class.path"))
                .filter(jar -> jar.contains("cron-utils") || jar.contains("micrometer") || jar.contains("jackson"));
        return Stream.concat(Stream.of(library.toString()), outside).collect(joining(File.pathSeparator));
    }

    @Override
    public String toString() {
        return page + ":" + firstLine;
    }
}
