package dev.tidemark.linear;

import java.util.function.Predicate;

/**
 * Something that took effect at one moment between two ticks of a shared clock.
 *
 * @param effect applies it to a model, and returns whether the model gives the result that was seen
 */
record Event(String description, long start, long end, Predicate<State> effect) {
    @Override
    public String toString() {
        return String.format("%4d..%-4d %s", start, end, description);
    }
}
