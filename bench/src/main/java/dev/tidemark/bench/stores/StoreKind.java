package dev.tidemark.bench.stores;

import dev.tidemark.Store;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;

/** The stores under test. The {@code store} parameter of a benchmark is one of these names in lower case. */
public enum StoreKind {
    TIDEMARK(TidemarkAdapter::new),
    LMDB(LmdbAdapter::fastest),
    /** LMDB's fastest unsynced mode can be corrupted by a power cut. This is the fastest that cannot. */
    LMDB_SAFE(LmdbAdapter::safe),
    MVSTORE(MvStoreAdapter::new),
    MAPDB(MapDbAdapter::new),
    ROCKSDB(RocksDbAdapter::new),
    SQLITE(SqliteAdapter::new),
    CHRONICLE(ChronicleAdapter::new),
    FLOOR(FloorAdapter::new),
    /** Another build of Tidemark, whose classes stand first on the class path of its forks. */
    BASELINE(TidemarkAdapter::new);

    @SuppressWarnings("ImmutableEnumChecker") // A constructor reference holds no state.
    private final Opener opener;

    StoreKind(Opener opener) {
        this.opener = opener;
    }

    public static StoreKind named(String name) {
        List<String> names = Arrays.stream(values()).map(StoreKind::label).toList();
        if (!names.contains(name)) {
            throw new IllegalArgumentException(
                    "there is no store '" + name + "'; choose from " + String.join(", ", names));
        }
        return values()[names.indexOf(name)];
    }

    public String label() {
        return name().toLowerCase(Locale.ROOT);
    }

    public boolean isTidemark() {
        return this == TIDEMARK || this == BASELINE;
    }

    /** Refuses to measure the build that came with the benchmarks under the baseline's name. */
    public void requireItsClasses() {
        if (this == BASELINE && sourceOf(Store.class).equals(sourceOf(StoreKind.class))) {
            throw new IllegalStateException("The baseline needs another build of Tidemark first on the class path");
        }
    }

    private static String sourceOf(Class<?> type) {
        return type.getProtectionDomain().getCodeSource().getLocation().toString();
    }

    /** Whether the store can change single rows. The floor cannot. */
    public boolean isMutable() {
        return this != FLOOR;
    }

    /** Whether the store can seek. Chronicle Map must scan every row instead. */
    public boolean isOrdered() {
        return this != CHRONICLE;
    }

    /** Opens the store in an existing folder, and creates it there if the folder is empty. */
    public Adapter open(Site site) throws Exception {
        requireItsClasses();
        return opener.open(site);
    }

    private interface Opener {
        Adapter open(Site site) throws Exception;
    }
}
