package dev.tidemark.kafka;

/**
 * What a store's bytes mean. Files of one layout cannot be read as another.
 *
 * @param segmentMs how much time one group of rows covers, or 0 in a key-value store
 */
record Layout(String kind, Values values, long segmentMs, boolean hasDuplicates, boolean hasTimeIndex) {
    /** What Kafka's wrappers put in a value. */
    enum Values {
        PLAIN,
        TIMESTAMPED,
        HEADERS
    }

    boolean hasSegments() {
        return segmentMs > 0;
    }

    /** This text is stored, so changing it rebuilds every store. */
    String description() {
        return kind + " store of " + values + " values"
                + (hasSegments() ? ", segments of " + segmentMs + " ms" : "")
                + (hasDuplicates ? ", duplicates" : "")
                + (hasTimeIndex ? ", time index" : "");
    }
}
