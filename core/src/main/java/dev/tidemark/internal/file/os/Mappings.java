package dev.tidemark.internal.file.os;

import dev.tidemark.internal.telemetry.Telemetry;
import java.io.IOException;
import java.lang.ref.Reference;
import java.lang.ref.ReferenceQueue;
import java.lang.ref.WeakReference;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.channels.FileChannel.MapMode;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The mappings of one file. One that is no longer referred to goes with its buffer, and {@link #unmapAll} ends the rest.
 * Java 22 has an API for that, and earlier releases only {@code Unsafe.invokeCleaner}, so both are called by reflection.
 */
public final class Mappings {
    private static final Mapper MAPPER =
            Runtime.version().feature() >= 22 ? Mappings::mapInArena : Mappings::mapWithCleaner;

    private interface Mapper {
        Mapped map(FileChannel channel, MapMode mode, long position, int length)
                throws ReflectiveOperationException, IOException;
    }

    /** Is given the buffer unless that has been collected. */
    private interface Unmapper {
        void unmap(@Nullable ByteBuffer buffer) throws ReflectiveOperationException;
    }

    private record Mapped(ByteBuffer buffer, Unmapper unmapper) {}

    /** The collector unmaps a little after it clears a reference, and until then Windows would not cut or delete the file. */
    private final List<ByteBuffer> keptOnWindows = new ArrayList<>();

    private final ReferenceQueue<ByteBuffer> collected = new ReferenceQueue<>();
    private final Map<Reference<? extends ByteBuffer>, Unmapper> live = new HashMap<>();

    public synchronized ByteBuffer map(FileChannel channel, MapMode mode, long position, int length)
            throws IOException {
        for (Reference<? extends ByteBuffer> gone = collected.poll(); gone != null; gone = collected.poll()) {
            unmap(gone);
        }
        try {
            Mapped mapped = MAPPER.map(channel, mode, position, length);
            live.put(new WeakReference<>(mapped.buffer, collected), mapped.unmapper);
            if (Platform.IS_WINDOWS) {
                keptOnWindows.add(mapped.buffer);
            }
            return mapped.buffer;
        } catch (ReflectiveOperationException failure) {
            throw failure.getCause() instanceof IOException io ? io : new IOException(failure);
        }
    }

    public synchronized boolean isEmpty() {
        return live.isEmpty();
    }

    /** Before Java 22, a use of any of them from now on would kill the JVM. */
    public synchronized void unmapAll() {
        List.copyOf(live.keySet()).forEach(this::unmap);
        keptOnWindows.clear();
    }

    private void unmap(Reference<? extends ByteBuffer> mapping) {
        Unmapper unmapper = live.remove(mapping);
        try {
            if (unmapper != null) {
                unmapper.unmap(mapping.get());
            }
        } catch (ReflectiveOperationException failure) {
            Telemetry.upkeepFailed("unmap a file", failure);
        }
    }

    private static Mapped mapInArena(FileChannel channel, MapMode mode, long position, int length)
            throws ReflectiveOperationException {
        Class<?> arenaType = Class.forName("java.lang.foreign.Arena");
        Object arena = arenaType.getMethod("ofShared").invoke(null);
        Method map = FileChannel.class.getMethod("map", MapMode.class, long.class, long.class, arenaType);
        Object segment = map.invoke(channel, mode, position, (long) length, arena);
        ByteBuffer buffer =
                (ByteBuffer) map.getReturnType().getMethod("asByteBuffer").invoke(segment);
        return new Mapped(buffer, unused -> arenaType.getMethod("close").invoke(arena));
    }

    private static Mapped mapWithCleaner(FileChannel channel, MapMode mode, long position, int length)
            throws IOException {
        return new Mapped(channel.map(mode, position, length), buffer -> {
            if (buffer != null) {
                Class<?> unsafe = Class.forName("sun.misc.Unsafe");
                Field instance = unsafe.getDeclaredField("theUnsafe");
                instance.setAccessible(true);
                unsafe.getMethod("invokeCleaner", ByteBuffer.class).invoke(instance.get(null), buffer);
            }
        });
    }
}
