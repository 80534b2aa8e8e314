package dev.tidemark.internal.salvage;

import dev.tidemark.TidemarkException;
import dev.tidemark.internal.file.Disk;
import dev.tidemark.internal.file.DiskFile;
import dev.tidemark.internal.page.PageFormat;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** A file of the original, which cannot be changed. A missing one is empty, and a block that the disk cannot read is zeros. */
record DamagedFile(String name, @Nullable DiskFile file) implements DiskFile {
    static DamagedFile open(Disk disk, String name) {
        return new DamagedFile(name, disk.list().contains(name) ? disk.openForReading(name) : null);
    }

    @Override
    public long length() {
        return file == null ? 0 : file.length();
    }

    @Override
    public boolean read(long position, byte[] target) {
        try {
            return file != null && file.read(position, target);
        } catch (TidemarkException badBlock) {
            Arrays.fill(target, (byte) 0);
            if (position % PageFormat.SIZE + target.length > PageFormat.SIZE) {
                readEachBlock(position, target);
            }
            return true;
        }
    }

    private void readEachBlock(long position, byte[] target) {
        for (ByteBuffer rest = ByteBuffer.wrap(target); rest.hasRemaining(); ) {
            long at = position + rest.position();
            byte[] block = new byte[(int) Math.min(rest.remaining(), PageFormat.SIZE - at % PageFormat.SIZE)];
            read(at, block);
            rest.put(block);
        }
    }

    @Override
    public void sync() {}

    @Override
    public void close() {
        if (file != null) {
            file.close();
        }
    }
}
