package dev.tidemark.internal.file.os;

import dev.tidemark.internal.file.Rights;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.AclEntry;
import java.nio.file.attribute.AclEntryFlag;
import java.nio.file.attribute.AclEntryPermission;
import java.nio.file.attribute.AclEntryType;
import java.nio.file.attribute.AclFileAttributeView;
import java.nio.file.attribute.UserPrincipal;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A file's owner and access list. Windows does not ask the directories above a file. */
public record WindowsRights(UserPrincipal owner, List<AclEntry> entries) implements Rights {
    /** Null on a file system that keeps none. */
    public static @Nullable WindowsRights of(Path file) throws IOException {
        List<AclEntry> entries = viewOf(file).getAcl();
        return entries.isEmpty() ? null : new WindowsRights(viewOf(file).getOwner(), entries);
    }

    @Override
    public void createFile(Path file) throws IOException {
        applyTo(Files.createFile(file));
    }

    /** Its files are born with the same list, or someone could open one first and read it later. */
    @Override
    public void createDirectory(Path directory) throws IOException {
        applyTo(Files.createDirectories(directory), AclEntryFlag.FILE_INHERIT);
    }

    /** The maker keeps its rights, or one who may only read a store could not write its backup. */
    private void applyTo(Path path, AclEntryFlag... flags) throws IOException {
        AclFileAttributeView view = viewOf(path);
        AclEntry maker = AclEntry.newBuilder()
                .setType(AclEntryType.ALLOW)
                .setPrincipal(view.getOwner())
                .setPermissions(AclEntryPermission.values())
                .build();
        List<AclEntry> granted = Stream.concat(entries.stream(), Stream.of(maker))
                .map(entry -> AclEntry.newBuilder(entry).setFlags(flags).build())
                .distinct()
                .toList();
        PosixRights.ifAllowed(() -> view.setAcl(granted));
        PosixRights.ifAllowed(() -> view.setOwner(owner));
    }

    private static AclFileAttributeView viewOf(Path path) {
        return Files.getFileAttributeView(path, AclFileAttributeView.class);
    }
}
