package dev.tidemark.internal.tree;

import dev.tidemark.internal.page.PageWriter;

/**
 * Cuts one private page in two.
 *
 * @param slot where in {@code node} the new key belongs
 * @param isLast whether {@code node} is the last on its level
 */
record Split(NodeEditor parent, int slotInParent, NodeEditor node, int slot, boolean isLast) {
    /** Returns false, with nothing changed, if the parent has no room for another child. */
    boolean tryFor(byte[] key, PageWriter pages, LeafRows scratch) {
        int cut = chooseCut();
        byte[] separator = node.isLeaf()
                ? KeyBytes.separator(node.key(cut - 1), cut == node.count ? key : node.key(cut))
                : node.key(cut);
        if (!parent.hasRoomForChild(separator.length)) {
            return false;
        }
        NodeEditor right = new NodeEditor();
        right.create(pages, node.level);
        if (cut == node.count) {
            pages.notePageFilled();
            scratch.startAfter(node, key, right);
        } else {
            if (node.isLeaf()) {
                scratch.add(node, cut, node.count).fill(right, 0, node.count - cut);
            } else {
                right.appendChildren(node, cut, KeyBytes.START);
            }
            node.remove(cut, node.count);
            parent.setChild(slotInParent, node);
        }
        parent.insertChild(slotInParent + 1, separator, right);
        return true;
    }

    /** Cuts where an ascending run is arriving, so that it leaves full pages behind, and otherwise in the middle. */
    private int chooseCut() {
        if (!node.isLeaf()) {
            // Each side keeps two children, or the tree would gain levels as fast as rows. A full page has at least
            // four, and a last child that is cut off alone is the one about to split.
            return isLast && slot == node.count - 1 ? slot : Math.max(2, Math.min(middle(), node.count - 2));
        }
        if (isLast && slot == node.count) {
            return slot;
        }
        return followsNewestRow() ? Math.min(slot, node.count - 1) : middle();
    }

    /** For a leaf. */
    boolean followsNewestRow() {
        return slot > node.count / 2 && node.id(slot - 1) == parent.maxId(slotInParent);
    }

    private int middle() {
        int half = node.start(node.count) / 2;
        int cut = 1;
        while (cut < node.count - 1 && node.start(cut) < half) {
            cut++;
        }
        return cut;
    }
}
