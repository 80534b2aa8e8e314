package dev.tidemark.linear;

import static java.util.stream.Collectors.joining;

import java.util.ArrayList;
import java.util.BitSet;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Searches depth first for an order that explains a history, and never visits the same events and state twice. */
final class Checker {
    private record Visit(BitSet placed, State state) {}

    private final List<Event> events;
    private final Set<Visit> visited = new HashSet<>();
    private final List<Event> order = new ArrayList<>();
    private List<Event> longestOrder = List.of();

    private Checker(Collection<Event> history) {
        events = history.stream().sorted(Comparator.comparingLong(Event::start)).toList();
    }

    static void requireLinearizable(Collection<Event> history) {
        Checker checker = new Checker(history);
        if (!checker.extend(new BitSet(), new State())) {
            throw new AssertionError(checker.deadEnd());
        }
    }

    private boolean extend(BitSet placed, State state) {
        if (order.size() > longestOrder.size()) {
            longestOrder = List.copyOf(order);
        }
        // An event can come next only if it began before every other that is left had ended.
        long firstEnd = Long.MAX_VALUE;
        for (int i = placed.nextClearBit(0); i < events.size(); i = placed.nextClearBit(i + 1)) {
            Event event = events.get(i);
            if (event.start() > firstEnd) {
                break;
            }
            firstEnd = Math.min(firstEnd, event.end());
            if (tryNext(i, placed, state.copy())) {
                return true;
            }
        }
        return order.size() == events.size();
    }

    private boolean tryNext(int index, BitSet placed, State state) {
        Event event = events.get(index);
        BitSet withIt = (BitSet) placed.clone();
        withIt.set(index);
        if (!event.effect().test(state) || !visited.add(new Visit(withIt, state.copy()))) {
            return false;
        }
        order.add(event);
        if (extend(withIt, state)) {
            return true;
        }
        order.remove(order.size() - 1);
        return false;
    }

    private String deadEnd() {
        List<Event> left = new ArrayList<>(events);
        left.removeAll(longestOrder);
        Event stuck = left.stream().min(Comparator.comparingLong(Event::end)).orElseThrow();
        return "No order explains " + stuck.description() + "\nThe longest order:\n" + lines(longestOrder)
                + "\nLeft over:\n" + lines(left);
    }

    private static String lines(List<Event> list) {
        return list.stream().map(Event::toString).collect(joining("\n"));
    }
}
