package dev.tidemark.internal.page;

import com.sun.management.HotSpotDiagnosticMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * The off-heap memory that a process's stores share, in slabs of a few pages. Taking one never fails: each store keeps
 * within its {@link Share#allowancePages} by spilling, and overdraws by what one change needs at most.
 */
public final class MemoryPool {
    public static final int SLAB_SHIFT = 5;
    static final int SLAB_PAGES = 1 << SLAB_SHIFT;

    private static final int SLAB_BYTES = SLAB_PAGES * PageFormat.SIZE;
    private static final long RETRY_NANOS = 60_000_000_000L;

    private final IntFunction<ByteBuffer> allocator;
    private final long budgetSlabs;

    /** Only the collector frees direct memory. Until it does, a slab that was given back is used again. */
    private final Deque<WeakReference<ByteBuffer>> returned = new ArrayDeque<>();

    private volatile long takenSlabs;

    /** Below the budget for a while after the JVM has refused a slab, which takes it half a second. */
    private volatile long availableSlabs;

    private long refusedNanos;

    public MemoryPool(long budgetBytes, IntFunction<ByteBuffer> allocator) {
        this.allocator = allocator;
        budgetSlabs = budgetBytes / SLAB_BYTES;
        availableSlabs = budgetSlabs;
    }

    /** A quarter of what the JVM allows, which leaves the rest to the service. */
    public static MemoryPool ofProcess() {
        return ProcessWide.POOL;
    }

    private static final class ProcessWide {
        static final MemoryPool POOL = new MemoryPool(directMemoryLimit() / 4, ByteBuffer::allocateDirect);

        /** The limit is the heap's unless a flag sets it. */
        private static long directMemoryLimit() {
            HotSpotDiagnosticMXBean vm = ManagementFactory.getPlatformMXBean(HotSpotDiagnosticMXBean.class);
            long flag = vm == null
                    ? 0
                    : Long.parseLong(vm.getVMOption("MaxDirectMemorySize").getValue());
            return flag > 0 ? flag : Runtime.getRuntime().maxMemory();
        }
    }

    public long takenBytes() {
        return takenSlabs * SLAB_BYTES;
    }

    public Share newShare(long capBytes) {
        return new Share(capBytes / SLAB_BYTES);
    }

    private synchronized @Nullable ByteBuffer reuse() {
        if (availableSlabs < budgetSlabs && System.nanoTime() - refusedNanos > RETRY_NANOS) {
            availableSlabs = budgetSlabs;
        }
        ByteBuffer slab = null;
        while (slab == null && !returned.isEmpty()) {
            slab = returned.pop().get();
        }
        return slab;
    }

    /** When the service has used up the JVM's direct memory, the little that a change cannot do without is heap. */
    private ByteBuffer allocate() {
        if (availableSlabs == budgetSlabs || takenSlabs < availableSlabs) {
            try {
                return allocator.apply(SLAB_BYTES);
            } catch (OutOfMemoryError refused) {
                noteRefusal();
            }
        }
        return ByteBuffer.allocate(SLAB_BYTES);
    }

    private synchronized void noteRefusal() {
        refusedNanos = System.nanoTime();
        availableSlabs = Math.min(takenSlabs, budgetSlabs - 1);
    }

    /** What one data file has taken. Any thread may take and give. */
    public final class Share implements AutoCloseable {
        private final long capSlabs;
        private volatile int heldSlabs;

        private Share(long capSlabs) {
            this.capSlabs = capSlabs;
        }

        /** Its bytes are undefined. */
        public ByteBuffer take() {
            ByteBuffer reused = reuse();
            ByteBuffer slab = reused != null ? reused : allocate();
            count(1);
            return slab;
        }

        public void give(ByteBuffer slab) {
            synchronized (MemoryPool.this) {
                returned.push(new WeakReference<>(slab));
                count(-1);
            }
        }

        @SuppressWarnings("NonAtomicVolatileUpdate") // Every update holds the pool's lock.
        private void count(int slabs) {
            synchronized (MemoryPool.this) {
                heldSlabs += slabs;
                takenSlabs += slabs;
            }
        }

        int heldPages() {
            return heldSlabs * SLAB_PAGES;
        }

        /** The most that it should hold now: what the others have left, up to its cap. */
        public int allowancePages() {
            long slabs = Math.min(capSlabs, availableSlabs - takenSlabs + heldSlabs);
            return (int) Math.min(Math.max(0, slabs) * SLAB_PAGES, 1 << 30);
        }

        /** Leaves what was not given back to the collector. */
        @Override
        public void close() {
            count(-heldSlabs);
        }
    }
}
