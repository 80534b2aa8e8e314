package dev.tidemark.internal.file.lock;

import dev.tidemark.StoreLockedException;
import dev.tidemark.TidemarkException;
import dev.tidemark.internal.file.DiskFile;
import dev.tidemark.internal.file.MappingFault;
import dev.tidemark.internal.file.Uninterruptible;
import dev.tidemark.internal.file.os.Handle;
import dev.tidemark.internal.file.os.Mappings;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.concurrent.ThreadLocalRandom;
import org.jspecify.annotations.Nullable;

/**
 * The owner's record in a data file, which guards the store when the OS's lock has been lost. It follows the first
 * header's sector, and is never synced, as no owner outlives a power cut.
 *
 * <pre>
 * 512 | token 8, or 0 for no owner | process id 8 | start time 8 | boot 4 | namespace 4 | file 4 |
 * </pre>
 *
 * <ol>
 *   <li>An opener is refused while the recorded process runs, unless the record came with a copy of another file.
 *   <li>Otherwise it writes its own record. If it cannot see the former owner, it waits for a write in flight to land.
 *   <li>An owner looks at the token before and after each write, and stops once the token is another's.
 * </ol>
 */
public final class OwnerRecord {
    private static final int POSITION = 512;
    private static final int BYTES = 36;

    /** Copies of other releases in this JVM look for this name too. */
    private static final String REGISTRY = "dev.tidemark.claim.";

    /** For a write that an owner in another container had already checked. */
    private static final long GRACE_NANOS = 200_000_000;

    private final Handle file;
    private final ByteBuffer mapping;
    private final Mappings mappings;
    private final long token = ThreadLocalRandom.current().nextLong() | 1;
    private boolean isReleased;

    /** The file must have its headers. */
    public OwnerRecord(Handle file, Object fileKey, ByteBuffer mapping, Mappings mappings, String store)
            throws IOException {
        this.mappings = mappings;
        this.file = file;
        this.mapping = mapping;
        int fileHash = fileKey.toString().hashCode();
        ByteBuffer record = read();
        ProcessIdentity earlier = formerOwner(record, fileKey, store);
        ProcessIdentity self = ProcessIdentity.CURRENT;
        record.clear().putLong(token).putLong(self.pid()).putLong(self.started());
        file.write(
                POSITION,
                record.putInt(self.boot())
                        .putInt(self.namespace())
                        .putInt(fileHash)
                        .flip());
        System.setProperty(REGISTRY + token, store);
        if (earlier != null && earlier.isOutOfSight()) {
            Uninterruptible.sleep(GRACE_NANOS);
        }
    }

    public static int mappedBytes() {
        return POSITION + BYTES;
    }

    /** For a file that may be damaged, and must not change. */
    public static void requireNoOwner(DiskFile file, Object fileKey, String store) {
        ByteBuffer record = ByteBuffer.allocate(BYTES);
        try {
            file.read(POSITION, record.array());
        } catch (TidemarkException badBlock) {
            return;
        }
        formerOwner(record, fileKey, store);
    }

    /** The process that the record names as this file's owner, if any. Throws if it still is. */
    private static @Nullable ProcessIdentity formerOwner(ByteBuffer record, Object fileKey, String store) {
        long token = record.getLong();
        ProcessIdentity owner =
                new ProcessIdentity(record.getLong(), record.getLong(), record.getInt(), record.getInt());
        if (token == 0 || record.getInt() != fileKey.toString().hashCode()) {
            return null;
        }
        if (System.getProperty(REGISTRY + token) != null) {
            throw new StoreLockedException("The store at " + store + " is already open in this process");
        }
        // A copy that is put back can get the number of the file that it was made from, long after that was closed.
        if (!owner.equals(ProcessIdentity.CURRENT) && owner.isRunning() && owner.mayHaveOpen(fileKey)) {
            throw new StoreLockedException(
                    "The store at " + store + " is already open in another process, number " + owner.pid());
        }
        return owner;
    }

    private ByteBuffer read() throws IOException {
        ByteBuffer record = ByteBuffer.allocate(BYTES);
        file.read(POSITION, record);
        return record.clear();
    }

    /** Costs a read of memory. One that the owner has released was not lost. */
    synchronized boolean isHeld() {
        try {
            if (isReleased || mapping.getLong(POSITION) == token) {
                return true;
            }
            MappingFault.absorbPending();
        } catch (InternalError truncated) {
            // Then the token is gone too.
        }
        return false;
    }

    public synchronized void release() throws IOException {
        isReleased = true;
        mappings.unmapAll();
        System.clearProperty(REGISTRY + token);
        if (read().getLong() == token) {
            file.write(POSITION, ByteBuffer.allocate(BYTES));
        }
    }
}
