package dev.tidemark.gate.history;

import dev.tidemark.gate.jmh.BenchmarkId;
import java.util.ArrayList;
import java.util.List;

/** One time, over the runs that may be compared with each other. */
final class Track {
    /** Runs are compared only if all of this is the same. */
    record Setting(String machine, String jdk, boolean paired) {}

    record Key(Setting setting, BenchmarkId id, String metric) {}

    private final Key key;
    private final List<Point> points = new ArrayList<>();
    /** Where each accepted level starts. */
    private final List<Integer> starts = new ArrayList<>();

    private double limit;

    Track(Key key) {
        this.key = key;
    }

    void add(int number, Run run, Score score) {
        if (points.isEmpty() || run.accepted()) {
            starts.add(points.size());
        }
        // The first base file is the level to keep. Later ones repeat what the history has.
        if (points.isEmpty()
                && !run.paired()
                && !run.accepted()
                && !score.baseNanos().isEmpty()) {
            points.add(Point.of(number, run, score.baseNanos(), List.of()));
        }
        points.add(Point.of(number, run, score.nanos(), score.baseNanos()));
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

    Trend trend(int period, double suiteVariance, double alpha) {
        int end = period + 1 < starts.size() ? starts.get(period + 1) : points.size();
        List<Point> since = points.subList(starts.get(period), end);
        return key.setting().paired()
                ? new Chain(since, points).trend(limit, alpha)
                : new Levels(since, RunNoise.of(points, suiteVariance)).trend(limit, alpha);
    }
}
