package dev.tidemark.work;

import dev.tidemark.Key;
import java.time.Instant;

/**
 * What a timer carries from attempt to attempt. The components are the stored fields, in order.
 *
 * @param id the id of the scheduling, or 0 while that is still the id of its row
 * @param firstDueAt the due time before a retry moved it, or before an occurrence was put off
 * @param attempts how many have ended, in any way
 * @param failures how many of them threw or timed out
 * @param crashes how many the process did not survive, since the handler last returned or failed
 * @param lastError empty if there is none
 * @param rule how the timer recurs, as {@link Recurrences} writes it, or empty if it does not
 */
record History(long id, Instant firstDueAt, long attempts, long failures, long crashes, String lastError, String rule) {
    private static final int MAX_ERROR_CHARS = 500;

    static History none(Instant dueAt) {
        return fresh(dueAt, "");
    }

    static History fresh(Instant dueAt, String rule) {
        return new History(0, dueAt, 0, 0, 0, "", rule);
    }

    boolean recurs() {
        return !rule.isEmpty();
    }

    History withId(long schedulingId) {
        return new History(schedulingId, firstDueAt, attempts, failures, crashes, lastError, rule);
    }

    /** After an attempt that does not count towards the limit. */
    History kept() {
        return after(failures, 0, lastError);
    }

    History cutShort(String error) {
        return after(failures, crashes, error);
    }

    History failed(String error) {
        return after(failures + 1, 0, error);
    }

    History crashed() {
        return after(failures, crashes + 1, "The process ended during the attempt");
    }

    private History after(long failuresNow, long crashesNow, String error) {
        return new History(id, firstDueAt, attempts + 1, failuresNow, crashesNow, brief(error), rule);
    }

    static String brief(String error) {
        return error.substring(0, Math.min(error.length(), MAX_ERROR_CHARS));
    }

    StoredValue.Writer writeTo(StoredValue.Writer out) {
        return out.number(id)
                .key(Key.of(firstDueAt))
                .number(attempts)
                .number(failures)
                .number(crashes)
                .text(lastError)
                .text(rule);
    }

    static History read(StoredValue.Reader in) {
        return new History(
                in.number(), in.key().getInstant(0), in.number(), in.number(), in.number(), in.text(), in.text());
    }
}
