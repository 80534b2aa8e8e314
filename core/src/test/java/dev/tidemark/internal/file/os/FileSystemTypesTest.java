package dev.tidemark.internal.file.os;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A directory is judged by the file system that really holds it. */
class FileSystemTypesTest {
    private static final List<String> MOUNTS = List.of(
            "systemd-1 /net autofs rw,direct 0 0",
            "systemd-1 /data autofs rw,direct 0 0",
            "/dev/vda / ext4 rw 0 0",
            "filer:/export /net nfs4 rw 0 0",
            "/dev/vdb /data xfs rw 0 0",
            "tmpfs /net/scratch tmpfs rw 0 0",
            "mountpoint-s3 /my\\040bucket fuse rw 0 0",
            "sshfs\\043me@host:/ /remote fuse rw 0 0",
            "mfs#master:9421 /moose fuse rw 0 0");

    @ParameterizedTest
    @CsvSource({
        "/net, nfs4, true",
        "/net/store, nfs4, true",
        "/network, ext4, false",
        "/net/scratch/store, tmpfs, false",
        "/data/store, xfs, false",
        "/my bucket/store, fuse.mountpoint-s3, true",
        "/remote, fuse.sshfs, true",
        "/moose, fuse.mfs, true"
    })
    void theLastOfTheDeepestMountsCounts(String path, String type, boolean isShared) {
        assertThat(FileSystemTypes.typeIn(MOUNTS, path)).isEqualTo(type);
        assertThat(FileSystemTypes.isShared(type)).isEqualTo(isShared);
    }

    @ParameterizedTest
    @CsvSource({
        "ext4, true",
        "xfs, true",
        "tmpfs, true",
        "btrfs, false",
        "zfs, false",
        "overlay, false",
        "fuse.ext4, false"
    })
    void theLogIsMappedOnlyWhereLinuxOverwritesInPlace(String type, boolean isInPlace) {
        assertThat(FileSystemTypes.takesMappedWrites(type)).isEqualTo(isInPlace && Platform.IS_LINUX);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "btrfs",
                "zfs",
                "f2fs",
                "overlay",
                "apfs",
                "hfs",
                "NTFS",
                "ramfs",
                "fuseblk",
                "fuse.fuse-overlayfs"
            })
    void aLocalFileSystemIsAccepted(String type) {
        assertThat(FileSystemTypes.isShared(type)).isFalse();
    }
}
