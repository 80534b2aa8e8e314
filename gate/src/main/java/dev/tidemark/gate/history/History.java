package dev.tidemark.gate.history;

import dev.tidemark.gate.history.Track.Time;
import dev.tidemark.gate.judge.Drift;
import dev.tidemark.gate.judge.Rules;
import dev.tidemark.gate.judge.Series;
import dev.tidemark.gate.judge.Verdict;
import dev.tidemark.gate.stats.Samples;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Runs, sorted into tracks. */
public final class History {
    /** The chance that noise alone fails a suite's history in one run: 1% in a hundred runs. */
    private static final double FALSE_ALARM_RATE = 0.01 / 100;

    /** Each track is tested over many stretches of runs. They overlap so much that they cost about this many tests. */
    private static final int TESTS_PER_TRACK = 2;

    /** With fewer benchmarks, those that truly changed could pass for the suite's noise. */
    private static final int MIN_SUITE = 5;

    private final Map<Track.Key, Track> tracks = new LinkedHashMap<>();
    private final Map<Time, List<Track>> tracksOfTime = new HashMap<>();
    private final Map<Setting, List<Double>> suiteVariances = new HashMap<>();
    private final Map<Setting, List<Track>> latestTracks = new HashMap<>();

    /** Those measured since the last accepted run, so that a retry does not forget one that is missing. */
    private final Map<Setting, Map<Time, Track>> expectedTracks = new HashMap<>();

    private final Set<Setting> latestSettings = new LinkedHashSet<>();
    private final Map<Time, Track> vanished = new LinkedHashMap<>();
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
        Set<Time> times = new HashSet<>();
        for (Score score : run.results()) {
            Setting setting = new Setting(run.machine(), score.jdk(), run.paired());
            if (!expectedTracks.containsKey(setting)) {
                expectedTracks.put(setting, expectedInClosest(setting));
            }
            Track track = tracks.computeIfAbsent(new Track.Key(setting, score.id(), score.metric()), this::newTrack);
            track.add(runs, run, score);
            times.add(track.key().time());
            measured.computeIfAbsent(setting, unused -> new ArrayList<>()).add(track);
        }
        latestSettings.clear();
        vanished.clear();
        measured.forEach((setting, suite) -> {
            latestSettings.add(setting);
            Map<Time, Track> expected = expectedTracks.computeIfAbsent(setting, unused -> new LinkedHashMap<>());
            vanished.putAll(expected);
            if (isAccepted) {
                expected.clear();
            }
            suite.forEach(track -> expected.put(track.key().time(), track));
            latestTracks.put(setting, suite);
            noteNoise(setting, suite);
        });
        vanished.keySet().removeAll(times);
    }

    private Track newTrack(Track.Key key) {
        List<Track> others = tracksOfTime.computeIfAbsent(key.time(), unused -> new ArrayList<>());
        Track track = closest(key.setting(), others.stream())
                .map(other -> other.continuedIn(key.setting()))
                .orElseGet(() -> new Track(key));
        others.add(track);
        return track;
    }

    private Map<Time, Track> expectedInClosest(Setting setting) {
        return new LinkedHashMap<>(
                closest(setting, latestTracks.values().stream().flatMap(List::stream))
                        .map(other -> expectedTracks.get(other.key().setting()))
                        .orElse(Map.of()));
    }

    /** The latest of the tracks whose setting is most like this one. */
    private static Optional<Track> closest(Setting setting, Stream<Track> others) {
        return others.max(Comparator.comparing((Track other) -> other.key().setting(), setting.likeness())
                .thenComparingInt(other -> other.last().number()));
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
        return latest().map(this::drift).toList();
    }

    private Stream<Track> latest() {
        return latestSettings.stream().flatMap(setting -> latestTracks.getOrDefault(setting, List.of()).stream());
    }

    /** The verdict on each time that a comparable run has had since the last accepted one, and the latest lacks. */
    public List<Drift> missing(Rules rules) {
        return vanished.values().stream()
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

    /** Names a change of setting since the accepted level: in the first run after it, and in each that fails. */
    public List<String> notes() {
        return latest().filter(track -> track.points().get(0).number() == runs
                        || !drift(track).verdict().passes())
                .flatMap(track -> track.key().setting().changesSince(track.levelSetting()).stream())
                .distinct()
                .toList();
    }

    Drift drift(Track track) {
        Trend trend = trend(track, track.periods() - 1);
        Verdict verdict =
                track.last().run().accepted() ? Verdict.ACCEPTED : track.isNew() ? Verdict.ADDED : trend.verdict();
        return new Drift(
                track.key().id(),
                track.key().metric(),
                verdict,
                track.isNew() ? Double.NaN : trend.change(),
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
