package dev.tidemark.work.shared;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.util.List;

/** The name of every index and watermark that a workflow keeps. These are part of the stored format. */
public enum StoredName {
    DRAIN_LAPS("tidemark.drain/"),
    TIMERS_DUE("tidemark.timers.due/"),
    TIMERS_LOOKUP("tidemark.timers.lookup/"),
    TIMERS_LAPS("tidemark.timers.laps/"),
    TIMERS_RUNNING("tidemark.timers.running/"),
    TIMERS_READY("tidemark.timers.ready/"),
    TIMERS_DEAD("tidemark.timers.dead/"),
    TIMERS_DEAD_HISTORY("tidemark.timers.dead.history/"),
    TIMERS_OWNER("tidemark.timers/"),
    BACKFILL("tidemark.backfill/"),
    BACKFILL_CHECKED("tidemark.backfill.checked/"),
    BACKFILL_FAILED("tidemark.backfill.failed/"),
    BACKFILL_FINISHED("tidemark.backfill.finished/"),
    BACKFILL_FRONTIER("tidemark.backfill.frontier/"),
    BACKFILL_JOB("tidemark.backfill.job/"),
    BACKFILL_LIST("tidemark.backfill.list/"),
    BACKFILL_OWED("tidemark.backfill.late/"),
    BACKFILL_STARTED("tidemark.backfill.started/"),
    BACKFILL_TURN("tidemark.backfill.turn/"),
    BACKFILL_POSITIONS("tidemark.backfill.positions/");

    /** Leaves room for the longest prefix within the store's limit on names. */
    private static final int MAX_WORKFLOW_NAME_BYTES = 200;

    private final String prefix;

    StoredName(String prefix) {
        this.prefix = prefix;
    }

    /** The names of the workflows that these indexes or watermarks belong to. */
    public List<String> workflowsAmong(List<String> storedNames) {
        return storedNames.stream()
                .filter(name -> name.startsWith(prefix))
                .map(name -> name.substring(prefix.length()))
                .toList();
    }

    public String of(String workflowName) {
        int bytes = requireNonNull(workflowName, "name").getBytes(UTF_8).length;
        if (bytes == 0 || bytes > MAX_WORKFLOW_NAME_BYTES) {
            throw new IllegalArgumentException(
                    "A workflow's name takes 1 to " + MAX_WORKFLOW_NAME_BYTES + " UTF-8 bytes, not " + bytes);
        }
        return prefix + workflowName;
    }
}
