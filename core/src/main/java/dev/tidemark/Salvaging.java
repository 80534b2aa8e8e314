package dev.tidemark;

import dev.tidemark.internal.catalog.IndexDefinition;
import dev.tidemark.internal.file.Disk;
import dev.tidemark.internal.salvage.Finding;
import dev.tidemark.internal.salvage.Salvage;
import dev.tidemark.internal.store.Tuning;
import java.util.Optional;
import java.util.OptionalLong;

/** Runs a salvage, and gives its bytes their meaning as keys and ranges. */
final class Salvaging {
    private Salvaging() {}

    static SalvageReport run(Disk from, Disk to, Tuning tuning) {
        Salvage salvage = Salvage.run(from, to, tuning, Salvaging::fits);
        return new SalvageReport(
                salvage.rows(), salvage.findings().stream().map(Salvaging::loss).toList());
    }

    private static boolean fits(IndexDefinition index, byte[] key) {
        try {
            Key.fromBytes(new Key(index.columnTypes(), key).toBytes());
            return true;
        } catch (IllegalArgumentException otherColumns) {
            return false;
        }
    }

    private static SalvageReport.Loss loss(Salvage.Located located) {
        Finding finding = located.finding();
        long types = located.columnTypes();
        return new SalvageReport.Loss(
                SalvageReport.Kind.valueOf(finding.kind().name()),
                Optional.ofNullable(finding.index()),
                new Range(finding.bounds(), types, false, Range.ANY_INDEX),
                Optional.ofNullable(located.keyBelow()).map(bytes -> new Key(types, bytes)),
                Optional.ofNullable(located.keyAbove()).map(bytes -> new Key(types, bytes)),
                finding.rows() < 0 ? OptionalLong.empty() : OptionalLong.of(finding.rows()),
                finding.cause());
    }
}
