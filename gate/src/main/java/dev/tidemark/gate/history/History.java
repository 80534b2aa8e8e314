package dev.tidemark.gate.history;

import dev.tidemark.gate.history.Track.Setting;
import dev.tidemark.gate.judge.Drift;
import dev.tidemark.gate.judge.Rules;
import dev.tidemark.gate.judge.Series;
import dev.tidemark.gate.judge.Verdict;
import dev.tidemark.gate.stats.Samples;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** Runs, sorted into tracks. */
public final class History {
    /** The chance that noise alone fails a suite's history in one run: 1% in a hundred runs. */
    private static final double FALSE_ALARM_RATE = 0.01 / 100;

    /** Each track is tested over many stretches of runs. They overlap so much that they cost about this many tests. */
    private static final int TESTS_PER_TRACK = 2;

    /** With fewer benchmarks, those that truly changed could pass for the suite's noise. */
    private static final int MIN_SUITE = 5;

    private final Map<Track.Key, Track> tracks = new LinkedHashMap<>();
    private final Map<Setting, List<Double>> suiteVariances = new HashMap<>();
    private final Map<Setting, List<Track>> latestTracks = new HashMap<>();

    /** Those measured since the last accepted run, so that a retry does not forget one that is missing. */
    private final Map<Setting, Set<Track>> expectedTracks = new HashMap<>();

    private final Set<Setting> latestSettings = new LinkedHashSet<>();
    private final List<Track> vanished = new ArrayList<>();
    private int runs;
    private boolean isAccepted;

    public static History of(List<Run> runs) {
        History history = new History();
        runs.forEach(history::add);
        return history;
    }

    public void add(Run run) {
        runs++;
        isAccepted = run.accepted();
        Map<Setting, List<Track>> measured = new LinkedHashMap<>();
        for (Score score : run.results()) {
            Setting setting = new Setting(run.machine(), score.jdk(), run.paired());
            Track track = tracks.computeIfAbsent(new Track.Key(setting, score.id(), score.metric()), Track::new);
            track.add(runs, run, score);
            measured.computeIfAbsent(setting, unused -> new ArrayList<>()).add(track);
        }
        latestSettings.clear();
        vanished.clear();
        measured.forEach((setting, suite) -> {
            latestSettings.add(setting);
            Set<Track> expected = expectedTracks.computeIfAbsent(setting, unused -> new LinkedHashSet<>());
            expected.stream().filter(track -> track.last().number() < runs).forEach(vanished::add);
            if (isAccepted) {
                expected.clear();
            }
            expected.addAll(suite);
            latestTracks.put(setting, suite);
            noteNoise(setting, suite);
        });
    }

    private void noteNoise(Setting setting, List<Track> suite) {
        Samples changes = new Samples(suite.stream()
                .map(Track::points)
                .filter(points -> points.size() > 1)
                .mapToDouble(points -> points.get(points.size() - 1).value()
                        - points.get(points.size() - 2).value()));
        if (changes.size() >= MIN_SUITE) {
            suiteVariances.computeIfAbsent(setting, unused -> new ArrayList<>()).add(RunNoise.acrossSuite(changes));
        }
    }

    /** The verdict on each time of the latest run. */
    public List<Drift> drifts() {
        return latestSettings.stream()
                .flatMap(setting -> latestTracks.getOrDefault(setting, List.of()).stream())
                .map(this::drift)
                .toList();
    }

    /** The verdict on each time that a comparable run has had since the last accepted one, and the latest lacks. */
    public List<Drift> missing(Rules rules) {
        return vanished.stream()
                .map(track -> {
                    Track.Key key = track.key();
                    Verdict verdict = isAccepted || rules.allowsMissing(Series.label(key.id(), key.metric()))
                            ? Verdict.REMOVED
                            : Verdict.MISSING;
                    String remark = "last measured in " + track.last().name();
                    return new Drift(key.id(), key.metric(), verdict, Double.NaN, Double.NaN, 0, 0, "", "", remark);
                })
                .toList();
    }

    /** Says so when the latest run starts afresh, since a pass then means less than it seems to. */
    public List<String> notes() {
        return latestSettings.stream()
                .filter(setting -> runs > 1
                        && tracks.values().stream()
                                .filter(track -> track.key().setting().equals(setting))
                                .allMatch(track -> track.points().get(0).number() == runs))
                .map(setting -> "The history has no earlier " + (setting.paired() ? "paired run" : "result file")
                        + " from this machine (" + setting.machine() + ") and JDK (" + setting.jdk()
                        + "), so this run sets their level.")
                .toList();
    }

    Drift drift(Track track) {
        Trend trend = trend(track, track.periods() - 1);
        Verdict verdict = track.last().run().accepted() ? Verdict.ACCEPTED : trend.verdict();
        return new Drift(
                track.key().id(),
                track.key().metric(),
                verdict,
                trend.change(),
                track.limit(),
                (int) trend.points().stream().mapToInt(Point::number).distinct().count(),
                trend.began().map(Point::number).orElse(0),
                trend.began().map(point -> point.run().commit()).orElse(""),
                track.acceptedBuild(),
                remark(track, trend));
    }

    private static String remark(Track track, Trend trend) {
        if (trend.began().isEmpty()) {
            return trend.change() > track.limit() + 1e-9 ? "past the limit, but within the noise so far" : "";
        }
        String began = trend.began().get().name();
        return trend.verdict() == Verdict.DRIFTED
                ? "began at " + began
                : "slower since " + began + "; to confirm it, run against the level of "
                        + (track.acceptedBuild().isEmpty()
                                ? trend.points().get(0).name()
                                : "the build " + track.acceptedBuild());
    }

    Trend trend(Track track, int period) {
        Setting setting = track.key().setting();
        List<Double> variances = suiteVariances.getOrDefault(setting, List.of(0.0));
        double suiteVariance = new Samples(variances.stream().mapToDouble(Double::doubleValue)).median();
        int suite = latestTracks.getOrDefault(setting, List.of(track)).size();
        return track.trend(period, suiteVariance, FALSE_ALARM_RATE / TESTS_PER_TRACK / suite);
    }

    Collection<Track> tracks() {
        return tracks.values();
    }
}
