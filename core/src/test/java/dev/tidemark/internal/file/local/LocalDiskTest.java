package dev.tidemark.internal.file.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.StoreFullException;
import dev.tidemark.internal.file.os.IoErrors;
import java.io.IOException;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class LocalDiskTest {
    @TempDir
    Path directory;

    @ParameterizedTest
    @ValueSource(strings = {"No space left on device", "Disk quota exceeded", "Quota exceeded", "Disc quota exceeded"})
    void everyLibrarysWordsForAFullDiskAreKnown(String message) {
        assertThat(IoErrors.failedToGrow("write", directory, new IOException(message)))
                .isInstanceOf(StoreFullException.class);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "nfs",
                "nfs4",
                "cifs",
                "smb3",
                "smbfs",
                "fuse.sshfs",
                "fuse.juicefs",
                "gpfs",
                "9p",
                "virtiofs",
                "beegfs",
                "vboxsf"
            })
    void aNetworkFileSystemIsRefusedByName(String type) {
        assertThatThrownBy(() -> LocalDisk.requireLocal(directory, type))
                .isInstanceOf(IllegalArgumentException.class)
                .hasMessageContaining("is on " + type);
    }
}
