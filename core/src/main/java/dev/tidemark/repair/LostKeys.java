package dev.tidemark.repair;

import dev.tidemark.Column;
import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.SalvageReport.WorkKind;
import dev.tidemark.SalvageReport.WorkLoss;
import dev.tidemark.Transaction;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.IntStream;

/** The keys of one kind that a workflow has lost. Too many for the report go to an index of the copy, off the heap. */
final class LostKeys {
    private static final int MAX_IN_REPORT = 1000;
    private static final byte[] NO_VALUE = {};

    private final WorkKind kind;
    private final String workflow;
    private final String description;
    private final String listName;
    private final List<Key> first = new ArrayList<>();
    private long count;

    LostKeys(WorkKind kind, String workflow, String description) {
        this.kind = kind;
        this.workflow = workflow;
        this.description = description;
        this.listName = "tidemark.lost." + kind.name().toLowerCase(Locale.ROOT) + "/" + workflow;
    }

    void add(Transaction tx, Key key) {
        if (count < MAX_IN_REPORT) {
            first.add(key);
        } else {
            if (count == MAX_IN_REPORT) {
                // An earlier salvage may have left one.
                tx.dropIndex(listName);
                Index list = tx.index(listName, columnsOf(key));
                first.forEach(earlier -> list.put(earlier, NO_VALUE));
            }
            tx.index(listName).put(key, NO_VALUE);
        }
        count++;
    }

    private static Column[] columnsOf(Key key) {
        return IntStream.range(0, key.size())
                .mapToObj(part -> new Column("part" + part, key.type(part)))
                .toArray(Column[]::new);
    }

    WorkLoss toLoss() {
        Optional<String> listedIn = count > MAX_IN_REPORT ? Optional.of(listName) : Optional.empty();
        return new WorkLoss(kind, workflow, count, first, listedIn, description);
    }
}
