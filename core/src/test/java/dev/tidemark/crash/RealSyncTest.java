package dev.tidemark.crash;

import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;

import dev.tidemark.TidemarkException;
import dev.tidemark.internal.file.DiskFile;
import dev.tidemark.internal.file.local.LocalDisk;
import java.nio.channels.ClosedChannelException;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;

/** The simulated disk replaces the real syncs, and a kill needs none. Making them fail shows that they are tried. */
class RealSyncTest {
    @TempDir
    Path directory;

    @Test
    void aFilesSyncGoesToItsChannel() {
        DiskFile file = new LocalDisk(directory).open("file");
        file.close();
        assertInstanceOf(
                ClosedChannelException.class,
                assertThrows(TidemarkException.class, file::sync).getCause());
    }

    @Test
    @EnabledOnOs({OS.LINUX, OS.MAC})
    void aDirectorysSyncOpensIt() {
        LocalDisk missing = new LocalDisk(directory.resolve("missing"));
        assertInstanceOf(
                NoSuchFileException.class,
                assertThrows(TidemarkException.class, missing::syncDirectory).getCause());
    }
}
