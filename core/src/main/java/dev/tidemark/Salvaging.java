package dev.tidemark;

import dev.tidemark.SalvageReport.Loss;
import dev.tidemark.SalvageReport.WorkLoss;
import dev.tidemark.internal.catalog.Catalog;
import dev.tidemark.internal.catalog.IndexDefinition;
import dev.tidemark.internal.file.Disk;
import dev.tidemark.internal.salvage.Finding;
import dev.tidemark.internal.salvage.Salvage;
import dev.tidemark.internal.store.Tuning;
import java.lang.reflect.Constructor;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.stream.Stream;

/** Runs a salvage, gives its bytes their meaning as keys and ranges, and has the workflows repair their rows. */
final class Salvaging {
    /** Workflows lie above this package and have no public call for it, so their repairs are loaded by name. */
    private static final List<String> REPAIRS = List.of(
            "dev.tidemark.work.WorkRepair", "dev.tidemark.map.ExpiringRepair", "dev.tidemark.table.TableRepair");

    private static final String WORKFLOW_PREFIX = "tidemark.";

    private Salvaging() {}

    static SalvageReport run(Disk from, Disk to, Tuning tuning) {
        return Salvage.run(from, to, tuning, Salvaging::fits, (salvage, copy) -> {
            List<Loss> losses = salvage.findings().stream().map(Salvaging::loss).toList();
            SalvageReport report = new SalvageReport(salvage.rows(), losses, salvage.doubtfulWatermarks(), List.of());
            Catalog names = salvage.catalog();
            boolean hasWorkflows = Stream.of(
                            names.indexes().names(), names.watermarks().names())
                    .flatMap(List::stream)
                    .anyMatch(name -> name.startsWith(WORKFLOW_PREFIX));
            return hasWorkflows ? repair(copy, tuning, names, report) : report;
        });
    }

    /** The guards are lifted meanwhile, since the repairs write for every owner. */
    private static SalvageReport repair(Disk disk, Tuning tuning, Catalog names, SalvageReport report) {
        Map<String, List<String>> guards = new TreeMap<>();
        names.guards()
                .forEach((name, owner) -> guards.computeIfAbsent(owner, unused -> new ArrayList<>())
                        .add(name));
        try (Store copy = Store.open(disk, Options.defaults().withDurability(Durability.BUFFERED), tuning)) {
            copy.write(tx -> guards.keySet().forEach(((RunningTransaction) tx).transaction()::release));
            List<WorkLoss> work = new ArrayList<>();
            REPAIRS.forEach(name -> work.addAll(load(name).apply(copy, report)));
            copy.write(tx -> guards.forEach(((RunningTransaction) tx).transaction()::acquire));
            return new SalvageReport(copy.verify().rows(), report.losses(), report.doubtfulWatermarks(), work);
        }
    }

    @SuppressWarnings("unchecked")
    private static BiFunction<Store, SalvageReport, List<WorkLoss>> load(String repair) {
        try {
            Constructor<?> constructor = Class.forName(repair).getDeclaredConstructor();
            constructor.setAccessible(true);
            return (BiFunction<Store, SalvageReport, List<WorkLoss>>) constructor.newInstance();
        } catch (ReflectiveOperationException missing) {
            throw new LinkageError("Salvage needs the class " + repair, missing);
        }
    }

    private static boolean fits(IndexDefinition index, byte[] key) {
        try {
            Key.fromBytes(new Key(index.columnTypes(), key).toBytes());
            return true;
        } catch (IllegalArgumentException otherColumns) {
            return false;
        }
    }

    private static Loss loss(Salvage.Located located) {
        Finding finding = located.finding();
        long types = located.columnTypes();
        return new Loss(
                SalvageReport.Kind.valueOf(finding.kind().name()),
                Optional.ofNullable(finding.index()),
                new Range(finding.bounds(), types, false, Range.ANY_INDEX),
                Optional.ofNullable(located.keyBelow()).map(bytes -> new Key(types, bytes)),
                Optional.ofNullable(located.keyAbove()).map(bytes -> new Key(types, bytes)),
                finding.rows() < 0 ? OptionalLong.empty() : OptionalLong.of(finding.rows()),
                finding.cause());
    }
}
