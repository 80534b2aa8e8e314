package dev.tidemark.space;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertSame;

import com.sun.management.UnixOperatingSystemMXBean;
import java.lang.management.BufferPoolMXBean;
import java.lang.management.ManagementFactory;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;

/** What this whole JVM holds once its garbage is collected. */
record Footprint(long threads, long descriptors, long properties, long heapBytes, long directBytes, long mappedBytes) {
    /** Buffers are freed by another thread after a collection, so this repeats until they hold still. */
    static Footprint measure() {
        Footprint last = afterCollection();
        for (int still = 0; still < 2; ) {
            Footprint next = afterCollection();
            still = next.directBytes == last.directBytes && next.mappedBytes == last.mappedBytes ? still + 1 : 0;
            last = next;
        }
        return last;
    }

    private static Footprint afterCollection() {
        collect();
        long heapBytes =
                ManagementFactory.getMemoryMXBean().getHeapMemoryUsage().getUsed();
        return new Footprint(
                ManagementFactory.getThreadMXBean().getThreadCount(),
                ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean unix
                        ? unix.getOpenFileDescriptorCount()
                        : 0,
                System.getProperties().size(),
                heapBytes,
                poolBytes("direct"),
                poolBytes("mapped"));
    }

    /** The thread that frees buffers also queues this marker, so by then it has finished with the collection before. */
    private static void collect() {
        ReferenceQueue<Object> queue = new ReferenceQueue<>();
        Reference<Object> marker = new PhantomReference<>(new Object(), queue);
        System.gc();
        assertSame(marker, assertDoesNotThrow(() -> queue.remove()));
    }

    private static long poolBytes(String name) {
        return ManagementFactory.getPlatformMXBeans(BufferPoolMXBean.class).stream()
                .filter(pool -> pool.getName().equals(name))
                .mapToLong(BufferPoolMXBean::getMemoryUsed)
                .sum();
    }

    Footprint since(Footprint before) {
        return new Footprint(
                threads - before.threads,
                descriptors - before.descriptors,
                properties - before.properties,
                heapBytes - before.heapBytes,
                directBytes - before.directBytes,
                mappedBytes - before.mappedBytes);
    }
}
