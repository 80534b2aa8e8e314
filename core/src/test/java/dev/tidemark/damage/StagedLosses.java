package dev.tidemark.damage;

import dev.tidemark.Range;
import dev.tidemark.SalvageReport;
import dev.tidemark.SalvageReport.Kind;
import dev.tidemark.SalvageReport.Loss;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;

/** The report that salvage would give, for a test that has changed a workflow's rows as damage would. */
public final class StagedLosses {
    private final List<Loss> losses = new ArrayList<>();

    /** The loss covers the whole index. */
    public StagedLosses add(Kind kind, String index) {
        losses.add(new Loss(
                kind, Optional.of(index), Range.all(), Optional.empty(), Optional.empty(), OptionalLong.empty(), ""));
        return this;
    }

    public SalvageReport report() {
        return new SalvageReport(0, losses);
    }
}
