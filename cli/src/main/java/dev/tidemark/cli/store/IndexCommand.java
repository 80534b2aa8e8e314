package dev.tidemark.cli.store;

import dev.tidemark.Store;
import dev.tidemark.gate.support.BadInputException;
import dev.tidemark.gate.support.Terminal;
import dev.tidemark.work.Backfill;
import dev.tidemark.work.BackfillReader;
import dev.tidemark.work.DrainReader;
import java.util.Optional;
import java.util.regex.Pattern;
import picocli.CommandLine.Parameters;

/** A command that takes an index away from its name, which workflows may depend on. */
abstract class IndexCommand extends StoreCommand {
    private static final Pattern WORKFLOW_INDEX =
            Pattern.compile("tidemark\\.(timers|drain|backfill|expiring)[./].*", Pattern.DOTALL);

    @Parameters(index = "1", paramLabel = "INDEX", description = "The index's name.")
    private String indexName;

    abstract void execute(Store store, String index);

    @Override
    final void execute(Progress progress) {
        try (Store store = open()) {
            execute(store, existing(indexName, "index", store.indexNames()));
            for (String drain : DrainReader.names(store)) {
                if (DrainReader.of(store, drain).indexName().equals(indexName)) {
                    err().println("Note: the drain " + Terminal.quote(drain) + " still reads the name "
                            + Terminal.quote(indexName) + ", and cannot open until an index has it.");
                }
            }
        }
    }

    /** A workflow's indexes are whole only together, and a backfill's progress fits only the rows that it was made on. */
    static void requireNoWorkflowNeeds(Store store, String index) {
        if (WORKFLOW_INDEX.matcher(index).matches()) {
            throw new BadInputException(
                    Terminal.quote(index)
                            + " is a name for part of a queue, drain, backfill or expiring map, which would no longer be whole");
        }
        for (String job : BackfillReader.names(store)) {
            BackfillReader.Status status = BackfillReader.of(store, job).status();
            if (status.state() == Backfill.State.RUNNING && status.sourceIndex().equals(Optional.of(index))) {
                throw new BadInputException("the backfill " + Terminal.quote(job) + " is half way through "
                        + Terminal.quote(index) + ". Let it finish, or reset it with 'tidemark backfills --reset'");
            }
        }
    }
}
