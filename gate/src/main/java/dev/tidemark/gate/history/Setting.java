package dev.tidemark.gate.history;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;

/** Where and how a run measured. Each setting has tracks of its own, so that several can share a history. */
record Setting(String machine, String jdk, boolean paired) {
    /** Puts the settings that are most like this one last. */
    Comparator<Setting> likeness() {
        return Comparator.comparing((Setting other) -> other.paired == paired)
                .thenComparing(other -> other.machine.equals(machine))
                .thenComparing(other -> other.featureRelease().equals(featureRelease()));
    }

    /** Such as 17 for 17.0.15. */
    private String featureRelease() {
        return jdk.replaceFirst("(?s)\\D.*", "");
    }

    /** A sentence for each difference from the setting in which the accepted level was measured. */
    List<String> changesSince(Setting accepted) {
        List<String> changes = new ArrayList<>();
        note(changes, "machine", accepted.machine, machine);
        note(changes, "JDK", accepted.jdk, jdk);
        note(changes, "kind of run", accepted.kind(), kind());
        return changes;
    }

    private String kind() {
        return paired ? "paired" : "result file";
    }

    private static void note(List<String> changes, String what, String then, String now) {
        if (!then.equals(now)) {
            changes.add("The " + what + " differs: " + orUnknown(then) + " at the accepted level, " + orUnknown(now)
                    + " now.");
        }
    }

    private static String orUnknown(String value) {
        return value.isEmpty() ? "not recorded" : value;
    }
}
