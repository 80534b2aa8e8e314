package dev.tidemark.cli.measure;

import dev.tidemark.cli.suite.Checkout;
import dev.tidemark.gate.judge.Comparison;
import dev.tidemark.gate.judge.Outcome;
import dev.tidemark.gate.judge.Rules;
import dev.tidemark.gate.judge.Side;
import dev.tidemark.gate.output.Outputs;
import dev.tidemark.gate.run.Build;
import dev.tidemark.gate.run.JmhFlags;
import dev.tidemark.gate.run.JmhJar;
import dev.tidemark.gate.run.PairedRun;
import dev.tidemark.gate.stats.Noise;
import dev.tidemark.gate.support.BadInputException;
import dev.tidemark.gate.support.Workspace;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.regex.Pattern;
import java.util.regex.PatternSyntaxException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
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
            "       tidemark gate [OPTIONS] --run BASE.jar NEW.jar [PATTERN] [-- JMH_FLAGS]",
            "       tidemark gate [OPTIONS] --against GIT_REF [PATTERN] [-- JMH_FLAGS]",
            "       tidemark gate --counts [--update]"
        },
        sortOptions = false,
        // Picocli's default of 1 would report a crash as a regression.
        exitCodeOnExecutionException = 2,
        exitCodeListHeading = "Exit codes:%n",
        exitCodeList = {"0:pass", "1:regression, or a benchmark is missing", "2:bad input", "3:inconclusive"})
public final class GateCommand implements Callable<Integer> {
    @Spec
    private CommandSpec spec;

    @Parameters(hidden = true)
    private List<String> arguments = new ArrayList<>();

    @Option(names = "--run", description = "Run two JMH jars in alternating forks and compare them.")
    private boolean run;

    @Option(
            names = "--against",
            paramLabel = "GIT_REF",
            description = "Build this revision of Tidemark and run it against the working copy.")
    private @Nullable String revision;

    @Option(
            names = "--forks",
            paramLabel = "N",
            description = "Forks per side that screen each benchmark in a paired run (default: 4).")
    private @Nullable Integer forks;

    @Option(names = "--counts", description = "Measure Tidemark's pages and bytes against results/counts.json.")
    private boolean counts;

    @Option(names = "--update", description = "With --counts, rewrite the baseline.")
    private boolean update;

    @Mixin
    private Rules rules = new Rules();

    @Mixin
    private Outputs outputs = new Outputs();

    @Override
    public Integer call() {
        checkOptions();
        if (counts) {
            return gateCounts();
        }
        Outcome outcome = revision != null ? against(revision) : run ? runJars() : compareFiles();
        outputs.publish(outcome, spec.commandLine().getOut());
        return outcome.exitCode();
    }

    private void checkOptions() {
        require(
                Stream.of(run, revision != null, counts)
                                .filter(chosen -> chosen)
                                .count()
                        <= 1,
                "choose one of --run, --against and --counts.");
        require(counts || !update, "--update goes with --counts.");
        require(forks == null || run || revision != null, "--forks goes with --run or --against.");
        require(forks == null || (forks >= 1 && forks <= Noise.MAX_FORKS), "--forks must be from 1 to 1000.");
        rules.check();
    }

    private Outcome compareFiles() {
        require(arguments.size() == 2, "gate takes two result files, BASE.json NEW.json. See --help for other uses.");
        require(arguments.stream().noneMatch(argument -> argument.endsWith(".jar")), "to compare two jars, add --run.");
        Path base = Path.of(arguments.get(0));
        Path next = Path.of(arguments.get(1));
        outputs.check(base, next);
        return Comparison.ofFiles(Side.read(base), Side.read(next), rules);
    }

    private Outcome runJars() {
        List<String> operands = operands();
        require(operands.size() == 2 || operands.size() == 3, "--run takes BASE.jar NEW.jar [PATTERN].");
        Path base = Path.of(operands.get(0));
        Path next = Path.of(operands.get(1));
        String pattern = operands.size() == 3 ? checked(operands.get(2)) : ".*";
        JmhFlags flags = new JmhFlags(jmhFlags());
        outputs.check(base, next);
        try (Workspace workspace = new Workspace()) {
            return pair(
                    jar(base.toString(), base, pattern, flags, workspace),
                    jar(next.toString(), next, pattern, flags, workspace));
        }
    }

    private Outcome against(String baseRevision) {
        List<String> operands = operands();
        require(operands.size() <= 1, "--against takes GIT_REF [PATTERN].");
        String pattern = operands.isEmpty() ? Checkout.DEFAULT_SELECTION : checked(operands.get(0));
        JmhFlags flags = new JmhFlags(jmhFlags());
        Checkout checkout = Checkout.current();
        Path next = checkout.benchmarks();
        outputs.check(next);
        try (Workspace workspace = new Workspace()) {
            progress("Building " + baseRevision);
            Path base = checkout.build(baseRevision, workspace);
            return pair(
                    jar(baseRevision, base, pattern, flags, workspace),
                    jar("the working copy", next, pattern, flags, workspace));
        }
    }

    private static Build jar(String name, Path jar, String pattern, JmhFlags flags, Workspace workspace) {
        return new JmhJar(name, jar, pattern, flags, workspace, command -> Checkout.withOwnData(command, workspace));
    }

    private Outcome pair(Build base, Build next) {
        return new PairedRun(base, next, rules, forks == null ? PairedRun.DEFAULT_FORKS : forks, this::progress).run();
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

    private static String checked(String pattern) {
        try {
            return Pattern.compile(pattern).pattern();
        } catch (PatternSyntaxException e) {
            throw new BadInputException(
                    "'" + pattern + "' is not a regular expression: " + e.getDescription() + ".", e);
        }
    }

    private void progress(String message) {
        spec.commandLine().getErr().println(message);
    }

    private static void require(boolean condition, String message) {
        if (!condition) {
            throw new BadInputException(message);
        }
    }
}
