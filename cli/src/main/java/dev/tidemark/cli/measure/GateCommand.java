package dev.tidemark.cli.measure;

import dev.tidemark.cli.suite.Checkout;
import dev.tidemark.gate.command.Gate;
import dev.tidemark.gate.judge.Outcome;
import dev.tidemark.gate.support.BadInputException;
import dev.tidemark.gate.support.Workspace;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

/** Fails a build on a performance regression: {@code tidemark gate base.json new.json}. */
@Command(
        name = "gate",
        description = "Fails on a performance regression in any JMH suite.",
        customSynopsis = {
            "tidemark gate [OPTIONS] BASE.json NEW.json",
            "       tidemark gate [OPTIONS] --history FILE NEW.json",
            "       tidemark gate [OPTIONS] --run BASE.jar NEW.jar [PATTERN] [-- JMH_FLAGS]",
            "       tidemark gate [OPTIONS] --against GIT_REF [PATTERN] [-- JMH_FLAGS]",
            "       tidemark gate --counts [--update]"
        },
        sortOptions = false,
        // Picocli's default of 1 would report a crash as a regression.
        exitCodeOnExecutionException = 2,
        exitCodeListHeading = "Exit codes:%n",
        exitCodeList = {"0:pass", "1:regression or drift, or a benchmark is missing", "2:bad input", "3:inconclusive"})
public final class GateCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    @Parameters(hidden = true)
    private List<String> arguments = new ArrayList<>();

    @Mixin
    private Gate gate = new Gate();

    @Option(names = "--counts", description = "Measure Tidemark's pages and bytes against results/counts.json.")
    private boolean counts;

    @Option(names = "--update", description = "With --counts, rewrite the baseline.")
    private boolean update;

    @Override
    public Integer call() {
        if (counts) {
            return gateCounts();
        }
        require(!update, "--update goes with --counts.");
        Outcome outcome = gate.run(
                operands(),
                jmhFlags(),
                Checkout.project(gate.buildsProject()),
                spec.commandLine().getErr()::println);
        gate.publish(outcome, spec.commandLine().getOut());
        return outcome.exitCode();
    }

    private int gateCounts() {
        boolean onlyOwnOptions = spec.commandLine().getParseResult().matchedOptions().stream()
                .map(OptionSpec::longestName)
                .allMatch(List.of("--counts", "--update")::contains);
        require(arguments.isEmpty() && onlyOwnOptions, "--counts takes nothing but --update.");
        try (Workspace workspace = new Workspace()) {
            int exitCode = workspace.run(Checkout.current().countGate(update));
            (exitCode <= 1 ? spec.commandLine().getOut() : spec.commandLine().getErr()).print(workspace.output());
            return Math.min(exitCode, 2);
        }
    }

    private List<String> operands() {
        return arguments.subList(0, arguments.size() - jmhFlags().size());
    }

    private List<String> jmhFlags() {
        List<String> typed = spec.commandLine().getParseResult().originalArgs();
        int dashes = typed.indexOf(spec.parser().endOfOptionsDelimiter());
        return dashes < 0 ? List.of() : typed.subList(dashes + 1, typed.size());
    }

    private static void require(boolean condition, String message) {
        if (!condition) {
            throw new BadInputException(message);
        }
    }
}
