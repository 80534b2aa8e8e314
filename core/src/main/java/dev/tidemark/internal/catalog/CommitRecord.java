package dev.tidemark.internal.catalog;

import dev.tidemark.CorruptStoreException;
import dev.tidemark.internal.tree.Bounds;
import dev.tidemark.internal.tree.KeyBytes;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The payload of one commit's log record: a list of changes, each a code byte and its fields.
 *
 * <pre>
 * 1 create index  | definition |        6 delete range  | bounds |
 * 2 drop index    | name |              7 watermark     | name | key |
 * 3 select index  | name |              8 epoch         | owner's name | epoch 8 |
 * 4 put           | key | id 8 | value |  9 guard       | name | owner's name |
 * 5 delete        | key |              10 buffered put | key | hidden id 8 | id 8 | value |
 *                                      11 buffered delete | key | hidden id 8 |
 *                                      12 merge        | bounds |
 *                                      13 rename index | name | new name |
 * </pre>
 *
 * Codes 4 to 6 and 10 to 12 apply to the index last selected.
 */
public final class CommitRecord implements Changes {
    private static final int CREATE_INDEX = 1;
    private static final int DROP_INDEX = 2;
    private static final int SELECT_INDEX = 3;
    private static final int PUT = 4;
    private static final int DELETE = 5;
    private static final int DELETE_RANGE = 6;
    private static final int WATERMARK = 7;
    private static final int EPOCH = 8;
    private static final int GUARD = 9;
    private static final int BUFFERED_PUT = 10;
    private static final int BUFFERED_DELETE = 11;
    private static final int MERGE = 12;
    private static final int RENAME_INDEX = 13;

    private final FieldWriter out = new FieldWriter();
    private final int maxBytes;
    private String selected = "";
    private boolean isAbandoned;

    public CommitRecord(int maxBytes) {
        this.maxBytes = maxBytes;
    }

    public void clear() {
        out.clear();
        selected = "";
        isAbandoned = false;
    }

    /** Between commits, lets go of the memory that records have taken. */
    public void shrink() {
        out.shrink();
    }

    public boolean isEmpty() {
        return !isAbandoned && out.size() == 0;
    }

    /** Whether the changes outgrew a record, so that only a flush can commit them. */
    public boolean isAbandoned() {
        return isAbandoned;
    }

    public int size() {
        return out.size();
    }

    public ByteBuffer payload() {
        return out.bytes();
    }

    @Override
    public void createIndex(IndexDefinition definition) {
        if (start(CREATE_INDEX, 0)) {
            definition.writeTo(out);
        }
    }

    @Override
    public void dropIndex(String index) {
        if (start(DROP_INDEX, 0)) {
            out.putName(index);
        }
    }

    @Override
    public void renameIndex(String index, String newName) {
        if (start(RENAME_INDEX, 0)) {
            out.putName(index).putName(newName);
        }
    }

    @Override
    public void put(String index, byte[] key, long id, byte[] value) {
        if (start(index, PUT, value.length)) {
            out.putKey(key).putLong(id).putValue(value);
        }
    }

    @Override
    public void delete(String index, byte[] key) {
        if (start(index, DELETE, 0)) {
            out.putKey(key);
        }
    }

    @Override
    public void buffer(String index, byte[] key, long hiddenId, long id, byte @Nullable [] value) {
        if (start(index, value == null ? BUFFERED_DELETE : BUFFERED_PUT, value == null ? 0 : value.length)) {
            out.putKey(key).putLong(hiddenId);
            if (value != null) {
                out.putLong(id).putValue(value);
            }
        }
    }

    @Override
    public void deleteRange(String index, Bounds bounds) {
        if (start(index, DELETE_RANGE, 0)) {
            out.putBounds(bounds);
        }
    }

    @Override
    public void merge(String index, Bounds keys) {
        if (start(index, MERGE, 0)) {
            out.putBounds(keys);
        }
    }

    @Override
    public void setWatermark(String name, byte[] key) {
        if (start(WATERMARK, 0)) {
            out.putName(name).putKey(key);
        }
    }

    @Override
    public void setEpoch(String owner, long epoch) {
        if (start(EPOCH, 0)) {
            out.putName(owner).putLong(epoch);
        }
    }

    @Override
    public void setGuard(String name, String owner) {
        if (start(GUARD, 0)) {
            out.putName(name).putName(owner);
        }
    }

    private boolean start(String index, int code, int valueBytes) {
        if (!isAbandoned && !index.equals(selected)) {
            out.putByte(SELECT_INDEX).putName(index);
            selected = index;
        }
        return start(code, valueBytes);
    }

    private boolean start(int code, int valueBytes) {
        isAbandoned = isAbandoned || out.size() + valueBytes > maxBytes;
        if (!isAbandoned) {
            out.putByte(code);
        }
        return !isAbandoned;
    }

    /** Passes a record's changes to {@code target}. Throws {@code IllegalArgumentException} if it is malformed. */
    public static void replay(ByteBuffer in, Changes target) {
        String index = "";
        try {
            while (in.hasRemaining()) {
                int code = in.get();
                switch (code) {
                    case CREATE_INDEX -> target.createIndex(IndexDefinition.readFrom(in));
                    case DROP_INDEX -> target.dropIndex(FieldReader.name(in));
                    case RENAME_INDEX -> target.renameIndex(FieldReader.name(in), FieldReader.name(in));
                    case SELECT_INDEX -> index = FieldReader.name(in);
                    case PUT -> target.put(index, rowKey(in), in.getLong(), FieldReader.value(in));
                    case DELETE -> target.delete(index, rowKey(in));
                    case BUFFERED_PUT ->
                        target.buffer(index, rowKey(in), in.getLong(), in.getLong(), FieldReader.value(in));
                    case BUFFERED_DELETE -> target.buffer(index, rowKey(in), in.getLong(), 0, null);
                    case MERGE -> target.merge(index, Bounds.readFrom(in));
                    case DELETE_RANGE -> target.deleteRange(index, Bounds.readFrom(in));
                    case WATERMARK -> target.setWatermark(FieldReader.name(in), FieldReader.key(in));
                    case EPOCH -> target.setEpoch(FieldReader.name(in), in.getLong());
                    case GUARD -> target.setGuard(FieldReader.name(in), FieldReader.name(in));
                    default -> throw new IllegalArgumentException("it has the unknown change " + code);
                }
            }
        } catch (CorruptStoreException damage) {
            throw damage.inIndex(index);
        } catch (BufferUnderflowException cutShort) {
            throw new IllegalArgumentException("it ends in the middle of a change", cutShort);
        }
    }

    private static byte[] rowKey(ByteBuffer in) {
        byte[] key = FieldReader.key(in);
        if (key.length == 0 || key.length > KeyBytes.MAX_LENGTH) {
            throw new IllegalArgumentException("it has a key of " + key.length + " bytes");
        }
        return key;
    }
}
