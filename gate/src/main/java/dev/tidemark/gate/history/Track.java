package dev.tidemark.gate.history;

import dev.tidemark.gate.jmh.BenchmarkId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;

/** One time, over the runs that may be compared with each other. */
final class Track {
    /** Runs are compared only if all of this is the same. */
    record Setting(String machine, String jdk, boolean paired) {}

    record Key(Setting setting, BenchmarkId id, String metric) {}

    /** Where an accepted level starts, among the scores and among the ratios. */
    private record Start(int point, int ratio) {}

    private final Key key;
    private final List<Point> points = new ArrayList<>();
    private final List<Point> ratios = new ArrayList<>();
    private final List<Start> starts = new ArrayList<>();
    private double limit;

    Track(Key key) {
        this.key = key;
    }

    void add(int number, Run run, Score score) {
        if (points.isEmpty() || run.accepted()) {
            starts.add(new Start(points.size(), ratios.size()));
        }
        // The first base is the level to keep. Later ones repeat what the history has.
        if (points.isEmpty() && !run.accepted() && !score.baseNanos().isEmpty()) {

            points.add(Point.of(number, run, score.baseNanos()));
        }
        points.add(Point.of(number, run, score.nanos()));
        if (run.paired()) {
            ratios.add(Point.ofRatio(number, run, score));
        }
        limit = Math.log1p(score.threshold());
    }

    Key key() {
        return key;
    }

    List<Point> points() {
        return points;
    }

    Point last() {
        return points.get(points.size() - 1);
    }

    /** That of the latest run. */
    double limit() {
        return limit;
    }

    /** How many levels were accepted, counting the first. */
    int periods() {
        return starts.size();
    }

    /** What the latest level was measured on: a commit, or the fingerprint of a jar. Empty for result files. */
    String acceptedBuild() {
        Run run = points.get(starts.get(starts.size() - 1).point()).run();
        return run.accepted() ? run.newBuild() : run.baseBuild();
    }

    /**
     * In paired runs only the ratios can fail, since the scores also move with the machine. But noise adds up along a
     * chain, so the scores see a slow drift first, and know better where it began.
     */
    Trend trend(int period, double suiteVariance, double alpha) {
        Start start = starts.get(period);
        Start end = period + 1 < starts.size() ? starts.get(period + 1) : new Start(points.size(), ratios.size());
        Supplier<Trend> ofScores =
                () -> new Levels(points.subList(start.point(), end.point()), RunNoise.of(points, suiteVariance))
                        .trend(limit, alpha);
        if (!key.setting().paired()) {
            return ofScores.get();
        }
        Chain chain = new Chain(ratios.subList(start.ratio(), end.ratio()), ratios);
        Trend trend = chain.trend(limit, alpha);
        boolean open = trend.began().isPresent() || chain.allowsDriftPast(limit);
        Optional<Point> began = open ? ofScores.get().began() : Optional.empty();
        return began.map(trend::suspectedSince).orElse(trend);
    }
}
