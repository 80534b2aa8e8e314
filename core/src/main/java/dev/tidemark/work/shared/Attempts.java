package dev.tidemark.work.shared;

/**
 * The count of attempts at one timer, row or parent. A timer stores it in its history, and the others in a {@link Ledger}.
 *
 * @param ended how many have ended, in any way
 * @param failures how many of them threw or timed out
 * @param crashes how many the process did not survive, since the handler last returned or failed
 * @param lastError empty if there is none
 */
public record Attempts(long ended, long failures, long crashes, String lastError) {
    public static final Attempts NONE = new Attempts(0, 0, 0, "");

    public Attempts after(Ending ending) {
        return switch (ending.kind()) {
            case DONE, AGAIN -> NONE;
            case KEEP, DEFER -> new Attempts(ended + 1, failures, 0, lastError);
            case FAILED, DEAD -> new Attempts(ended + 1, failures + 1, 0, ending.error());
            case CRASHED, CRASHED_IN_GROUP, CRASHED_IN_QUARANTINE, CRASHED_ALONE ->
                new Attempts(ended + 1, failures, crashes + 1, ending.error());
            case STOPPED -> new Attempts(ended + 1, failures, crashes, ending.error());
            case SKIPPED -> this;
        };
    }
}
