package dev.tidemark.gate.report;

import java.util.List;

/** A whole report, before it takes a format. */
public record Document(String title, String summary, List<String> warnings, List<Section> sections) {}
