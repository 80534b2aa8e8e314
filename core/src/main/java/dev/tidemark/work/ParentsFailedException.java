package dev.tidemark.work;

import dev.tidemark.Key;
import dev.tidemark.TidemarkException;
import dev.tidemark.work.shared.Ending;
import java.util.Collections;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * Thrown at the end of a slice in which handlers threw. The slice's other work is committed, and later slices try the
 * failed parents again.
 *
 * <pre>{@code
 * try {
 *     backfill.run(parents, slice, handler);
 * } catch (ParentsFailedException e) {
 *     e.failures().forEach((parent, cause) -> log.warn("Will retry " + parent, cause));
 * }
 * }</pre>
 */
public final class ParentsFailedException extends TidemarkException {
    private static final long serialVersionUID = 1;

    private final transient SortedMap<Key, Throwable> failures;
    private final transient BackfillReport report;

    ParentsFailedException(String backfillName, SortedMap<Key, Throwable> failures, BackfillReport report) {
        super(
                "Backfill '" + backfillName + "' failed on parent " + failures.firstKey()
                        + (failures.size() > 1 ? " and " + (failures.size() - 1) + " more: " : ": ")
                        + Ending.failed(failures.values().iterator().next()).error(),
                failures.values().iterator().next());
        this.failures = Collections.unmodifiableSortedMap(new TreeMap<>(failures));
        this.report = report;
    }

    /** What each failed parent's handler, or its writes, threw. */
    public SortedMap<Key, Throwable> failures() {
        return failures;
    }

    /** What the slice got done all the same. */
    public BackfillReport report() {
        return report;
    }
}
