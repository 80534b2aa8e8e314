package dev.tidemark.internal.file.os;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds the type of a directory's file system, and knows those whose locks or mappings cannot be trusted. */
public final class FileSystemTypes {
    private static final Path MOUNT_TABLE = Path.of("/proc/self/mounts");

    private static final String NETWORK =
            "nfs\\d?|cifs|smb.*|afpfs|afs|coda|ncpfs|webdav|davfs|sshfs|curlftpfs|gvfsd-fuse";
    private static final String CLUSTER =
            "ceph|ceph-fuse|lustre|glusterfs|gpfs|beegfs|fhgfs|panfs|pvfs2|orangefs|wekafs"
                    + "|gfs2?|ocfs2|mfs|moosefs|lizardfs|quobyte|daos|seaweedfs|cubefs|alluxio-fuse";
    private static final String OBJECT_STORE =
            "juicefs|s3fs|s3ql|gcsfuse|rclone|goofys|geesefs|mountpoint-s3|blobfuse2?|ossfs2?";
    private static final String HOST_FOLDER = "9p|v9fs|virtiofs|drvfs|vboxsf|vmhgfs|vmhgfs-fuse|prl_fs|grpcfuse|osxfs";
    private static final Pattern SHARED =
            Pattern.compile("(fuse\\.)?(" + String.join("|", NETWORK, CLUSTER, OBJECT_STORE, HOST_FOLDER) + ")");

    private static final Pattern IN_PLACE = Pattern.compile("ext[34]|xfs|tmpfs");

    private FileSystemTypes() {}

    /** Whether another kernel can have the same files open. A type that is not known counts as local. */
    public static boolean isShared(String type) {
        return SHARED.matcher(type).matches();
    }

    /**
     * Whether a store to a mapping is as good as a write. Linux's fsync covers mapped pages, and these file systems
     * overwrite in place, so a page that has been written needs no new space.
     */
    public static boolean takesMappedWrites(String type) {
        return Platform.IS_LINUX && IN_PLACE.matcher(type).matches();
    }

    /** On Linux the JDK names the first mount at a place, which under an automounter is {@code autofs}. */
    public static String of(Path directory) throws IOException {
        // Looking inside a directory makes an automounter mount it.
        Files.exists(directory.resolve("."));
        String listed = Files.isReadable(MOUNT_TABLE)
                ? typeIn(mounts(), directory.toRealPath().toString())
                : null;
        return listed != null ? listed : Files.getFileStore(directory).type();
    }

    /** Not through a channel, which fails once the service has taken all the direct memory. */
    private static List<String> mounts() throws IOException {
        try (InputStream table = new FileInputStream(MOUNT_TABLE.toFile())) {
            return new String(table.readAllBytes(), UTF_8).lines().toList();
        }
    }

    /** Of the deepest mount above a real path, and the last of those at one place. Each line starts "source place type". */
    static @Nullable String typeIn(List<String> mounts, String path) {
        String type = null;
        int deepest = 0;
        for (String mount : mounts) {
            String[] fields = mount.split(" ", -1);
            String place = fields[1].equals("/") ? "/" : unescape(fields[1]) + "/";
            if ((path + "/").startsWith(place) && place.length() >= deepest) {
                deepest = place.length();
                // Some FUSE file systems give their name only as the source.
                type = fields[2].equals("fuse") ? "fuse." + unescape(fields[0]).replaceFirst("[#:].*", "") : fields[2];
            }
        }
        return type;
    }

    private static String unescape(String field) {
        return field.replace("\\040", " ")
                .replace("\\043", "#")
                .replace("\\011", "\t")
                .replace("\\012", "\n")
                .replace("\\134", "\\");
    }
}
