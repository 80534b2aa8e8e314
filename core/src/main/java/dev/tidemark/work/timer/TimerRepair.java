package dev.tidemark.work.timer;

import dev.tidemark.Column;
import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.SalvageReport.WorkKind;
import dev.tidemark.Transaction;
import dev.tidemark.repair.Repair;
import dev.tidemark.work.drain.DrainRecords;
import dev.tidemark.work.shared.Rows;
import dev.tidemark.work.shared.StoredName;
import dev.tidemark.work.shared.StoredValue;
import java.util.List;

/**
 * Gives each timer in a salvaged copy exactly one due row and one lookup row again. The due row has the payload, so a
 * timer survives if that does. Of two rows that disagree, the one with the higher id was written later, and is right.
 */
public record TimerRepair(Repair repair, TimerRows rows, Index due, Index lookup) {
    public static final List<StoredName> NAMED_BY = List.of(
            StoredName.TIMERS_DUE, StoredName.TIMERS_LOOKUP, StoredName.TIMERS_DEAD, StoredName.TIMERS_DEAD_HISTORY);

    public static void mend(Repair repair, String queue) {
        Transaction tx = repair.tx();
        TimerRows rows = TimerRows.of(queue);
        if (tx.hasIndex(rows.lookup()) || tx.hasIndex(rows.due())) {
            rows.create(tx::index, identityColumns(tx, rows));
            new TimerRepair(repair, rows, tx.index(rows.due()), tx.index(rows.lookup())).pairRows();
        }
        DeadLetterRepair.mend(repair, DeadLetters.of(queue));
        DrainRecords.restartLaps(repair, StoredName.TIMERS_LAPS.of(queue));

        // The ready list trusts that it has seen every row up to some id, so the next worker must make it anew.
        tx.dropIndex(StoredName.TIMERS_READY.of(queue));
    }

    private static List<Column> identityColumns(Transaction tx, TimerRows rows) {
        return tx.hasIndex(rows.lookup())
                ? tx.index(rows.lookup()).columns()
                : tx.index(rows.due()).columns().stream().skip(1).toList();
    }

    private void pairRows() {
        Range rebuilt = Range.all().idAbove(lookup.lastId());
        due.stream(Range.all()).forEach(this::matchWithLookup);
        if (lookup.count(Range.all()) > due.count(Range.all())) {
            lookup.stream(Range.all()).forEach(this::removeIfStray);
        }
        lookup.stream(rebuilt)
                .filter(this::hadHistory)
                .forEach(row -> repair.lose(
                        WorkKind.TIMER_HISTORIES,
                        row.key(),
                        "These timers keep their time and payload, but not their id, attempts, priority or recurrence."
                                + " Call repeat for those that recur"));
    }

    private boolean hadHistory(Row lookupRow) {
        Row dueRow = due.get(TimerRows.dueKey(lookupRow)).orElseThrow();
        return TimerRows.hasHistory(StoredValue.reader(dueRow).view().remaining(), dueRow.value().length);
    }

    private void matchWithLookup(Row dueRow) {
        Key identity = TimerRows.identity(dueRow.key());
        Row found = lookup.get(identity).orElse(null);
        if (found == null) {
            keepIf(!repair.cameBack(rows.due(), dueRow, rows.lookup(), identity), dueRow);
            return;
        }
        Key named = TimerRows.dueKey(found);
        if (!named.equals(dueRow.key())) {
            boolean isNewer = dueRow.id() > due.get(named).orElse(found).id();
            if (isNewer) {
                due.delete(named);
            }
            keepIf(isNewer, dueRow);
        } else if (found.id() < dueRow.id() && repair.isDoubtful(rows.lookup(), found)) {
            rows.restoreLookup(repair.tx(), dueRow.key());
        }
    }

    private void keepIf(boolean isCurrent, Row dueRow) {
        if (isCurrent) {
            rows.restoreLookup(repair.tx(), dueRow.key());
        } else {
            due.delete(dueRow.key());
        }
    }

    private void removeIfStray(Row lookupRow) {
        Key dueKey = TimerRows.dueKey(lookupRow);
        if (!Rows.has(due, dueKey)) {
            lookup.delete(lookupRow.key());
            if (!repair.cameBack(rows.lookup(), lookupRow, rows.due(), dueKey)) {
                repair.lose(WorkKind.TIMERS, lookupRow.key(), "These timers are gone. Schedule them again");
            }
        }
    }
}
