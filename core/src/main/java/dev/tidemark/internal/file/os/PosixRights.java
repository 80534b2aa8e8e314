package dev.tidemark.internal.file.os;

import static java.nio.file.attribute.PosixFilePermission.GROUP_EXECUTE;
import static java.nio.file.attribute.PosixFilePermission.GROUP_READ;
import static java.nio.file.attribute.PosixFilePermission.GROUP_WRITE;
import static java.nio.file.attribute.PosixFilePermission.OTHERS_EXECUTE;
import static java.nio.file.attribute.PosixFilePermission.OTHERS_READ;
import static java.nio.file.attribute.PosixFilePermission.OTHERS_WRITE;
import static java.nio.file.attribute.PosixFilePermission.OWNER_EXECUTE;
import static java.nio.file.attribute.PosixFilePermission.OWNER_READ;
import static java.nio.file.attribute.PosixFilePermission.OWNER_WRITE;

import dev.tidemark.internal.file.Rights;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.GroupPrincipal;
import java.nio.file.attribute.PosixFileAttributeView;
import java.nio.file.attribute.PosixFileAttributes;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.nio.file.attribute.UserPrincipal;
import java.util.EnumSet;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** A file's owner, group and mode. */
public record PosixRights(UserPrincipal owner, GroupPrincipal group, Set<PosixFilePermission> mode) implements Rights {
    private static final Set<PosixFilePermission> GROUP = Set.of(GROUP_READ, GROUP_WRITE, GROUP_EXECUTE);
    private static final Set<PosixFilePermission> OTHERS = Set.of(OTHERS_READ, OTHERS_WRITE, OTHERS_EXECUTE);

    public static PosixRights of(Path file) throws IOException {
        PosixFileAttributes found = Files.readAttributes(file, PosixFileAttributes.class);
        return new PosixRights(found.owner(), found.group(), found.permissions());
    }

    /** Less what the directories above the file withhold, since a copy elsewhere has not their protection. Its owner may always write it. */
    public static PosixRights ofReaching(Path file) throws IOException {
        PosixRights rights = of(file);
        for (Path above = file.toRealPath().getParent(); above != null; above = above.getParent()) {
            PosixRights gate = of(above);
            if (!gate.mode.contains(OTHERS_EXECUTE)) {
                boolean admitsGroup = gate.group.equals(rights.group) && gate.mode.contains(GROUP_EXECUTE);
                rights = admitsGroup
                        ? rights.without(OTHERS)
                        : rights.without(OTHERS).without(GROUP);
            }
        }
        Set<PosixFilePermission> usable = EnumSet.of(OWNER_READ, OWNER_WRITE);
        usable.addAll(rights.mode);
        return new PosixRights(rights.owner, rights.group, usable);
    }

    private PosixRights without(Set<PosixFilePermission> withheld) {
        return new PosixRights(
                owner,
                group,
                mode.stream().filter(each -> !withheld.contains(each)).collect(Collectors.toSet()));
    }

    /** The file is private until it has its rights, or someone could open it first and read it later. */
    @Override
    public void createFile(Path file) throws IOException {
        applyTo(Files.createFile(file, PosixFilePermissions.asFileAttribute(Set.of(OWNER_READ, OWNER_WRITE))));
    }

    /** Those who may read the files may enter it. */
    @Override
    public void createDirectory(Path directory) throws IOException {
        Set<PosixFilePermission> entering = EnumSet.of(OWNER_READ, OWNER_WRITE, OWNER_EXECUTE);
        entering.addAll(mode);
        Map.of(GROUP_READ, GROUP_EXECUTE, OTHERS_READ, OTHERS_EXECUTE).forEach((read, enter) -> {
            if (mode.contains(read)) {
                entering.add(enter);
            }
        });
        new PosixRights(owner, group, entering).applyTo(Files.createDirectories(directory));
    }

    private void applyTo(Path path) throws IOException {
        PosixFileAttributeView view = Files.getFileAttributeView(path, PosixFileAttributeView.class);
        // What the store's group may do is not for another group.
        Set<PosixFilePermission> granted = ifAllowed(() -> view.setGroup(group)) ? mode : without(GROUP).mode;
        ifAllowed(() -> view.setPermissions(granted));
        ifAllowed(() -> view.setOwner(owner));
    }

    /** Only root may give a file away, and some file systems keep no rights. */
    static boolean ifAllowed(IoErrors.Action change) throws IOException {
        try {
            change.run();
            return true;
        } catch (FileSystemException refused) {
            return false;
        }
    }
}
