package dev.tidemark.work.timer;

import dev.tidemark.Index;
import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.Row;
import dev.tidemark.SalvageReport.Kind;
import dev.tidemark.SalvageReport.WorkKind;
import dev.tidemark.Transaction;
import dev.tidemark.repair.Repair;
import dev.tidemark.work.shared.Attempts;
import dev.tidemark.work.shared.Rows;
import java.time.Instant;

/** Gives each dead letter in a salvaged copy exactly one history again. A letter survives if its payload does. */
record DeadLetterRepair(Repair repair, DeadLetters dead, Index histories) {
    static void mend(Repair repair, DeadLetters dead) {
        Transaction tx = repair.tx();
        boolean hasLetters = tx.hasIndex(dead.letters());
        if (!hasLetters && !tx.hasIndex(dead.histories())) {
            return;
        }
        DeadLetterRepair pairs = new DeadLetterRepair(repair, dead, tx.index(dead.histories(), DeadLetters.ID));
        if (hasLetters) {
            pairs.pairWith(tx.index(dead.letters()));
        } else {
            pairs.removeStrays(Range.all());
        }
    }

    private void pairWith(Index letters) {
        letters.stream(Range.all())
                .filter(letter -> !Rows.has(histories, DeadLetters.id(letter)))
                .forEach(letter -> restoreHistory(letters, letter));
        if (histories.count(Range.all()) > letters.count(Range.all())) {
            // A history does not lead to its letter. Rewriting those that have one leaves the strays with lower ids.
            Range strays = Range.all().idAtMost(histories.lastId());
            letters.stream(Range.all())
                    .map(DeadLetters::id)
                    .forEach(id ->
                            histories.put(id, histories.get(id).orElseThrow().value()));
            removeStrays(strays);
        }
    }

    private void restoreHistory(Index letters, Row letter) {
        Key id = DeadLetters.id(letter);
        if (repair.cameBack(dead.letters(), letter, dead.histories(), id)) {
            letters.delete(letter.key());
            return;
        }
        Attempts unknown = new Attempts(1, 1, 0, "Salvage could not recover the error");
        History history =
                History.fresh(Instant.EPOCH, "", 0).ofRow(id.getLong(0)).with(Instant.EPOCH, unknown);
        histories.put(id, DeadLetters.historyValue(history, Instant.EPOCH));
        repair.lose(
                WorkKind.DEAD_LETTER_HISTORIES,
                letter.key(),
                "These dead letters have lost their times, attempts and errors."
                        + " They can be redriven, unless their timer still recurs");
    }

    private void removeStrays(Range strays) {
        boolean mayLackLetters =
                repair.lossesIn(dead.letters()).stream().anyMatch(loss -> loss.kind() != Kind.DOUBTFUL_ROWS);
        histories.stream(strays)
                .filter(row -> mayLackLetters || !repair.isDoubtful(dead.histories(), row))
                .forEach(row ->
                        repair.lose(WorkKind.DEAD_LETTERS, row.key(), "The dead letters with these ids are gone"));
        histories.deleteRange(strays);
    }
}
