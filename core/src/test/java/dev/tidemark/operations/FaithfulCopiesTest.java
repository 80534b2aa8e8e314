package dev.tidemark.operations;

import static org.assertj.core.api.Assertions.assertThat;

import dev.tidemark.PosixOnly;
import dev.tidemark.Store;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class FaithfulCopiesTest {
    @TempDir
    Path parent;

    private static String rightsOf(Path path) throws IOException {
        PosixFileAttributes found = Files.readAttributes(path, PosixFileAttributes.class);
        return found.owner() + " " + found.group() + " " + PosixFilePermissions.toString(found.permissions());
    }

    private static void chmod(Path path, String mode) throws IOException {
        Files.setPosixFilePermissions(path, PosixFilePermissions.fromString(mode));
    }

    @Test
    void aRestoredCopyNeverHandsOutAnEpochOfItsOriginal() {
        Path directory = parent.resolve("0");
        for (int restores = 1; restores <= 3; restores++) {
            Path backup = parent.resolve(Integer.toString(restores));
            long known;
            long later;
            try (Store original = Store.open(directory)) {
                original.acquire("known");
                original.backup(backup);
                known = original.acquire("known").epoch();
                later = original.acquire("later" + restores).epoch();
            }
            try (Store restored = Store.open(backup)) {
                assertThat(restored.acquire("known").epoch()).isGreaterThan(known + 1_000_000_000);
                assertThat(restored.acquire("later" + restores).epoch()).isGreaterThan(later + 1_000_000_000);
            }
            directory = backup;
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"rw-------", "rw-rw----", "rw-rw-rw-"})
    @PosixOnly
    void everyFileMadeInAStoreHasTheDataFilesRights(String mode) throws IOException {
        Path directory = parent.resolve("store");
        Store.open(directory).close();
        Path data = directory.resolve("tidemark.data");
        chmod(data, mode);
        if (System.getProperty("user.name").equals("root")) {
            Files.setAttribute(data, "unix:uid", 65_534);
            Files.setAttribute(data, "unix:gid", 65_534);
        }
        String before = rightsOf(data);
        Files.delete(directory.resolve("tidemark.log"));
        Files.delete(directory.resolve("tidemark.log2"));
        Files.delete(directory.resolve("tidemark.lock"));
        try (Store store = Store.open(directory)) {
            store.compact();
        }
        for (String file : List.of("tidemark.data", "tidemark.log", "tidemark.log2", "tidemark.lock")) {
            assertThat(rightsOf(directory.resolve(file))).as(file).isEqualTo(before);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "rwxr-xr-x, rw-------, rw-------, rwx------",
        "rwxr-xr-x, r--------, rw-------, rwx------",
        "rwx------, rw-r--r--, rw-------, rwx------",
        "rwxr-x---, rw-r--r--, rw-r-----, rwxr-x---"
    })
    @PosixOnly
    void aBackupIsNoMoreReadableThanItsStore(String above, String file, String copiedFile, String copiedDirectory)
            throws IOException {
        Path directory = parent.resolve("store");
        try (Store store = Store.open(directory)) {
            chmod(parent, above);
            chmod(directory.resolve("tidemark.data"), file);
            store.backup(parent.resolve("backup"));
        }
        assertThat(rightsOf(parent.resolve("backup/tidemark.data"))).endsWith(copiedFile);
        assertThat(rightsOf(parent.resolve("backup"))).endsWith(copiedDirectory);
    }
}
