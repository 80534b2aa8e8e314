/** Tidemark: an embedded, off-heap, ordered store. Start at {@link dev.tidemark.Store}. */
module dev.tidemark {
    requires static org.jspecify;
    requires jdk.jfr;
    requires jdk.management;

    exports dev.tidemark;
    exports dev.tidemark.map;
    exports dev.tidemark.work;
}
