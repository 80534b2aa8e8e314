package dev.tidemark.work.timer;

import dev.tidemark.Key;
import dev.tidemark.work.shared.StoredValue;
import java.time.Instant;

/**
 * What a timer carries from attempt to attempt. The components are the stored fields, in order.
 *
 * @param id the id of this occurrence, which lasts through its retries, or 0 while that is still the id of its row
 * @param firstDueAt the due time before a retry moved it, or before an occurrence was put off
 * @param attempts how many have ended, in any way
 * @param failures how many of them threw or timed out
 * @param crashes how many the process did not survive, since the handler last returned or failed
 * @param lastError empty if there is none
 * @param rule how the timer recurs, as {@link Recurrences} writes it, or empty if it does not
 * @param schedulingId the id of the scheduling, which lasts through occurrences too, or 0 while that is its row's
 * @param isRedriven whether this occurrence has been a dead letter
 */
public record History(
        long id,
        Instant firstDueAt,
        long attempts,
        long failures,
        long crashes,
        String lastError,
        String rule,
        long schedulingId,
        boolean isRedriven) {
    private static final int MAX_ERROR_CHARS = 500;

    public static History none(Instant dueAt) {
        return fresh(dueAt, "");
    }

    public static History fresh(Instant dueAt, String rule) {
        return new History(0, dueAt, 0, 0, 0, "", rule, 0, false);
    }

    public boolean recurs() {
        return !rule.isEmpty();
    }

    /** Fills in the ids that are still the row's. A scheduling is never younger than its row. */
    public History ofRow(long rowId) {
        long scheduling = schedulingId == 0 ? rowId : Math.min(schedulingId, rowId);
        return new History(
                id == 0 ? rowId : id, firstDueAt, attempts, failures, crashes, lastError, rule, scheduling, isRedriven);
    }

    /** That of the same scheduling's next occurrence. */
    public History next(Instant occurrence) {
        return new History(0, occurrence, 0, 0, 0, "", rule, schedulingId, false);
    }

    /** That of this dead letter, once it takes the place of a timer with the other history. */
    History redrivenInto(History other) {
        return new History(id, firstDueAt, 0, 0, 0, "", other.rule, other.schedulingId, true);
    }

    /** After an attempt that does not count towards the limit. */
    public History kept() {
        return after(failures, 0, lastError);
    }

    public History cutShort(String error) {
        return after(failures, crashes, error);
    }

    public History failed(String error) {
        return after(failures + 1, 0, error);
    }

    public History crashed() {
        return after(failures, crashes + 1, "The process ended during the attempt");
    }

    private History after(long failuresNow, long crashesNow, String error) {
        return new History(
                id, firstDueAt, attempts + 1, failuresNow, crashesNow, brief(error), rule, schedulingId, isRedriven);
    }

    public static String brief(String error) {
        return error.substring(0, Math.min(error.length(), MAX_ERROR_CHARS));
    }

    /** Must come last in a value, since it leaves out the last two fields where they say nothing new. */
    public StoredValue.Writer writeTo(StoredValue.Writer out) {
        out.number(id)
                .key(Key.of(firstDueAt))
                .number(attempts)
                .number(failures)
                .number(crashes)
                .text(lastError)
                .text(rule);
        return schedulingId == id && !isRedriven
                ? out
                : out.number(schedulingId).flag(isRedriven);
    }

    public static History read(StoredValue.Reader in) {
        long id = in.number();
        return new History(
                id,
                in.key().getInstant(0),
                in.number(),
                in.number(),
                in.number(),
                in.text(),
                in.text(),
                in.hasMore() ? in.number() : id,
                in.hasMore() && in.flag());
    }
}
