package dev.tidemark.internal.salvage;

import dev.tidemark.internal.catalog.Manifest;
import dev.tidemark.internal.delta.DeltaImage;
import dev.tidemark.internal.delta.Entry;
import dev.tidemark.internal.delta.Tally;
import dev.tidemark.internal.page.PageCopies;
import dev.tidemark.internal.tree.Bounds;
import dev.tidemark.internal.tree.Branch;
import dev.tidemark.internal.tree.KeyBytes;
import dev.tidemark.internal.tree.Route;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Makes the writes that are left in an image of deltas. What a lost page held lies between the keys on either side of it. */
final class ImageRemains {
    private final List<String> indexes;
    private final Rebuild rebuild;

    private int lastIndex;
    private byte[] lastKey = KeyBytes.START;
    private @Nullable String loss;

    private ImageRemains(List<String> indexes, Rebuild rebuild) {
        this.indexes = indexes;
        this.rebuild = rebuild;
    }

    static void replay(PageCopies pages, Manifest manifest, Rebuild rebuild) {
        ImageRemains remains = new ImageRemains(manifest.catalog().indexes().names(), rebuild);
        visit(manifest.image().reader(pages), remains::replay, why -> remains.loss = why);
        remains.moveTo(remains.indexes.size() - 1, KeyBytes.END);
    }

    static long highestId(PageCopies pages, Manifest manifest) {
        Tally all = new Tally();
        visit(manifest.image().reader(pages), block -> all.add(block.tally()), why -> {});
        return all.maxId;
    }

    private static void visit(DeltaImage.Reader reader, Consumer<DeltaImage.Block> blocks, Consumer<String> losses) {
        for (boolean isAfterLoss = false; ; isAfterLoss = true) {
            try {
                if (isAfterLoss) {
                    reader.skipPage();
                }
                reader.forEach(blocks);
                return;
            } catch (PageCopies.UnreadableException lost) {
                losses.accept(lost.why());
            }
        }
    }

    private void replay(DeltaImage.Block block) {
        byte[] bytes = block.bytes();
        for (int at = 0; at < block.length(); at = Entry.end(bytes, at)) {
            moveTo(block.index(), Entry.key(bytes, at));
            rebuild.write(indexes.get(lastIndex), lastKey, Entry.id(bytes, at), Entry.value(bytes, at), Route.LEAF);
        }
    }

    private void moveTo(int index, byte[] key) {
        for (int lost = lastIndex; loss != null && lost <= index; lost++) {
            Bounds keys = Bounds.ALL
                    .from(lost == lastIndex ? lastKey : KeyBytes.START)
                    .before(lost == index ? key : KeyBytes.END);
            String name = indexes.get(lost);
            rebuild.report(
                    name,
                    List.of(
                            new Finding(Finding.Kind.MISSING_ROWS, name, keys, Branch.UNKNOWN, loss),
                            new Finding(Finding.Kind.DOUBTFUL_ROWS, name, keys, Branch.UNKNOWN, loss)));
        }
        loss = null;
        lastIndex = index;
        lastKey = key;
    }
}
