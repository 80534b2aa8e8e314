package dev.tidemark.gate.judge;

import dev.tidemark.gate.jmh.JmhResult;
import java.util.Comparator;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Finds the methods of a {@code @Group}. JMH's files list them as secondary metrics, just like {@code @AuxCounters},
 * so they are known by how the group's score is made of theirs.
 */
final class Members {
    /** Past this many candidates, trying every subset would take too long. */
    private static final int MAX_SEARCHED = 12;

    private static final double ROUNDING = 1e-3;

    private Members() {}

    static List<String> of(JmhResult group) {
        if (group.id().threads() < 2) {
            return List.of();
        }
        List<String> candidates = group.secondaries().entrySet().stream()
                .filter(entry -> entry.getValue().unit().equals(group.primary().unit()))
                .map(entry -> entry.getKey())
                .filter(name -> name.codePoints().allMatch(Character::isJavaIdentifierPart))
                .toList();
        if (candidates.size() < 2) {
            return List.of();
        }
        return group.unit().isRate() ? addingUp(group, candidates) : averaging(group, candidates);
    }

    /** Throughputs add up. Counters of a member's outcomes can too, but it takes more of them. */
    private static List<String> addingUp(JmhResult group, List<String> candidates) {
        if (candidates.size() > MAX_SEARCHED) {
            return addsUp(group, candidates) ? candidates : List.of();
        }
        return IntStream.range(0, 1 << candidates.size())
                .mapToObj(bits -> IntStream.range(0, candidates.size())
                        .filter(i -> (bits >> i & 1) != 0)
                        .mapToObj(candidates::get)
                        .toList())
                .filter(names -> names.size() >= 2 && addsUp(group, names))
                .min(Comparator.comparingDouble((List<String> names) -> Math.max(1e-9, gap(group, names)))
                        .thenComparingInt(List::size))
                .orElse(List.of());
    }

    private static boolean addsUp(JmhResult group, List<String> names) {
        return names.size() <= group.id().threads() && gap(group, names) <= ROUNDING;
    }

    private static double gap(JmhResult group, List<String> names) {
        double sum = names.stream().mapToDouble(name -> score(group, name)).sum();
        return Math.abs(sum / group.primary().score() - 1);
    }

    /** Times are averaged, so members lie on both sides of the group. A counter of some operations lies above. */
    private static List<String> averaging(JmhResult group, List<String> candidates) {
        var scores = candidates.stream().mapToDouble(name -> score(group, name)).summaryStatistics();
        double whole = group.primary().score();
        return scores.getMin() <= whole && whole <= scores.getMax() ? candidates : List.of();
    }

    private static double score(JmhResult group, String name) {
        return group.secondary(name).orElseThrow().score();
    }
}
