package dev.tidemark;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.tidemark.sim.SeededBackground;
import dev.tidemark.sim.SimulatedDisk;

/** A store with the default options and sizes, on a simulated disk that can be filled to its last page. */
public final class FullDisk {
    private FullDisk() {}

    public static Store open(SimulatedDisk disk) {
        return TestStores.open(disk, Options.defaults(), TestStores.standard(new SeededBackground(1)));
    }

    /** Takes the disk's free space away, and then the store's. */
    public static void fill(SimulatedDisk disk, Store store) {
        Index filler = store.index("filler", Column.int64("n"));
        disk.setFreeBytes(0);
        for (int valueBytes : new int[] {40_000, 900, 900}) {
            assertThatThrownBy(() -> {
                        for (int i = 0; i < 100_000; i++) {
                            filler.put(Key.of(filler.count(Range.all())), new byte[valueBytes]);
                        }
                    })
                    .isInstanceOf(StoreFullException.class);
        }
    }
}
