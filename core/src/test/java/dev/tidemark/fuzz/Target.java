package dev.tidemark.fuzz;

import java.util.List;

/** A decoder under test. It throws if the decoder gives an undocumented exception or an inconsistent answer. */
interface Target {
    List<String> NAMES = List.of("token", "key", "range", "log", "record");

    static Target named(String name) {
        return switch (name) {
            case "token" -> new SavedForms.Tokens();
            case "key" -> new SavedForms.Keys();
            case "range" -> new SavedForms.Ranges();
            case "log" -> new LogTargets.Framing();
            case "record" -> new LogTargets.Records();
            default -> throw new IllegalArgumentException("There is no target '" + name + "', only " + NAMES);
        };
    }

    /** Valid inputs to start from. */
    List<byte[]> seeds();

    /** Returns whether the decoder accepted the input. */
    boolean accepts(byte[] input);
}
