package dev.tidemark.work.backfill;

import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.StoreReader;
import dev.tidemark.Transaction;
import dev.tidemark.work.shared.Rows;
import dev.tidemark.work.shared.StoredValue;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.zip.DeflaterOutputStream;
import java.util.zip.InflaterInputStream;

/**
 * The keys of the listed parents that a job has reached, packed in blocks. A watermark alone cannot tell which parents
 * of a later list are new behind it.
 *
 * <pre>
 * index      name          (bound) -> bytes: zlib of the keys past the bound before, and through this one,
 *                                     each as a 2-byte length and Key.toBytes()
 * watermark  name/digest   (bytes): SHA-256 of the list that the blocks were last matched with
 * watermark  name/last     the last parent in that list
 * </pre>
 */
record ParentRoster(String name) {
    static final int BLOCK_KEYS = 1024;

    Optional<Key> digest(StoreReader view) {
        return view.doneThrough(name + "/digest");
    }

    Optional<Key> lastListed(StoreReader view) {
        return view.doneThrough(name + "/last");
    }

    void matchedWith(Transaction tx, Key digest, Key lastListed) {
        Rows.set(tx, name + "/digest", Optional.of(digest));
        Rows.set(tx, name + "/last", Optional.of(lastListed));
    }

    /** The bound of the last block. */
    Optional<Key> end(StoreReader view) {
        return Rows.first(view.index(name), Range.all().reversed()).map(Row::key);
    }

    /** Stores sorted keys as the block with this bound, after as many full blocks as they need. */
    void put(Transaction tx, List<Key> keys, Key bound) {
        int from = 0;
        for (; keys.size() - from >= 2 * BLOCK_KEYS; from += BLOCK_KEYS) {
            tx.index(name).put(keys.get(from + BLOCK_KEYS - 1), pack(keys.subList(from, from + BLOCK_KEYS)));
        }
        tx.index(name).put(bound, pack(keys.subList(from, keys.size())));
    }

    private static byte[] pack(List<Key> keys) {
        ByteArrayOutputStream plain = new ByteArrayOutputStream();
        ByteArrayOutputStream packed = new ByteArrayOutputStream();
        try (DataOutputStream fields = new DataOutputStream(plain);
                OutputStream zlib = new DeflaterOutputStream(packed)) {
            for (Key key : keys) {
                byte[] bytes = key.toBytes();
                fields.writeShort(bytes.length);
                fields.write(bytes);
            }
            plain.writeTo(zlib);
        } catch (IOException impossible) {
            throw new UncheckedIOException(impossible);
        }
        return StoredValue.writer().bytes(packed.toByteArray()).toBytes();
    }

    static List<Key> unpack(Row block) {
        try (InputStream zlib = new InflaterInputStream(
                new ByteArrayInputStream(StoredValue.reader(block).bytes()))) {
            List<Key> keys = new ArrayList<>();
            for (ByteBuffer fields = ByteBuffer.wrap(zlib.readAllBytes()); fields.hasRemaining(); ) {
                byte[] bytes = new byte[fields.getShort()];
                fields.get(bytes);
                keys.add(Key.fromBytes(bytes));
            }
            return keys;
        } catch (IOException e) {
            throw new UncheckedIOException("The backfill record " + block.key() + " is not a block of keys", e);
        }
    }

    void drop(Transaction tx) {
        tx.dropIndex(name);
        Rows.set(tx, name + "/digest", Optional.empty());
        Rows.set(tx, name + "/last", Optional.empty());
    }
}
