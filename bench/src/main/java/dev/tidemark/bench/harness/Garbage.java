package dev.tidemark.bench.harness;

import static java.util.concurrent.TimeUnit.MINUTES;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.lang.ref.PhantomReference;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;

/** Has the collector do now what it would otherwise do in the middle of a measurement. */
final class Garbage {
    private Garbage() {}

    /**
     * Returns once the mapped buffers that nothing refers to are unmapped. One thread does that, for one collection
     * after another, so it has finished the first when it hands over a reference from the second.
     */
    static void unmap() throws IOException {
        collect();
        collect();
    }

    private static void collect() throws IOException {
        ReferenceQueue<Object> collected = new ReferenceQueue<>();
        Reference<Object> marker = new PhantomReference<>(new Object(), collected);
        System.gc();
        try {
            if (collected.remove(MINUTES.toMillis(1)) != marker) {
                throw new IOException("System.gc() collects nothing. Run without -XX:+DisableExplicitGC.");
            }
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new InterruptedIOException();
        }
    }
}
