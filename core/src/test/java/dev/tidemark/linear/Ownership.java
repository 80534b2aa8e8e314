package dev.tidemark.linear;

/** Which thread's owner, if any, guards what the threads share. A thread keeps only its latest owner. */
record Ownership(Client client) {
    private static final String HOLDER = "holder";
    private static final String EPOCH = "epoch";

    /** Returns whether the epoch is higher than every one before it. */
    boolean acquire(State state, Object epoch) {
        state.set(HOLDER, client.number);
        return epoch instanceof Long number && state.raise(EPOCH, number);
    }

    void release(State state) {
        state.set(HOLDER, 0);
    }

    boolean isMine(State state) {
        return state.get(HOLDER) == client.number;
    }

    boolean isFree(State state) {
        return state.get(HOLDER) == 0;
    }
}
