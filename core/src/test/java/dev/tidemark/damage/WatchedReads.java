package dev.tidemark.damage;

import dev.tidemark.internal.file.Disk;
import dev.tidemark.internal.file.DiskFile;
import dev.tidemark.internal.file.local.LocalDisk;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.function.LongConsumer;

final class WatchedReads {
    private WatchedReads() {}

    /** The directory, with a hook that is given the position of each read before it is made. */
    static Disk of(Path directory, LongConsumer hook) {
        Disk disk = new LocalDisk(directory);
        ClassLoader loader = WatchedReads.class.getClassLoader();
        return (Disk) Proxy.newProxyInstance(loader, new Class<?>[] {Disk.class}, (self, method, arguments) -> {
            Object result = method.invoke(disk, arguments);
            return !(result instanceof DiskFile)
                    ? result
                    : Proxy.newProxyInstance(loader, new Class<?>[] {DiskFile.class}, (file, call, values) -> {
                        if (call.getName().equals("read")) {
                            hook.accept((long) values[0]);
                        }
                        return call.invoke(result, values);
                    });
        });
    }
}
