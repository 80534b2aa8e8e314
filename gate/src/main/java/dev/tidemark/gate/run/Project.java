package dev.tidemark.gate.run;

import java.nio.file.Path;
import java.util.List;

/**
 * What {@code --against} gates, and its defaults. An empty text or list leaves the choice to the gate.
 *
 * @param maven how to start Maven, with any options
 * @param build the arguments that make Maven build the jar
 * @param jar a path or glob from {@code folder}
 * @param selection the benchmarks that run when the user names none
 * @param budget for that selection
 * @param unset the environment variables that forks must not see
 */
public record Project(
        Path folder,
        List<String> maven,
        List<String> build,
        String jar,
        String selection,
        String budget,
        List<String> unset) {
    public Project {
        folder = folder.toAbsolutePath().normalize();
    }

    public static Project at(Path folder, List<String> maven) {
        return new Project(folder, maven, List.of(), "", "", "", List.of());
    }
}
