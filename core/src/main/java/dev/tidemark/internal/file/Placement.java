package dev.tidemark.internal.file;

import dev.tidemark.OutcomeUnknownException;
import dev.tidemark.TidemarkException;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Checks that a store's paths still lead to the directory and the files that it opened, and that nobody has taken them
 * over. Once the directory or the data file is lost, nothing more is written, and nothing is done by path.
 */
final class Placement {

    private final Path directory;
    private final Map<Path, Object> keys = new LinkedHashMap<>();
    private volatile @Nullable Claim claim;
    private @Nullable Object claimedKey;
    private volatile Runnable dataCheck = () -> {};
    private volatile @Nullable String loss;
    private Consumer<Throwable> lossListener = lost -> {};

    Placement(Path directory) {
        this.directory = directory;
    }

    /** What tells the file at a path from any other that exists, or null if there is none. */
    static @Nullable Object keyAt(Path path) throws IOException {
        try {
            return existingKeyAt(path);
        } catch (NoSuchFileException missing) {
            return null;
        }
    }

    static Object existingKeyAt(Path path) throws IOException {
        BasicFileAttributes found = Files.readAttributes(path, BasicFileAttributes.class);
        // Not toRealPath, which needs the right to list every directory above.
        return LocalDisk.IS_WINDOWS ? path.toFile().getCanonicalFile() : found.fileKey();
    }

    synchronized void onLoss(Consumer<Throwable> listener) {
        lossListener = listener;
    }

    synchronized void expect(Path path, Object key) {
        keys.put(path, key);
    }

    synchronized void forget(Object key) {
        keys.values().remove(key);
    }

    /** Where a file is now, or null if the store has replaced or deleted it. */
    synchronized @Nullable Path pathOf(Object key) {
        return keys.entrySet().stream()
                .filter(entry -> entry.getValue().equals(key))
                .map(Map.Entry::getKey)
                .findAny()
                .orElse(null);
    }

    synchronized void rename(Path from, Path to) throws IOException {
        requireInPlace();
        move(from, to);
        keys.remove(to);
        Object key = keys.remove(from);
        if (key != null) {
            keys.put(to, key);
        }
    }

    /** On Windows a virus scanner or an indexer may hold a new file for a moment. */
    private static void move(Path from, Path to) throws IOException {
        for (int triesLeft = LocalDisk.IS_WINDOWS ? 100 : 0; ; triesLeft--) {
            try {
                Files.move(from, to, StandardCopyOption.ATOMIC_MOVE);
                return;
            } catch (FileSystemException refused) {
                if (triesLeft == 0 || refused instanceof NoSuchFileException) {
                    throw refused;
                }
                Uninterruptible.sleep(50_000_000);
            }
        }
    }

    synchronized void delete(Path path) throws IOException {
        requireInPlace();
        Files.deleteIfExists(path);
        keys.remove(path);
    }

    /** From now on writes rest on this data file, and on its claim if it needs one. */
    synchronized void restOn(@Nullable Claim newClaim, Object key, Runnable checkContents) {
        claimedKey = key;
        dataCheck = checkContents;
        claim = newClaim;
    }

    /** For commits that write only the log, which is worth nothing beside another data file. */
    void requireDataUnchanged() {
        dataCheck.run();
    }

    /** Cheap enough for every write. */
    void requireClaim() {
        String known = loss;
        if (known != null) {
            throw lose(known);
        }
        Claim current = claim;
        if (current != null && !current.isHeld()) {
            throw lose("another process has taken the store over, or its data file was overwritten or truncated");
        }
    }

    /** Checks the directory and the data file. */
    synchronized void requireInPlace() {
        keys.forEach((path, key) -> {
            if (isVital(key)) {
                requireAt(path, key);
            }
        });
        requireClaim();
    }

    /** Checks that file too. */
    synchronized void requireInPlace(Object key) {
        requireInPlace();
        Path path = pathOf(key);
        if (path != null) {
            requireAt(path, key);
        }
    }

    synchronized void requireAllInPlace() {
        keys.forEach(this::requireAt);
        requireClaim();
    }

    private void requireAt(Path path, Object key) {
        try {
            Object found = keyAt(path);
            if (!key.equals(found)) {
                throw lose(key, path + " was " + (found == null ? "removed or moved away" : "replaced"));
            }
        } catch (IOException failure) {
            throw IoErrors.failed("examine", path, failure);
        }
    }

    private boolean isVital(Object key) {
        return key.equals(claimedKey) || key.equals(keys.get(directory));
    }

    synchronized TidemarkException lose(Object key, String cause) {
        return isVital(key) ? lose(cause) : new LostFileException(cause);
    }

    private synchronized OutcomeUnknownException lose(String cause) {
        if (loss == null) {
            loss = cause;
        }
        OutcomeUnknownException lost = new OutcomeUnknownException("The store at " + directory
                + " takes no more writes, and its latest may be lost. While it was open, " + loss);
        lossListener.accept(lost);
        return lost;
    }
}
