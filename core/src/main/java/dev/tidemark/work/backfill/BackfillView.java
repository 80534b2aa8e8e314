package dev.tidemark.work.backfill;

import dev.tidemark.IndexReader;
import dev.tidemark.Key;
import dev.tidemark.Snapshot;
import dev.tidemark.Store;
import dev.tidemark.Transaction;
import dev.tidemark.work.shared.WorkflowCommitter;
import java.util.Optional;
import java.util.function.Function;

/** The store as a backfill sees it, from a snapshot or from inside a commit. */
public sealed interface BackfillView {
    IndexReader index(String name);

    boolean hasIndex(String name);

    Optional<Key> watermark(String name);

    static <T> T read(Store store, Function<BackfillView, T> body) {
        try (Snapshot snapshot = store.snapshot()) {
            return body.apply(new Reading(snapshot));
        }
    }

    /** Commits the job's own records. */
    static <T> T commit(WorkflowCommitter committer, Function<Writing, T> body) {
        return committer.keepBooks(tx -> body.apply(new Writing(tx)));
    }

    record Reading(Snapshot snapshot) implements BackfillView {
        @Override
        public IndexReader index(String name) {
            return snapshot.index(name);
        }

        @Override
        public boolean hasIndex(String name) {
            return snapshot.hasIndex(name);
        }

        @Override
        public Optional<Key> watermark(String name) {
            return snapshot.doneThrough(name);
        }
    }

    record Writing(Transaction tx) implements BackfillView {
        @Override
        public IndexReader index(String name) {
            return tx.index(name);
        }

        @Override
        public boolean hasIndex(String name) {
            return tx.hasIndex(name);
        }

        @Override
        public Optional<Key> watermark(String name) {
            return tx.watermark(name).doneThrough();
        }

        /** Uses a watermark as a variable. */
        public void set(String name, Optional<Key> key) {
            if (!watermark(name).equals(key)) {
                tx.watermark(name).reset();
                key.ifPresent(tx.watermark(name)::advance);
            }
        }
    }
}
