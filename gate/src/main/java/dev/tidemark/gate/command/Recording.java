package dev.tidemark.gate.command;

import dev.tidemark.gate.history.History;
import dev.tidemark.gate.history.HistoryFile;
import dev.tidemark.gate.history.Run;
import dev.tidemark.gate.history.Score;
import dev.tidemark.gate.judge.Drift;
import dev.tidemark.gate.judge.Outcome;
import dev.tidemark.gate.judge.Rules;
import dev.tidemark.gate.judge.Side;
import dev.tidemark.gate.run.Repository;
import dev.tidemark.gate.support.Workspace;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that keep a history. */
final class Recording {
    @Option(
            names = "--history",
            paramLabel = "FILE",
            description = "Append the run to this JSON Lines file, and fail if a level has drifted past its threshold.")
    private @Nullable Path file;

    @Option(names = "--accept", description = "With --history, take this run as the new level.")
    private boolean accept;

    @Option(
            names = "--machine",
            paramLabel = "NAME",
            description = "With --history, where the run was measured (default: this processor, cores and system).")
    private @Nullable String machine;

    @Option(names = "--commit", paramLabel = "ID", description = "With --history, what was measured (default: HEAD).")
    private @Nullable String commit;

    @Nullable
    Path file() {
        return file;
    }

    /** Finds a mistake before a long run, and notes the commit before the user can move on from it. */
    void prepare(Path project) {
        if (file == null) {
            Gate.require(
                    !accept && machine == null && commit == null,
                    "--accept, --machine and --commit go with --history.");
            return;
        }
        Gate.require(Files.notExists(file) || Files.isWritable(file), file + ": cannot be written.");
        HistoryFile.read(file);
        if (machine == null || commit == null) {
            try (Workspace workspace = new Workspace()) {
                machine = Objects.requireNonNullElseGet(machine, () -> Machine.describe(workspace));
                commit = Objects.requireNonNullElseGet(
                        commit,
                        () -> Repository.around(project)
                                .map(git -> git.head(workspace, Objects.requireNonNull(file)))
                                .orElse(""));
            }
        }
    }

    /** Adds the history's verdicts to an outcome. The names of the builds are empty for result files. */
    Outcome record(Outcome outcome, Side base, Side next, String baseBuild, String newBuild, Rules rules) {
        if (file == null) {
            return outcome;
        }
        Run run = new Run(
                Run.FORMAT,
                Instant.now().truncatedTo(ChronoUnit.MILLIS).toString(),
                Objects.requireNonNull(commit),
                Objects.requireNonNull(machine),
                accept,
                baseBuild,
                newBuild,
                Score.of(base, next, !baseBuild.isEmpty(), rules));
        boolean alone = outcome.findings().isEmpty();
        Gate.require(!alone || !run.results().isEmpty(), next.source() + ": has no score that is a measurement.");
        HistoryFile before = HistoryFile.append(file, run);
        History history = History.of(before.runs());
        history.add(run);
        List<Drift> drifts = new ArrayList<>(history.drifts());
        if (alone) {
            drifts.addAll(history.missing(rules));
        }
        List<String> notes = new ArrayList<>(before.damage());
        notes.addAll(history.notes());
        if (alone && before.runs().isEmpty() && !accept) {
            notes.add(file + " held no run, so this one sets the level. To start a history with a pass, add --accept.");
        }
        return (accept ? outcome.accepted() : outcome).with(drifts, notes);
    }
}
