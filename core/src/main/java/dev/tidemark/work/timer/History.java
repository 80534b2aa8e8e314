package dev.tidemark.work.timer;

import dev.tidemark.work.shared.Attempts;
import dev.tidemark.work.shared.StoredValue;
import java.time.Instant;

/**
 * What a timer carries from attempt to attempt. The components are the stored fields, in order.
 *
 * @param id the id of this occurrence, which lasts through its retries, or 0 while that is still the id of its row
 * @param firstDueAt the due time before a retry moved it; for a recurring timer, the time of this occurrence
 * @param rule how the timer recurs, as {@link Rule} writes it, or empty if it does not
 * @param schedulingId the id of the scheduling, which lasts through occurrences too, or 0 while that is its row's
 * @param isRedriven whether this occurrence has been a dead letter
 */
public record History(
        long id,
        Instant firstDueAt,
        Attempts attempts,
        String rule,
        long schedulingId,
        boolean isRedriven,
        int priority) {

    public static History fresh(Instant dueAt, String rule, int priority) {
        return new History(0, dueAt, Attempts.NONE, rule, 0, false, priority);
    }

    boolean recurs() {
        return !rule.isEmpty();
    }

    /** Fills in the ids that are still the row's. A scheduling is never younger than its row. */
    History ofRow(long rowId) {
        long scheduling = schedulingId == 0 ? rowId : Math.min(schedulingId, rowId);
        return new History(id == 0 ? rowId : id, firstDueAt, attempts, rule, scheduling, isRedriven, priority);
    }

    /** That of the same scheduling's next occurrence. */
    public History next(Instant occurrence) {
        return new History(0, occurrence, Attempts.NONE, rule, schedulingId, false, priority);
    }

    /** That of this dead letter, once it takes the place of a timer with the other history. */
    History redrivenInto(History other) {
        return new History(id, firstDueAt, Attempts.NONE, other.rule, other.schedulingId, true, priority);
    }

    public History with(Instant firstDue, Attempts counted) {
        return new History(id, firstDue, counted, rule, schedulingId, isRedriven, priority);
    }

    /** Must come last in a value, since it leaves out the last fields where they say nothing new. */
    public StoredValue.Writer writeTo(StoredValue.Writer out) {
        out.number(id).time(firstDueAt);
        out.number(attempts.ended()).number(attempts.failures()).number(attempts.crashes());
        out.text(attempts.lastError()).text(rule);
        if (schedulingId != id || isRedriven || priority != 0) {
            out.number(schedulingId).flag(isRedriven);
        }
        return priority == 0 ? out : out.number(priority);
    }

    public static History read(StoredValue.Reader in) {
        long id = in.number();
        return new History(
                id,
                in.time(),
                new Attempts(in.number(), in.number(), in.number(), in.text()),
                in.text(),
                in.hasMore() ? in.number() : id,
                in.hasMore() && in.flag(),
                in.hasMore() ? (int) in.number() : 0);
    }
}
