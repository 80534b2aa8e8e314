package dev.tidemark.cli;

import java.io.File;
import java.util.Arrays;
import java.util.stream.Stream;

/** For the Windows launcher, which has no {@code find}: exits with 1 if a source has changed since a build. */
public final class UpToDate {
    private UpToDate() {}

    /** Takes the checkout, and a file that was written when the build ended. */
    public static void main(String[] args) {
        File root = new File(args[0]);
        long built = new File(args[1]).lastModified();
        boolean isStale = Stream.concat(Stream.of(root), entriesOf(root))
                .flatMap(module -> Stream.of(new File(module, "pom.xml"), new File(module, "src/main")))
                .anyMatch(source -> hasChanged(source, built));
        System.exit(isStale ? 1 : 0);
    }

    private static boolean hasChanged(File source, long since) {
        return source.lastModified() > since || entriesOf(source).anyMatch(entry -> hasChanged(entry, since));
    }

    private static Stream<File> entriesOf(File directory) {
        return Stream.ofNullable(directory.listFiles()).flatMap(Arrays::stream);
    }
}
