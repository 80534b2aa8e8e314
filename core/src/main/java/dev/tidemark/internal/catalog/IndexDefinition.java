package dev.tidemark.internal.catalog;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/**
 * All of an index but its rows. Only the name can change. Stored as:
 *
 * <pre>
 * | name | id 8 | column types 8 | column count 1 | column names |
 * </pre>
 *
 * @param id random, so that it differs from any other index's, a re-created one's too
 * @param columnTypes a code that only the public API interprets
 */
public record IndexDefinition(String name, long id, long columnTypes, List<String> columnNames) {
    IndexDefinition named(String newName) {
        return new IndexDefinition(newName, id, columnTypes, columnNames);
    }

    int maxStoredBytes() {
        int bytes = FieldWriter.maxNameBytes(name) + 2 * Long.BYTES + 1;
        for (String column : columnNames) {
            bytes += FieldWriter.maxNameBytes(column);
        }
        return bytes;
    }

    void writeTo(FieldWriter out) {
        out.putName(name).putLong(id).putLong(columnTypes).putByte(columnNames.size());
        columnNames.forEach(out::putName);
    }

    static IndexDefinition readFrom(ByteBuffer in) {
        String name = FieldReader.name(in);
        long id = in.getLong();
        long columnTypes = in.getLong();
        List<String> columnNames = new ArrayList<>();
        for (int left = in.get(); left > 0; left--) {
            columnNames.add(FieldReader.name(in));
        }
        return new IndexDefinition(name, id, columnTypes, List.copyOf(columnNames));
    }
}
