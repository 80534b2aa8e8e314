package dev.tidemark.internal.catalog;

import dev.tidemark.internal.delta.DeltaImage;
import dev.tidemark.internal.page.PageChain;
import dev.tidemark.internal.tree.Root;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.BitSet;
import java.util.Objects;
import java.util.function.BiConsumer;
import java.util.function.Function;

/**
 * What a flush saves beside the trees. Each section with names is a list of {@code | 1 | name | entry |} that ends with a
 * zero byte. A manifest of an earlier format stops early.
 *
 * <pre>
 * indexes     | definition | root |
 * watermarks  | key |
 * epochs      | epoch 8 |
 * guards      | owner's name |
 * free pages  | set of pages |
 * buffers     | 28 bytes |
 * pieces      | root |
 * image       | generation 8 | length 8 | set of pages |
 *
 * set         | word number 4 | 64 bits, lowest page in the lowest bit |  for each word that is not zero, then FFFFFFFF
 * </pre>
 *
 * @param free may include the manifest's own pages, which are allocated after it is encoded
 * @param buffers only format 2 has any
 */
public record Manifest(Catalog catalog, BitSet free, DeltaImage image, NameMap<ByteBuffer> buffers) {
    private static final int END_OF_SET = -1;
    private static final int FRAMING_BYTES = 6 + 2 * Integer.BYTES + 2 * Long.BYTES;
    private static final int BUFFER_BYTES = 28;
    private static final NameMap<ByteBuffer> NO_BUFFERS = new NameMap<>(buffer -> 0);

    public Manifest(Catalog catalog, BitSet free, DeltaImage image) {
        this(catalog, free, image, NO_BUFFERS);
    }

    /** The most pages that a manifest of this catalog can take, whichever pages are free. */
    public static int maxPages(Catalog catalog, int pageCount) {
        long setBytes = (pageCount / Long.SIZE + 1L) * (Integer.BYTES + Long.BYTES);
        return PageChain.pagesFor(catalog.storedBytes() + 2 * setBytes + FRAMING_BYTES);
    }

    public byte[] encode() {
        FieldWriter out = new FieldWriter();
        writeSection(out, catalog.indexes(), (fields, index) -> {
            index.definition().writeTo(fields);
            index.root().writeTo(fields.room(Root.STORED_BYTES));
        });
        writeSection(out, catalog.watermarks(), FieldWriter::putKey);
        writeSection(out, catalog.epochs(), FieldWriter::putLong);
        writeSection(out, catalog.guards(), FieldWriter::putName);
        writeSet(out, free).putByte(0);
        catalog.indexes().forEach((name, index) -> {
            if (!index.pieces().isEmpty()) {
                index.pieces().writeTo(out.putByte(1).putName(name).room(Root.STORED_BYTES));
            }
        });
        BitSet imagePages = new BitSet();
        Arrays.stream(image.pages()).forEach(imagePages::set);
        writeSet(out.putByte(0).putLong(image.generation()).putLong(image.length()), imagePages);

        byte[] bytes = new byte[out.size()];
        out.bytes().get(bytes);
        return bytes;
    }

    private static FieldWriter writeSet(FieldWriter out, BitSet pages) {
        long[] words = pages.toLongArray();
        for (int word = 0; word < words.length; word++) {
            if (words[word] != 0) {
                out.putInt(word).putLong(words[word]);
            }
        }
        return out.putInt(END_OF_SET);
    }

    private static BitSet readSet(ByteBuffer in, int pageCount) {
        long[] words = new long[pageCount / Long.SIZE + 1];
        for (int word = in.getInt(); word != END_OF_SET; word = in.getInt()) {
            words[word] = in.getLong();
        }
        return BitSet.valueOf(words);
    }

    public static Manifest decode(byte[] bytes, int pageCount) {
        ByteBuffer in = ByteBuffer.wrap(bytes);
        NameMap<Catalog.IndexState> indexes = readSection(in, Catalog.EMPTY.indexes(), Manifest::readIndex);
        NameMap<byte[]> watermarks = readSection(in, Catalog.EMPTY.watermarks(), FieldReader::key);
        NameMap<Long> epochs = readSection(in, Catalog.EMPTY.epochs(), ByteBuffer::getLong);
        NameMap<String> guards = readSection(in, Catalog.EMPTY.guards(), FieldReader::name);
        BitSet free = readSet(in, pageCount);
        NameMap<ByteBuffer> buffers = in.hasRemaining()
                ? readSection(in, NO_BUFFERS, from -> ByteBuffer.wrap(FieldReader.bytes(from, BUFFER_BYTES)))
                : NO_BUFFERS;
        while (in.hasRemaining() && in.get() != 0) {
            String name = FieldReader.name(in);
            Catalog.IndexState index = Objects.requireNonNull(indexes.get(name));
            indexes = indexes.with(name, new Catalog.IndexState(index.definition(), index.root(), Root.readFrom(in)));
        }
        DeltaImage image = in.hasRemaining()
                ? new DeltaImage(
                        in.getLong(),
                        in.getLong(),
                        readSet(in, pageCount).stream().toArray())
                : DeltaImage.EMPTY;
        return new Manifest(new Catalog(indexes, watermarks, epochs, guards), free, image, buffers);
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
