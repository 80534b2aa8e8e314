package dev.tidemark.work;

import dev.tidemark.SalvageReport;
import dev.tidemark.SalvageReport.WorkKind;
import dev.tidemark.SalvageReport.WorkLoss;
import dev.tidemark.Store;
import dev.tidemark.repair.Repair;
import dev.tidemark.work.backfill.BackfillRepair;
import dev.tidemark.work.drain.DrainRecords;
import dev.tidemark.work.shared.StoredName;
import dev.tidemark.work.timer.TimerRepair;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** Makes the queues, drains and backfills in a salvaged copy consistent. {@link Store#salvage} loads it by name. */
final class WorkRepair implements BiFunction<Store, SalvageReport, List<WorkLoss>> {
    private record Job(String workflow, BiConsumer<Repair, String> mend) {}

    @Override
    public List<WorkLoss> apply(Store copy, SalvageReport report) {
        List<String> names = Stream.of(copy.indexNames(), copy.watermarkNames(), report.doubtfulWatermarks())
                .flatMap(List::stream)
                .toList();
        return Stream.of(
                        jobs(names, TimerRepair::mend, TimerRepair.NAMED_BY),
                        jobs(copy.indexNames(), WorkRepair::mendDrain, List.of(StoredName.DRAIN_LAPS)),
                        jobs(names, BackfillRepair::mend, BackfillRepair.NAMED_BY))
                .flatMap(List::stream)
                .flatMap(job ->
                        Repair.run(copy, report, job.workflow, repair -> job.mend.accept(repair, job.workflow))
                                .stream())
                .toList();
    }

    private static List<Job> jobs(List<String> names, BiConsumer<Repair, String> mend, List<StoredName> namedBy) {
        return namedBy.stream()
                .flatMap(stored -> stored.workflowsAmong(names).stream())
                .distinct()
                .sorted()
                .map(workflow -> new Job(workflow, mend))
                .toList();
    }

    private static void mendDrain(Repair repair, String name) {
        if (DrainRecords.restartLaps(repair, StoredName.DRAIN_LAPS.of(name))) {
            repair.note(WorkKind.DRAIN_POSITIONS, "Each range starts again from its front, with no failures counted");
        }
    }
}
