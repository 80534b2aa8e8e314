package dev.tidemark.gate.history;

import dev.tidemark.gate.jmh.BenchmarkId;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One time, over the runs of one setting. A time that was measured in another setting before is also held to the level
 * that it had there, until a run in this setting is accepted.
 */
final class Track {
    /** What is measured, in whatever setting. */
    record Time(BenchmarkId id, String metric) {}

    record Key(Setting setting, BenchmarkId id, String metric) {
        Time time() {
            return new Time(id, metric);
        }
    }

    /** Where an accepted level starts, among the scores and among the ratios. */
    private record Start(int point, int ratio) {}

    private final Key key;
    private final List<Point> points = new ArrayList<>();
    private final List<Point> ratios = new ArrayList<>();
    private final List<Start> starts = new ArrayList<>();
    private double limit;

    /** The other setting's runs since its accepted level, followed by this track's own. */
    private @Nullable Track inherited;

    private Setting levelSetting;

    Track(Key key) {
        this.key = key;
        levelSetting = key.setting();
    }

    /** A track for the same time in a new setting, which inherits this one's level. */
    Track continuedIn(Setting setting) {
        Track next = new Track(new Key(setting, key.id(), key.metric()));
        Track source = inherited == null ? this : inherited;
        Start start = source.starts.get(source.periods() - 1);
        Track copy = new Track(next.key);
        copy.starts.add(new Start(0, 0));
        copy.points.addAll(source.points.subList(start.point(), source.points.size()));
        copy.ratios.addAll(source.ratios.subList(start.ratio(), source.ratios.size()));
        next.inherited = copy;
        next.levelSetting = levelSetting;
        return next;
    }

    void add(int number, Run run, Score score) {
        if (run.accepted()) {
            inherited = null;
            levelSetting = key.setting();
        } else if (inherited != null) {
            inherited.add(number, run, score);
        }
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

    /** Whether its only score has nothing to be compared with. */
    boolean isNew() {
        return inherited == null && points.size() == 1 && !last().run().accepted();
    }

    /** Where the accepted level was measured. */
    Setting levelSetting() {
        return levelSetting;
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
        if (inherited != null) {
            return inherited.acceptedBuild();
        }
        Run run = points.get(starts.get(starts.size() - 1).point()).run();
        return run.accepted() ? run.newBuild() : run.baseBuild();
    }

    /** An inherited level from a slower setting must not hide a step in this one. Ratios mean the same in any. */
    Trend trend(int period, double suiteVariance, double alpha) {
        if (inherited == null) {
            return ownTrend(period, suiteVariance, alpha);
        }
        Trend whole = inherited.ownTrend(0, suiteVariance, alpha);
        if (key.setting().paired() || !whole.verdict().passes()) {
            return whole;
        }
        Trend own = ownTrend(0, suiteVariance, alpha);
        return own.verdict().passes() ? whole : own;
    }

    /**
     * In paired runs only the ratios can fail, since the scores also move with the machine. But noise adds up along a
     * chain, so the scores see a slow drift first, and know better where it began.
     */
    private Trend ownTrend(int period, double suiteVariance, double alpha) {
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
        boolean chained = points.subList(start.point(), end.point()).stream()
                .allMatch(point -> point.run().paired());
        boolean open = !chained || trend.began().isPresent() || chain.allowsDriftPast(limit);
        Optional<Point> began = open ? ofScores.get().began() : Optional.empty();
        return began.map(trend::suspectedSince).orElse(trend);
    }
}
