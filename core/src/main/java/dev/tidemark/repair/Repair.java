package dev.tidemark.repair;

import dev.tidemark.Key;
import dev.tidemark.Row;
import dev.tidemark.SalvageReport;
import dev.tidemark.SalvageReport.Kind;
import dev.tidemark.SalvageReport.Loss;
import dev.tidemark.SalvageReport.WorkKind;
import dev.tidemark.SalvageReport.WorkLoss;
import dev.tidemark.Store;
import dev.tidemark.TidemarkException;
import dev.tidemark.Transaction;
import dev.tidemark.UnsupportedFormatException;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** The repair of one workflow in a salvaged copy: its transaction, what is known of the damage, and what it has lost. */
public final class Repair {
    private final Transaction tx;
    private final SalvageReport report;
    private final String workflow;
    private final List<Loss> doubts;
    private final Map<WorkKind, LostKeys> lost = new EnumMap<>(WorkKind.class);

    private Repair(Transaction tx, SalvageReport report, String workflow) {
        this.tx = tx;
        this.report = report;
        this.workflow = workflow;
        this.doubts = report.losses().stream()
                .filter(loss -> loss.kind() == Kind.DOUBTFUL_ROWS)
                .toList();
    }

    /** Runs {@code body} as one commit. A row that it cannot read leaves this workflow as it was, and stops no other. */
    public static List<WorkLoss> run(Store copy, SalvageReport report, String workflow, Consumer<Repair> body) {
        try {
            return copy.compute(tx -> {
                Repair repair = new Repair(tx, report, workflow);
                body.accept(repair);
                return repair.lost.values().stream().map(LostKeys::toLoss).toList();
            });
        } catch (RuntimeException failure) {
            if (failure instanceof TidemarkException && !(failure instanceof UnsupportedFormatException)) {
                throw failure;
            }
            String why = "It has rows that this release did not write, so it was copied unchecked: " + failure;
            return List.of(new WorkLoss(WorkKind.UNCHECKED, workflow, 0, List.of(), Optional.empty(), why));
        }
    }

    public Transaction tx() {
        return tx;
    }

    /** The losses that name this index. */
    public List<Loss> lossesIn(String index) {
        return report.losses().stream()
                .filter(loss -> loss.index().equals(Optional.of(index)))
                .toList();
    }

    /** Whether the index may lack rows or have old ones, through its own pages or through missing commits. */
    public boolean isDamaged(String index) {
        return report.losses().stream().anyMatch(loss -> concerns(loss, index));
    }

    public boolean isDoubtful(String watermark) {
        return report.doubtfulWatermarks().contains(watermark);
    }

    /** Whether the row may have been deleted or overwritten. */
    public boolean isDoubtful(String index, Row row) {
        return doubts.stream()
                .anyMatch(loss -> concerns(loss, index) && loss.range().contains(row.key(), row.id()));
    }

    /** Whether a damaged page may have taken a row with this key. */
    public boolean mayLack(String index, Key key) {
        return lossesIn(index).stream()
                .anyMatch(loss ->
                        loss.kind() != Kind.DOUBTFUL_ROWS && loss.range().contains(key, loss.idAtMost()));
    }

    /**
     * For a row whose partner in another index is absent: whether both had been deleted, and salvage brought this one
     * back. Otherwise the partner was lost.
     */
    public boolean cameBack(String index, Row row, String partnerIndex, Key partner) {
        return isDoubtful(index, row) && !mayLack(partnerIndex, partner);
    }

    private static boolean concerns(Loss loss, String index) {
        return loss.index().orElse(index).equals(index);
    }

    /** Reports one lost item. All of a kind share the first's description. */
    public void lose(WorkKind kind, Key key, String description) {
        lose(kind, description).add(tx, key);
    }

    /** Reports a loss that has no items. */
    public void note(WorkKind kind, String description) {
        lose(kind, description);
    }

    private LostKeys lose(WorkKind kind, String description) {
        return lost.computeIfAbsent(kind, unused -> new LostKeys(kind, workflow, description));
    }
}
