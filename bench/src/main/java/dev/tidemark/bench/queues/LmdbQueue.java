package dev.tidemark.bench.queues;

import static java.nio.ByteOrder.BIG_ENDIAN;

import dev.tidemark.bench.stores.LmdbSetup;
import dev.tidemark.fixtures.Values;
import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import java.util.function.Consumer;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.lmdbjava.CopyFlags;
import org.lmdbjava.Cursor;
import org.lmdbjava.Dbi;
import org.lmdbjava.DbiFlags;
import org.lmdbjava.Env;
import org.lmdbjava.GetOp;
import org.lmdbjava.Txn;

/**
 * Two databases: {@code (due, identity)} to the payload, and the identity to its due time. The handler runs inside the
 * transaction that removes its timer, which saves a second walk.
 */
final class LmdbQueue implements DueQueue {
    private static final int IDENTITY_BYTES = 2 * Long.BYTES;
    private static final long MAP_BYTES = 8L << 30;

    private final Path folder;
    private final Env<DirectBuffer> env;
    private final Dbi<DirectBuffer> due;
    private final Dbi<DirectBuffer> lookup;

    // The due key's two parts are the lookup's value and key.
    private final UnsafeBuffer dueKey = LmdbSetup.buffer(Long.BYTES + IDENTITY_BYTES);
    private final UnsafeBuffer time = new UnsafeBuffer(dueKey, 0, Long.BYTES);
    private final UnsafeBuffer identity = new UnsafeBuffer(dueKey, Long.BYTES, IDENTITY_BYTES);
    private final UnsafeBuffer payload = LmdbSetup.buffer(Values.BYTES);

    LmdbQueue(Path folder) {
        this.folder = folder;
        env = LmdbSetup.open(folder, MAP_BYTES, LmdbSetup.FASTEST);
        due = env.openDbi("due", DbiFlags.MDB_CREATE);
        lookup = env.openDbi("lookup", DbiFlags.MDB_CREATE);
    }

    @Override
    public void schedule(List<Timer> timers) {
        try (Txn<DirectBuffer> transaction = env.txnWrite()) {
            try (Cursor<DirectBuffer> dueRows = due.openCursor(transaction);
                    Cursor<DirectBuffer> lookups = lookup.openCursor(transaction)) {
                for (Timer timer : timers) {
                    identity.putLong(0, timer.identity().getMostSignificantBits(), BIG_ENDIAN);
                    identity.putLong(Long.BYTES, timer.identity().getLeastSignificantBits(), BIG_ENDIAN);
                    // This leaves the cursor on the leaf that the put needs, so the two share one descent.
                    if (lookups.get(identity, GetOp.MDB_SET_KEY)) {
                        time.putLong(0, lookups.val().getLong(0));
                        due.delete(transaction, dueKey);
                    }
                    time.putLong(0, timer.dueNanos(), BIG_ENDIAN);
                    lookups.put(identity, time, LmdbSetup.NO_FLAGS);
                    payload.putBytes(0, timer.payload());
                    dueRows.put(dueKey, payload, LmdbSetup.NO_FLAGS);
                }
            }
            transaction.commit();
        }
    }

    @Override
    public int fire(long nowNanos, int limit, Consumer<Timer> handler) {
        int fired = 0;
        try (Txn<DirectBuffer> transaction = env.txnWrite()) {
            try (Cursor<DirectBuffer> dueRows = due.openCursor(transaction)) {
                for (boolean found = dueRows.first(); found && fired < limit; found = dueRows.next()) {
                    dueKey.putBytes(0, dueRows.key(), 0, dueKey.capacity());
                    long dueNanos = time.getLong(0, BIG_ENDIAN);
                    if (dueNanos > nowNanos) {
                        break;
                    }
                    byte[] copy = new byte[Values.BYTES];
                    dueRows.val().getBytes(0, copy);
                    UUID id = new UUID(identity.getLong(0, BIG_ENDIAN), identity.getLong(Long.BYTES, BIG_ENDIAN));
                    handler.accept(new Timer(id, dueNanos, copy));
                    dueRows.delete(LmdbSetup.NO_FLAGS);
                    lookup.delete(transaction, identity);
                    fired++;
                }
            }
            transaction.commit();
        }
        return fired;
    }

    @Override
    public void settle() {
        env.sync(true);
    }

    @Override
    public void warm() {
        try (Txn<DirectBuffer> transaction = env.txnRead()) {
            for (Dbi<DirectBuffer> table : List.of(due, lookup)) {
                try (Cursor<DirectBuffer> rows = table.openCursor(transaction)) {
                    boolean found = rows.first();
                    while (found) {
                        found = rows.next();
                    }
                }
            }
        }
    }

    @Override
    public long fileBytes() {
        return LmdbSetup.usedBytes(env);
    }

    @Override
    public void compactInto(Path target) {
        env.copy(target.toFile(), CopyFlags.MDB_CP_COMPACT);
    }

    @Override
    public void close() {
        LmdbSetup.close(env, folder);
    }
}
