/** Tidemark: an embedded, off-heap, ordered store. Start at {@link dev.tidemark.Store}. */
module dev.tidemark {
    requires static org.jspecify;
    requires jdk.jfr;
    requires jdk.management;
    requires jdk.unsupported;

    exports dev.tidemark;
    exports dev.tidemark.map;
    exports dev.tidemark.table;
    exports dev.tidemark.work;
}
