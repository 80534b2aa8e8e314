package dev.tidemark.gate.run;

import dev.tidemark.gate.jmh.BenchmarkId;
import dev.tidemark.gate.support.BadInputException;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;

/** The user's flags for JMH, and what a paired run adds to them. */
public final class JmhFlags {
    private static final Set<String> RESERVED = Set.of("-f", "-rf", "-rff", "-o", "-l", "-lp");
    private static final Set<String> SELECTING = Set.of("-p", "-bm");

    private final List<String> flags;

    public JmhFlags(List<String> given) {
        for (String flag : given) {
            if (RESERVED.contains(name(flag))) {
                throw new BadInputException(
                        "the gate sets JMH's " + name(flag) + " itself. For the number of forks, use --forks.");
            }
        }
        flags = new ArrayList<>(given);
        if (given.stream().noneMatch(flag -> flag.matches("(-prof=)?gc(:.*)?"))) {
            flags.addAll(List.of("-prof", "gc"));
        }
    }

    List<String> all() {
        return flags;
    }

    /** The flags that run only this mode and these parameters. JMH adds repeated flags up, so the user's must go. */
    public List<String> narrowedTo(BenchmarkId id) {
        List<String> narrowed = new ArrayList<>();
        for (int i = 0; i < flags.size(); i++) {
            String flag = flags.get(i);
            boolean isSelection = SELECTING.contains(name(flag)) || (i > 0 && SELECTING.contains(flags.get(i - 1)));
            if (!isSelection) {
                narrowed.add(flag);
            }
        }
        narrowed.addAll(List.of("-bm", id.mode().label()));
        id.params().forEach((param, value) -> {
            // JMH would split such a value. It can only come from an annotation, where JMH finds it again.
            if (!value.contains(",")) {
                narrowed.addAll(List.of("-p", param + "=" + value));
            }
        });
        return narrowed;
    }

    private static String name(String flag) {
        return flag.split("=", 2)[0];
    }
}
