package dev.tidemark.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.tidemark.Column;
import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.Owner;
import dev.tidemark.Page;
import dev.tidemark.Range;
import dev.tidemark.Store;
import dev.tidemark.work.Backfill;
import dev.tidemark.work.Drain;
import dev.tidemark.work.Handler;
import dev.tidemark.work.Outcome;
import dev.tidemark.work.Parent;
import dev.tidemark.work.Parents;
import dev.tidemark.work.Slice;
import dev.tidemark.work.TimerQueue;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.HexFormat;
import java.util.List;
import java.util.UUID;
import java.util.stream.LongStream;

/**
 * Writes a store with every workflow stopped half way, under the default options: once as a kill leaves it, and once
 * closed. It uses only the public API, so that it runs against a release's classes. What it saved is frozen.
 *
 * <pre>
 * java -cp tidemark-core-0.1.0.jar core/src/test/java/dev/tidemark/format/SampleWorkflows.java \
 *     fixtures/src/main/resources/stores/format-1-workflows
 * </pre>
 */
public final class SampleWorkflows {
    static final Instant START = Instant.parse("2030-01-01T12:00:00Z");
    static final Column[] SESSION = {Column.text("user"), Column.int64("device")};
    static final UUID REQUEST = new UUID(7, -7);
    static final Range FIRST_TENANT = Range.all().prefix(Key.of("acme"));
    static final Range SECOND_TENANT = Range.all().prefix(Key.of("bolt"));
    static final Range THIRD_TENANT_BACKWARDS =
            Range.all().prefix(Key.of("core")).reversed();

    private SampleWorkflows() {}

    public static void main(String[] args) throws IOException {
        Path closed = Path.of(args[0], "closed");
        Path killed = Files.createDirectories(Path.of(args[0], "killed"));
        try (Store store = Store.open(closed)) {
            writeFlushedPart(store);
        }
        try (Store store = Store.open(closed)) {
            long flushes = store.stats().flushes();
            List<String> savedForms = writeLoggedPart(store);
            if (store.stats().flushes() != flushes) {
                throw new IllegalStateException("The logged part must not cause a flush");
            }
            for (String name : List.of("tidemark.data", "tidemark.log")) {
                Files.copy(closed.resolve(name), killed.resolve(name));
            }
            Files.writeString(Path.of(args[0], "saved.properties"), String.join("\n", savedForms) + "\n");
        }
    }

    private static void writeFlushedPart(Store store) {
        TimerQueue sessions = TimerQueue.open(store, "sessions", SESSION);
        for (int device = 0; device < 10; device++) {
            sessions.schedule(Key.of("ada", device), START.plusSeconds(device), payload(device));
        }
        Index outbox = store.index("outbox", Column.text("tenant"), Column.int64("n"));
        for (String tenant : List.of("acme", "bolt", "core")) {
            LongStream.range(0, 6).forEach(n -> outbox.put(Key.of(tenant, n), payload(n)));
        }
        Drain.open(store, "mailer", "outbox").tick(FIRST_TENANT, 2, row -> Outcome.KEEP);

        Backfill.open(store, "in-order").run(tens(), Slice.ofParents(3), parent -> Outcome.DONE);
        Backfill.open(store, "complete").run(tens(), Slice.all(), parent -> Outcome.DONE);
        Backfill.open(store, "adopted").adopt(keys(10, 20, 50, 90));
        Index tenants = store.index("tenants", Column.int64("id"));
        keys(10, 20, 30, 40, 50, 60).forEach(key -> tenants.put(key, new byte[0]));
        store.acquire("shard", "leases");
    }

    private static List<String> writeLoggedPart(Store store) {
        TimerQueue sessions = TimerQueue.open(store, "sessions", SESSION);
        sessions.fire(START.plusSeconds(7), 3, timer -> timer.identity().getLong(1) == 1 ? Outcome.DONE : Outcome.KEEP);
        sessions.cancel(Key.of("ada", 4));
        sessions.schedule(Key.of("ada", 5), START.plusSeconds(3600), payload(55));
        TimerQueue.Cleanup cleanup = sessions.planCleanup(START.plusSeconds(7));
        sessions.schedule(Key.of("bo", 0), START.plusMillis(6500), payload(100));

        Owner shard = store.acquire(
                "shard",
                "tidemark.timers.due/retries",
                "tidemark.timers.lookup/retries",
                "tidemark.timers.laps/retries");
        TimerQueue.open(store, shard, "retries", Column.uuid("request")).schedule(Key.of(REQUEST), START, new byte[0]);
        shard.write(tx -> LongStream.range(0, 4)
                .forEach(n -> tx.index("leases", Column.int64("n")).put(Key.of(n), payload(n))));
        Drain.open(store, shard, "sweeper", "leases").tick(Range.all(), 1, row -> Outcome.KEEP);

        Drain mailer = Drain.open(store, "mailer", "outbox");
        mailer.tick(SECOND_TENANT, 3, row -> row.key().getLong(1) == 0 ? Outcome.DONE : Outcome.KEEP);
        mailer.tick(THIRD_TENANT_BACKWARDS, 2, row -> Outcome.KEEP);
        mailer.tick(FIRST_TENANT.reversed(), 1, row -> Outcome.KEEP);

        stopBackfillsHalfWay(store, shard);

        Page page = store.index("outbox").page(Range.all(), 4);
        Range planned = SECOND_TENANT.idAtMost(store.index("outbox").lastId());
        return List.of(
                "cleanupBefore=" + cleanup.before(),
                "cleanupIdAtMost=" + cleanup.idAtMost(),
                "timerId=" + sessions.get(Key.of("ada", 9)).orElseThrow().id(),
                "token=" + page.next().orElseThrow(),
                "covered=" + HexFormat.of().formatHex(page.covered().toBytes()),
                "planned=" + HexFormat.of().formatHex(planned.toBytes()));
    }

    private static void stopBackfillsHalfWay(Store store, Owner shard) {
        Backfill.open(store, "in-order").run(tens(), Slice.ofParents(1), parent -> Outcome.DONE);
        Backfill.open(store, "adopted").run(tens(), Slice.ofParents(1), parent -> Outcome.DONE);
        Backfill.open(store, "unstarted");
        Backfill reset = Backfill.open(store, "reset");
        reset.run(tens(), Slice.ofParents(2), parent -> Outcome.DONE);
        reset.reset();

        // 20 saves a position and 40 does not. Both are kept, and 30 and 50 finish out of order.
        Backfill.open(store, shard, "gaps").run(tens(), Slice.ofParents(5), keeping(20, 40));

        // 40 holds the watermark and 50 is past it. Then 5 and 15 come late and are listed, and 25 is not yet seen.
        Backfill indexed = Backfill.open(store, "indexed");
        Parents rows = Parents.inIndex("tenants");
        indexed.run(rows, Slice.ofParents(5), keeping(40));
        keys(5, 15).forEach(key -> store.index("tenants").put(key, new byte[0]));
        indexed.run(rows, Slice.ofParents(1), keeping(5, 15, 40, 60));
        store.index("tenants").put(Key.of(25), new byte[0]);
    }

    /** Keeps these parents, of which the first saves a position. */
    private static Handler<Parent> keeping(long... kept) {
        return parent -> {
            if (parent.key().equals(Key.of(kept[0]))) {
                parent.save(Key.of("inside", kept[0]));
            }
            return keys(kept).contains(parent.key()) ? Outcome.KEEP : Outcome.DONE;
        };
    }

    static Parents tens() {
        return Parents.of(keys(10, 20, 30, 40, 50, 60, 70));
    }

    static List<Key> keys(long... numbers) {
        return LongStream.of(numbers).mapToObj(Key::of).toList();
    }

    static byte[] payload(long number) {
        return ("payload " + number).getBytes(UTF_8);
    }
}
