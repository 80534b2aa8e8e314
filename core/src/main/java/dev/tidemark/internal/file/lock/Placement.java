package dev.tidemark.internal.file.lock;

import dev.tidemark.OutcomeUnknownException;
import dev.tidemark.TidemarkException;
import dev.tidemark.internal.file.LostFileException;
import dev.tidemark.internal.file.Uninterruptible;
import dev.tidemark.internal.file.os.IoErrors;
import dev.tidemark.internal.file.os.Platform;
import java.io.IOException;
import java.nio.file.FileSystemException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Checks that a store's paths still lead to the directory and the files that it opened, and that nobody has taken them
 * over. Once the directory or the data file is lost, nothing more is written, and nothing is done by path.
 */
public final class Placement {
    private final Path directory;
    private final Map<Path, Object> keys = new LinkedHashMap<>();
    private volatile @Nullable OwnerRecord owner;
    private @Nullable Object dataKey;
    private volatile Runnable dataCheck = () -> {};
    private volatile @Nullable String loss;
    private Consumer<Throwable> lossListener = lost -> {};

    public Placement(Path directory) {
        this.directory = directory;
    }

    public synchronized void onLoss(Consumer<Throwable> listener) {
        lossListener = listener;
    }

    public synchronized void expect(Path path, Object key) {
        keys.put(path, key);
    }

    public synchronized void forget(Object key) {
        keys.values().remove(key);
    }

    /** Where a file is now, or null if the store has replaced or deleted it. */
    public synchronized @Nullable Path pathOf(Object key) {
        return keys.entrySet().stream()
                .filter(entry -> entry.getValue().equals(key))
                .map(Map.Entry::getKey)
                .findAny()
                .orElse(null);
    }

    public synchronized void rename(Path from, Path to) throws IOException {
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
        for (int triesLeft = Platform.IS_WINDOWS ? 100 : 0; ; triesLeft--) {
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

    public synchronized void delete(Path path) throws IOException {
        requireInPlace();
        Files.deleteIfExists(path);
        keys.remove(path);
    }

    /** From now on writes rest on this data file, and on its owner's record if it needs one. */
    public synchronized void restOn(@Nullable OwnerRecord newOwner, Object key, Runnable checkContents) {
        dataKey = key;
        dataCheck = checkContents;
        owner = newOwner;
    }

    /** For commits that write only the log, which is worth nothing beside another data file. */
    public void requireDataUnchanged() {
        dataCheck.run();
    }

    /** Cheap enough for every write. */
    public void requireOwner() {
        String known = loss;
        if (known != null) {
            throw lose(known);
        }
        OwnerRecord current = owner;
        if (current != null && !current.isHeld()) {
            throw lose("another process has taken the store over, or its data file was overwritten or truncated");
        }
    }

    /** Checks the directory and the data file. */
    public synchronized void requireInPlace() {
        keys.forEach((path, key) -> {
            if (isVital(key)) {
                requireAt(path, key);
            }
        });
        requireOwner();
    }

    /** Checks that file too. */
    public synchronized void requireInPlace(Object key) {
        requireInPlace();
        Path path = pathOf(key);
        if (path != null) {
            requireAt(path, key);
        }
    }

    public synchronized void requireAllInPlace() {
        keys.forEach(this::requireAt);
        requireOwner();
    }

    private void requireAt(Path path, Object key) {
        Object found = IoErrors.call("examine", path, () -> Optional.ofNullable(Platform.keyAt(path)))
                .orElse(null);
        if (!key.equals(found)) {
            throw lose(key, path + " was " + (found == null ? "removed or moved away" : "replaced"));
        }
    }

    private boolean isVital(Object key) {
        return key.equals(dataKey) || key.equals(keys.get(directory));
    }

    public synchronized TidemarkException lose(Object key, String cause) {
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
