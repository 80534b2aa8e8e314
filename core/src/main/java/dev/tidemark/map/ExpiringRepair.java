package dev.tidemark.map;

import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.SalvageReport;
import dev.tidemark.SalvageReport.WorkKind;
import dev.tidemark.SalvageReport.WorkLoss;
import dev.tidemark.Store;
import dev.tidemark.Transaction;
import dev.tidemark.map.ExpiringRows.Stored;
import dev.tidemark.repair.Repair;
import java.util.List;
import java.util.function.BiFunction;

/** Gives each entry in a salvaged copy exactly one due row again. {@link Store#salvage} loads it by name. */
final class ExpiringRepair implements BiFunction<Store, SalvageReport, List<WorkLoss>> {
    @Override
    public List<WorkLoss> apply(Store copy, SalvageReport report) {
        return ExpiringRows.among(copy.indexNames()).stream()
                .flatMap(rows -> Repair.run(copy, report, rows.name(), repair -> mend(repair, rows)).stream())
                .toList();
    }

    private static void mend(Repair repair, ExpiringRows rows) {
        Transaction tx = repair.tx();
        Index due = rows.createDue(tx);
        if (!tx.hasIndex(rows.entries())) {
            due.stream(Range.all()).forEach(row -> lose(repair, Key.fromBytes(row.value())));
            rows.drop(tx);
            return;
        }
        Index entries = tx.index(rows.entries());
        entries.stream(Range.all()).forEach(row -> {
            Key dueKey = Stored.of(row).dueKey();
            if (due.get(dueKey).isPresent()) {
                return;
            }
            if (repair.cameBack(rows.entries(), row, rows.due(), dueKey)) {
                entries.delete(row.key());
            } else {
                due.put(dueKey, row.key().toBytes());
            }
        });
        if (due.count(Range.all()) > entries.count(Range.all())) {
            due.stream(Range.all()).forEach(row -> removeIfStray(repair, rows, row));
        }
    }

    private static void removeIfStray(Repair repair, ExpiringRows rows, Row dueRow) {
        Transaction tx = repair.tx();
        Key key = Key.fromBytes(dueRow.value());
        long entryId = dueRow.key().getLong(1);
        Row entry = tx.index(rows.entries()).get(key).orElse(null);
        // The page in hand can have a row that an earlier step removed.
        if ((entry != null && entry.id() == entryId) || !tx.index(rows.due()).delete(dueRow.key())) {
            return;
        }
        if (entry == null) {
            if (!repair.cameBack(rows.due(), dueRow, rows.entries(), key)) {
                lose(repair, key);
            }
        } else if (entry.id() < entryId) {
            // The due row shows that this value was overwritten.
            rows.remove(tx, Stored.of(entry));
            lose(repair, key);
        }
    }

    private static void lose(Repair repair, Key key) {
        repair.lose(WorkKind.ENTRIES, key, "These entries are gone. Put them again");
    }
}
