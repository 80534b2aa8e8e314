package dev.tidemark.cli.store;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.tidemark.Store;
import dev.tidemark.gate.support.Terminal;
import java.io.IOException;
import java.io.PrintWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Runs work on a store, and takes the store away again if it was made for work that then failed or was stopped. */
final class NewStoreGuard {
    private static final List<String> STORE_FILES =
            List.of("tidemark.data", "tidemark.log", "tidemark.log2", "tidemark.lock");

    private final Path directory;
    private final PrintWriter err;

    /** What opening the store will create, in the order in which it can be removed. */
    private final List<Path> created = new ArrayList<>();

    private @Nullable IOException failure;

    NewStoreGuard(Path directory, PrintWriter err) {
        this.directory = directory;
        this.err = err;
        List<Path> files = STORE_FILES.stream().map(directory::resolve).toList();
        if (files.stream().allMatch(NewStoreGuard::isAbsent)) {
            created.addAll(files);
            Stream.iterate(directory.toAbsolutePath(), path -> path != null && isAbsent(path), Path::getParent)
                    .forEach(created::add);
        }
    }

    <T> T run(Function<Store, T> work) {
        try (Store store = StoreCommand.refusingMisuse(() -> Store.open(directory))) {
            // Another process may have made and filled the store since the look above.
            if (!store.indexNames().isEmpty() || !store.watermarkNames().isEmpty()) {
                keep();
            }
            Thread onSignal = new Thread(this::remove, "tidemark-remove-new-store");
            Runtime.getRuntime().addShutdownHook(onSignal);
            try {
                T result = work.apply(store);
                keep();
                return result;
            } finally {
                // While the store is still locked, so that nobody else's rows can be in it.
                remove();
                forget(onSignal);
            }
        } finally {
            removeWhatWasRefused();
        }
    }

    private synchronized void keep() {
        created.clear();
    }

    private synchronized void remove() {
        try {
            while (!created.isEmpty()) {
                Files.deleteIfExists(created.get(0));
                created.remove(0);
            }
        } catch (IOException refused) {
            failure = refused;
        }
    }

    /** Windows deletes no open file, and so none of a store that another process has opened since. */
    private synchronized void removeWhatWasRefused() {
        if (failure != null) {
            remove();
            if (!created.isEmpty()) {
                err.println("Could not remove all that was created for " + Terminal.quote(directory.toString()) + ": "
                        + Terminal.escape(failure.toString()));
            }
        }
    }

    private static void forget(Thread hook) {
        try {
            Runtime.getRuntime().removeShutdownHook(hook);
        } catch (IllegalStateException shuttingDown) {
            // The hook is already running, and has nothing left to remove.
        }
    }

    private static boolean isAbsent(Path path) {
        return Files.notExists(path, NOFOLLOW_LINKS);
    }
}
