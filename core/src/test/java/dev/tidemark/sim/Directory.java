package dev.tidemark.sim;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.TreeMap;
import java.util.function.UnaryOperator;

/** Names for files. Until a sync, each creation, rename and deletion survives a power cut or not on its own. */
final class Directory {
    /** A creation has no old name, and a deletion no new one. */
    private record Change(String oldName, String newName, Inode inode) {
        void applyTo(Map<String, Inode> entries) {
            if (oldName != null) {
                entries.remove(oldName, inode);
            }
            if (newName != null) {
                entries.put(newName, inode);
            }
        }
    }

    private final Map<String, Inode> entries = new TreeMap<>();
    private final Map<String, Inode> durable = new TreeMap<>();
    private final List<Change> unsynced = new ArrayList<>();

    Map<String, Inode> entries() {
        return entries;
    }

    void change(String oldName, String newName, Inode inode) {
        Change change = new Change(oldName, newName, inode);
        change.applyTo(entries);
        unsynced.add(change);
    }

    void sync() {
        unsynced.forEach(change -> change.applyTo(durable));
        unsynced.clear();
    }

    void syncNameOf(Inode inode) {
        unsynced.stream().filter(change -> change.inode.equals(inode)).forEach(change -> change.applyTo(durable));
        unsynced.removeIf(change -> change.inode.equals(inode));
    }

    Directory copy() {
        Map<Inode, Inode> copies = new HashMap<>();
        UnaryOperator<Inode> copyOf = inode -> copies.computeIfAbsent(inode, Inode::copy);
        Directory copy = new Directory();
        durable.forEach((name, inode) -> copy.change(null, name, copyOf.apply(inode)));
        copy.sync();
        unsynced.forEach(change -> copy.change(change.oldName, change.newName, copyOf.apply(change.inode)));
        return copy;
    }

    /** The directory and each file have their own luck, as nothing orders one's writes against another's. */
    Directory afterPowerCut(SplittableRandom random) {
        Luck luck = new Luck(random);
        Map<String, Inode> kept = new TreeMap<>(durable);
        for (Change change : unsynced) {
            if (luck.keeps()) {
                change.applyTo(kept);
            }
        }
        Directory survivor = new Directory();
        kept.forEach((name, inode) -> survivor.change(null, name, inode.afterPowerCut(new Luck(random))));
        survivor.sync();
        return survivor;
    }
}
