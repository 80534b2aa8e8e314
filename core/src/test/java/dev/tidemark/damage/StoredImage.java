package dev.tidemark.damage;

import dev.tidemark.internal.catalog.Manifest;
import dev.tidemark.internal.delta.DeltaImage;
import dev.tidemark.internal.file.Disk;
import dev.tidemark.internal.file.DiskFile;
import dev.tidemark.internal.page.Header;
import dev.tidemark.internal.page.HeaderSlots;
import dev.tidemark.internal.page.PageCopies;
import dev.tidemark.internal.store.DataFileNames;

/** Finds the image of the deltas that a store's newest header names. */
public final class StoredImage {
    private StoredImage() {}

    public static DeltaImage on(Disk disk) {
        try (DiskFile file = disk.open(DataFileNames.current(disk.list()))) {
            Header header = new HeaderSlots(file).read();
            return Manifest.decode(header.manifest().read(new PageCopies(file), page -> {}), header.pageCount())
                    .image();
        }
    }
}
