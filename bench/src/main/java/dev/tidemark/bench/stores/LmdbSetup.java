package dev.tidemark.bench.stores;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.util.List;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;
import org.lmdbjava.DirectBufferProxy;
import org.lmdbjava.Env;
import org.lmdbjava.EnvFlags;
import org.lmdbjava.PutFlags;

/** How every benchmark uses LMDB: through lmdbjava, with Agrona's buffers and the checks of both switched off. */
public final class LmdbSetup {
    /** A power cut can corrupt a store that is written with these. */
    public static final List<EnvFlags> FASTEST =
            List.of(EnvFlags.MDB_NOTLS, EnvFlags.MDB_NOSYNC, EnvFlags.MDB_WRITEMAP);

    /** For any array, even an empty one, lmdbjava runs a stream on each call. */
    public static final PutFlags @Nullable [] NO_FLAGS = null;

    static {
        System.setProperty("lmdbjava.disable.checks", "true");
        System.setProperty("agrona.disable.bounds.checks", "true");
    }

    private LmdbSetup() {}

    public static Env<DirectBuffer> open(Path folder, long mapBytes, List<EnvFlags> flags) {
        return Env.create(DirectBufferProxy.PROXY_DB)
                .setMapSize(mapBytes)
                .setMaxReaders(8)
                .setMaxDbs(2)
                .open(folder.toFile(), flags.toArray(EnvFlags[]::new));
    }

    public static UnsafeBuffer buffer(int bytes) {
        return new UnsafeBuffer(ByteBuffer.allocateDirect(bytes));
    }

    public static byte[] copy(DirectBuffer buffer) {
        byte[] bytes = new byte[buffer.capacity()];
        buffer.getBytes(0, bytes);
        return bytes;
    }

    /** The length that LMDB really uses. A writable map stretches the file to the map's size. */
    public static long usedBytes(Env<DirectBuffer> env) {
        return (env.info().lastPageNumber + 1) * env.stat().pageSize;
    }

    /** Closes the store, and cuts its file back to what it uses. */
    public static void close(Env<DirectBuffer> env, Path folder) {
        long usedBytes = usedBytes(env);
        env.close();
        try (RandomAccessFile file =
                new RandomAccessFile(folder.resolve("data.mdb").toFile(), "rw")) {
            file.setLength(usedBytes);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
