package dev.tidemark.work.backfill;

import dev.tidemark.Key;
import dev.tidemark.Range;
import dev.tidemark.SalvageReport.Kind;
import dev.tidemark.SalvageReport.Loss;
import dev.tidemark.SalvageReport.WorkKind;
import dev.tidemark.repair.Repair;
import dev.tidemark.work.backfill.BackfillRecords.Job;
import dev.tidemark.work.backfill.BackfillView.Writing;
import dev.tidemark.work.shared.Rows;
import dev.tidemark.work.shared.StoredName;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Keeps a job in a salvaged copy from passing over a parent that is not done. Where that is unknown, it runs again. */
public record BackfillRepair(Repair repair, Writing view, BackfillRecords records) {
    public static final List<StoredName> NAMED_BY =
            List.of(StoredName.BACKFILL, StoredName.BACKFILL_JOB, StoredName.BACKFILL_FRONTIER);

    public static void mend(Repair repair, String name) {
        BackfillRepair job = new BackfillRepair(repair, new Writing(repair.tx()), new BackfillRecords(name));
        if (Stream.concat(NAMED_BY.stream(), Stream.of(StoredName.BACKFILL_CHECKED))
                .anyMatch(watermark -> repair.isDoubtful(watermark.of(name)))) {
            job.restart();
        } else if (job.records.knowsParents(job.view)) {
            job.mendTables();
        }
    }

    /** The job went on after a missing commit, which may have held a parent's writes, or noted it as owed. */
    private void restart() {
        long resets = records.job(view).resets();
        records.dropParents(view);
        view.set(records.main, Optional.empty());
        records.putJob(view, new Job(false, false, false, resets, ""));
        note("It starts again from its first parent");
    }

    private void mendTables() {
        String finished = records.finished.name();
        records.createForParents(view, Rows.types(view.index(finished)));
        records.failed.parents(view).forEach(parent -> {
            if (!oweIfLost(parent)) {
                records.failed.remove(view, parent);
            }
        });
        records.positions.parents(view).forEach(parent -> {
            if (!oweIfLost(parent) && !records.isUnfinished(view, parent)) {
                records.positions.remove(view, parent);
            }
        });
        // One that came back behind the frontier would excuse its parent when that next turns up late.
        if (!repair.lossesIn(finished).isEmpty()) {
            records.frontier(view)
                    .ifPresent(
                            frontier -> view.index(finished).stream(Range.all().through(frontier))
                                    .filter(row -> repair.isDoubtful(finished, row))
                                    .forEach(row -> records.finished.remove(view, row.key())));
        }
        missingFrom(records.owed.name()).map(Loss::after).forEach(this::rewindTo);
        if (missingFrom(records.roster.name()).findAny().isPresent()) {
            extendRoster();
        }
        if (Stream.of(records.owed.name(), finished, records.positions.name(), records.roster.name(), records.main)
                .anyMatch(index -> !repair.lossesIn(index).isEmpty())) {
            Job job = records.job(view);
            // So that adopt takes its list again.
            records.putJob(view, new Job(false, job.hasRun(), job.complete(), job.resets(), job.source()));
            note("Parents that were done may run again. It goes on "
                    + records.frontier(view).map(key -> "after " + key).orElse("from its first parent"));
        }
    }

    /** Returns whether the parent is owed now. */
    private boolean oweIfLost(Key parent) {
        if (repair.mayLack(records.owed.name(), parent)) {
            records.owed.add(view, parent);
        }
        return records.owed.contains(view, parent);
    }

    private Stream<Loss> missingFrom(String index) {
        return repair.lossesIn(index).stream().filter(loss -> loss.kind() != Kind.DOUBTFUL_ROWS);
    }

    /** Nothing else says which parents the lost rows owed, so none after {@code bound} counts as passed. */
    private void rewindTo(Optional<Key> bound) {
        for (String watermark : List.of(records.main, StoredName.BACKFILL_FRONTIER.of(records.name))) {
            if (view.watermark(watermark)
                    .filter(key -> !ParentKeys.isThrough(key, bound))
                    .isPresent()) {
                view.set(watermark, bound);
            }
        }
    }

    /** Parents between the roster's end and the frontier would count as done, even those that a later list adds. */
    private void extendRoster() {
        if (view.hasIndex(records.roster.name())) {
            records.frontier(view)
                    .filter(frontier -> !ParentKeys.isThrough(frontier, records.roster.end(view)))
                    .ifPresent(frontier -> records.roster.put(view, List.of(), frontier));
        }
    }

    private void note(String description) {
        repair.note(WorkKind.BACKFILL_PROGRESS, description);
    }
}
