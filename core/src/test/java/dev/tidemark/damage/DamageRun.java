package dev.tidemark.damage;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import dev.tidemark.CorruptStoreException;
import dev.tidemark.ScratchDirectory;
import dev.tidemark.Store;
import dev.tidemark.TestStores;
import dev.tidemark.crash.Contents;
import dev.tidemark.internal.store.StoreDirectory;
import dev.tidemark.space.StoreFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** Damages copies of one random store on the real disk, where a bad mapping could kill the JVM, and salvages and reads each. */
public final class DamageRun {
    public enum Outcome {
        RIGHT_DATA,
        REPORTED,
        /** This and those that follow were reported too, and then salvaged. */
        SALVAGED_WHOLE,
        SALVAGED_IN_PART,
        SALVAGED_WITH_OLD_ROWS,
        NO_ROW_LEFT
    }

    private static final int FILES_PER_SPECIMEN = 50;
    private static final List<Harm> HARMS = List.of(Harm.values());
    private static final Pattern NAMES_FILE_AND_PLACE =
            Pattern.compile("tidemark\\.(data|log).*(page|byte|record) \\d+|missing its file tidemark\\.(data|log)");

    private DamageRun() {}

    /** Returns the outcome for each damaged file. */
    public static List<Outcome> run(long seed) {
        return run(seed, true);
    }

    static List<Outcome> run(long seed, boolean salvages) {
        SplittableRandom random = new SplittableRandom(seed);
        Specimen specimen = new Specimen(random);
        List<Outcome> outcomes = new ArrayList<>();
        while (outcomes.size() < FILES_PER_SPECIMEN) {
            Harm harm = HARMS.get(random.nextInt(HARMS.size()));
            String victim = StoreFiles.NAMES.get(Math.max(0, random.nextInt(4) - 1));
            byte[] damaged = harm.applyTo(specimen, victim, random);
            if (!Arrays.equals(damaged, specimen.file(victim))) {
                try (ScratchDirectory directory = ScratchDirectory.create()) {
                    outcomes.add(read(directory.path(), specimen, victim, damaged, salvages));
                } catch (IOException | RuntimeException | AssertionError failure) {
                    throw new AssertionError(
                            "Replay with -Dtest=DamageTest -Ddamage.seed=" + seed + " (" + harm + " in " + victim
                                    + "): " + failure,
                            failure);
                }
            }
        }
        return outcomes;
    }

    private static Outcome read(Path directory, Specimen specimen, String victim, byte[] damaged, boolean salvages)
            throws IOException {
        for (String name : StoreFiles.NAMES) {
            byte[] bytes = name.equals(victim) ? damaged : specimen.file(name);
            if (bytes != null) {
                Files.write(directory.resolve(name), bytes);
            }
        }
        Outcome salvaged = salvages ? salvage(directory, specimen.lastCommit()) : Outcome.REPORTED;
        Optional<Store> opened = unlessCorrupt(() -> TestStores.openTiny(directory, 0));
        if (opened.isEmpty()) {
            return salvaged;
        }
        try (Store store = opened.get()) {
            if (!readsRight(store, specimen.lastCommit())) {
                return salvaged;
            }
        }
        assertTrue(!salvages || salvaged == Outcome.SALVAGED_WHOLE, "Salvage gives all that opening does");
        return Outcome.RIGHT_DATA;
    }

    private static Outcome salvage(Path directory, Contents lastCommit) throws IOException {
        if (Files.exists(directory.resolve(StoreDirectory.DATA))) {
            return Salvaged.from(directory).checkAgainst(lastCommit);
        }
        assertThrows(IllegalArgumentException.class, () -> Salvaged.from(directory));
        return Outcome.NO_ROW_LEFT;
    }

    /** Reads before it verifies, since a read must defend itself. */
    private static boolean readsRight(Store store, Contents lastCommit) {
        Optional<Contents> found = unlessCorrupt(() -> Contents.of(store));
        found.ifPresent(contents -> assertEquals(lastCommit, contents));
        assertEquals(found.isPresent(), unlessCorrupt(store::verify).isPresent(), "verify agrees with a full read");
        if (found.isEmpty()) {
            Optional<Store> compacted = unlessCorrupt(() -> {
                store.compact();
                return store;
            });
            assertTrue(compacted.isEmpty(), "Compaction must not give damage a fresh checksum");
        }
        return found.isPresent();
    }

    private static <T> Optional<T> unlessCorrupt(Supplier<T> call) {
        try {
            return Optional.of(call.get());
        } catch (CorruptStoreException reported) {
            assertTrue(NAMES_FILE_AND_PLACE.matcher(reported.getMessage()).find(), reported.getMessage());
            assertTrue(reported.getMessage().contains("salvage"), reported.getMessage());
            return Optional.empty();
        }
    }
}
