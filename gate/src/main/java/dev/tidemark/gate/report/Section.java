package dev.tidemark.gate.report;

import java.util.List;

/** A heading and what stands under it. Tables without rows are dropped. */
public record Section(String title, String note, List<Chart> charts, List<Table> tables) {
    public Section {
        tables = tables.stream().filter(table -> !table.rows().isEmpty()).toList();
    }

    public Section(String title, String note, Table table) {
        this(title, note, List.of(), List.of(table));
    }

    public boolean hasContent() {
        return !charts.isEmpty() || !tables.isEmpty();
    }
}
