package dev.tidemark.concurrency;

import dev.tidemark.Options;
import dev.tidemark.Store;
import dev.tidemark.TestStores;
import dev.tidemark.internal.file.Disk;
import dev.tidemark.internal.file.DiskFile;
import dev.tidemark.internal.file.local.LocalDisk;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.function.Consumer;

/** A disk that runs a test's code just before each call, so that a race happens at a chosen point. */
public final class HookedDisk {
    private final Disk disk;
    private volatile Consumer<String> hook = call -> {};

    public HookedDisk(Path directory) {
        this(new LocalDisk(directory));
    }

    public HookedDisk(Disk plain) {
        disk = hooked(Disk.class, plain);
    }

    public Disk disk() {
        return disk;
    }

    /** With no background work, which would run the hooks at moments of its own. */
    public Store open(Options options) {
        return TestStores.openPaused(disk, options);
    }

    /** Runs {@code action} before each call of the {@link Disk} or {@link DiskFile} method, in place of any other. A mapped write counts as "write". */
    public void before(String method, Runnable action) {
        hook = call -> {
            if (call.equals(method)) {
                action.run();
            }
        };
    }

    public void unhook() {
        hook = call -> {};
    }

    private <T> T hooked(Class<T> type, T target) {
        return type.cast(Proxy.newProxyInstance(type.getClassLoader(), new Class<?>[] {type}, (proxy, method, args) -> {
            hook.accept(method.getName().equals("writeMapped") ? "write" : method.getName());
            try {
                Object result = method.invoke(target, args);
                return result instanceof DiskFile file ? hooked(DiskFile.class, file) : result;
            } catch (InvocationTargetException failure) {
                throw failure.getCause();
            }
        }));
    }
}
