package dev.tidemark.internal.catalog;

import dev.tidemark.internal.index.Buffer;
import dev.tidemark.internal.page.PageChain;
import dev.tidemark.internal.tree.Root;
import java.nio.ByteBuffer;
import java.util.BitSet;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * What a flush saves beside the trees. Each section with names is a list of {@code | 1 | name | entry |} that
 * ends with a zero byte.
 *
 * <pre>
 * indexes     | definition | root |
 * watermarks  | key |
 * epochs      | epoch 8 |
 * guards      | owner's name |
 * free pages  | word number 4 | 64 bits, lowest page in the lowest bit |  for each word that is not zero
 * end         | FFFFFFFF |  and a manifest of format 1 stops here
 * buffers     | young root | hidden root | pages 4 |
 * </pre>
 *
 * @param free may include the manifest's own pages, which are allocated after it is encoded
 */
public record Manifest(Catalog catalog, BitSet free) {
    private static final int END_OF_FREE_PAGES = -1;
    private static final int FRAMING_BYTES = 6 + Integer.BYTES;

    /** The most pages that a manifest of this catalog can take, whichever pages are free. */
    public static int maxPages(Catalog catalog, int pageCount) {
        long freeBytes = (pageCount / Long.SIZE + 1L) * (Integer.BYTES + Long.BYTES);
        return PageChain.pagesFor(catalog.storedBytes() + freeBytes + FRAMING_BYTES);
    }

    /** {@code image} gives the root to store for each, since no header may name a cached page. */
    public byte[] encode(UnaryOperator<Root> image) {
        FieldWriter out = new FieldWriter();
        writeSection(out, catalog.indexes(), (fields, index) -> {
            index.definition().writeTo(fields);
            image.apply(index.root()).writeTo(fields.room(Root.STORED_BYTES));
        });
        writeSection(out, catalog.watermarks(), FieldWriter::putKey);
        writeSection(out, catalog.epochs(), FieldWriter::putLong);
        writeSection(out, catalog.guards(), FieldWriter::putName);
        long[] words = free.toLongArray();
        for (int word = 0; word < words.length; word++) {
            if (words[word] != 0) {
                out.putInt(word).putLong(words[word]);
            }
        }
        out.putInt(END_OF_FREE_PAGES);
        writeSection(
                out, catalog.buffers(), (fields, buffer) -> buffer.writeTo(fields.room(Buffer.STORED_BYTES), image));
        catalog.indexes().forEach((name, index) -> {
            if (!index.pieces().isEmpty()) {
                image.apply(index.pieces()).writeTo(out.putByte(1).putName(name).room(Root.STORED_BYTES));
            }
        });
        out.putByte(0);
        byte[] bytes = new byte[out.size()];
        out.bytes().get(bytes);
        return bytes;
    }

    public static Manifest decode(byte[] bytes, int pageCount) {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        NameMap<Catalog.IndexState> indexes = readSection(in, Catalog.EMPTY.indexes(), Manifest::readIndex);
        NameMap<byte[]> watermarks = readSection(in, Catalog.EMPTY.watermarks(), FieldReader::key);
        NameMap<Long> epochs = readSection(in, Catalog.EMPTY.epochs(), ByteBuffer::getLong);
        NameMap<String> guards = readSection(in, Catalog.EMPTY.guards(), FieldReader::name);
        long[] words = new long[pageCount / Long.SIZE + 1];
        for (int word = in.getInt(); word != END_OF_FREE_PAGES; word = in.getInt()) {
            words[word] = in.getLong();
        }
        NameMap<Buffer> buffers = in.hasRemaining()
                ? readSection(in, Catalog.EMPTY.buffers(), Buffer::readFrom)
                : Catalog.EMPTY.buffers();
        while (in.hasRemaining() && in.get() != 0) {
            String name = FieldReader.name(in);
            Catalog.IndexState index = Objects.requireNonNull(indexes.get(name));
            indexes = indexes.with(name, new Catalog.IndexState(index.definition(), index.root(), Root.readFrom(in)));
        }
        return new Manifest(new Catalog(indexes, buffers, watermarks, epochs, guards), BitSet.valueOf(words));
    }

    private static Catalog.IndexState readIndex(ByteBuffer in) {
        return new Catalog.IndexState(IndexDefinition.readFrom(in), Root.readFrom(in), Root.EMPTY);
    }

    private static <V> void writeSection(FieldWriter out, NameMap<V> entries, BiConsumer<FieldWriter, V> writer) {
        entries.forEach((name, value) -> writer.accept(out.putByte(1).putName(name), value));
        out.putByte(0);
    }

    private static <V> NameMap<V> readSection(ByteBuffer in, NameMap<V> empty, Function<ByteBuffer, V> reader) {
        NameMap<V> entries = empty;
        while (in.get() != 0) {
            entries = entries.with(FieldReader.name(in), reader.apply(in));
        }
        return entries;
    }
}
