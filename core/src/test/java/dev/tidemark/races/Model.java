package dev.tidemark.races;

/** A workflow beside what the manual says of it. */
interface Model {
    /** Makes one call, with any others that land inside it. */
    void step();

    /** Checks that the store holds what the model does. */
    void compare();

    /** Checks that the work which is left gets done once nothing interferes. */
    void finish();
}
