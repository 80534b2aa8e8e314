package dev.tidemark.internal.engine;

import dev.tidemark.CorruptStoreException;
import dev.tidemark.internal.file.Cleanup;
import dev.tidemark.internal.file.Disk;
import dev.tidemark.internal.store.HeldHeader;
import dev.tidemark.internal.store.Tuning;
import java.util.Optional;

/** Opens a store for reading, at a commit no older than any that had returned when the opening began. */
public final class ReadOnlyOpening {
    /** The second flush to end after the opening began also started after it, so its header needs no log. */
    private static final int FLUSHES_TO_OUTRUN = 2;

    private ReadOnlyOpening() {}

    /** A log is whole only while its header is the newest, so this tries again if a flush overtakes it. */
    public static Engine open(Disk disk, Tuning tuning) {
        for (int flushes = 0; ; flushes++) {
            boolean withLogs = flushes < FLUSHES_TO_OUTRUN;
            HeldHeader held = HeldHeader.of(disk);
            Optional<Engine> opened = Cleanup.onFailure(() -> tryOpen(held, withLogs, tuning), held::close);
            if (opened.isPresent()) {
                return opened.get();
            }
            held.close();
        }
    }

    private static Optional<Engine> tryOpen(HeldHeader held, boolean withLogs, Tuning tuning) {
        Engine engine;
        try {
            engine = Engine.open(
                    held.asDisk(withLogs), tuning, Engine.Access.READ_ONLY, false, held::giveUpIfSuperseded);
        } catch (CorruptStoreException damage) {
            if (withLogs && held.isSuperseded()) {
                return Optional.empty();
            }
            throw damage;
        }
        if (withLogs && Cleanup.onFailure(held::isSuperseded, engine::close)) {
            engine.close();
            return Optional.empty();
        }
        held.sync();
        return Optional.of(engine);
    }
}
