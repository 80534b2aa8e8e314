package dev.tidemark.gate.history;

import dev.tidemark.gate.history.Trend.Step;
import dev.tidemark.gate.judge.Verdict;
import dev.tidemark.gate.stats.Noise;
import dev.tidemark.gate.stats.Samples;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The trend of paired runs, whose ratios multiply. A run hangs on the build that was its base, so that three runs
 * against one base do not add up. A base that the history has not seen is taken to be the previous run's new build.
 */
final class Chain {
    /** A change before the runs under test counts only as far as it exceeds this many of its standard errors. */
    private static final double EARLIER_Z = 2;

    /** Stretches of a chain overlap less than those of plain scores, and so cost this many times more tests. */
    private static final int STRETCHES = 8;

    private final List<Point> points;
    private final double pairVariance;
    private final int freedom;
    private final List<Link> links = new ArrayList<>();

    /** A build, with its distance from the accepted one and the variance of that. */
    private record Link(@Nullable Link base, Point point, double level, double variance) {}

    /** @param track all runs, including those before {@code points}, to measure the noise by */
    Chain(List<Point> points, List<Point> track) {
        this.points = points;
        pairVariance = Point.pooledVariance(track);
        freedom = Point.freedom(track);
        Point first = points.get(0);
        Link accepted = new Link(null, first, 0, 0);
        Map<String, Link> builds = new HashMap<>();
        if (first.run().accepted()) {
            builds.put(first.run().baseBuild(), new Link(accepted, first, -first.value(), variance(first)));
            builds.put(first.run().newBuild(), accepted);
            links.add(accepted);
        }
        for (Point point : points.subList(links.size(), points.size())) {
            Link previous = links.isEmpty() ? accepted : links.get(links.size() - 1);
            Link base = builds.computeIfAbsent(point.run().baseBuild(), unseen -> previous);
            // A build against itself measures only noise.
            boolean same = point.run().baseBuild().equals(point.run().newBuild());
            Link link = same
                    ? base
                    : new Link(base, point, base.level() + point.value(), base.variance() + variance(point));
            builds.put(point.run().newBuild(), link);
            links.add(link);
        }
    }

    private double variance(Point point) {
        return Math.max(pairVariance, point.forkVariance()) / point.forks();
    }

    Trend trend(double limit, double alpha) {
        Point first = points.get(0);
        double accepted = first.base() + (first.run().accepted() ? first.value() : 0);
        Samples values = new Samples(links.stream().mapToDouble(link -> accepted + link.level()));
        Link last = links.get(links.size() - 1);
        double critical = freedom == 0 ? Double.POSITIVE_INFINITY : Noise.critical(freedom, alpha / STRETCHES);
        Point began = null;
        double change = last.level();
        double strongest = 0;
        for (Link link = last; link.base() != null; link = link.base()) {
            Link before = link.base();
            double rise = last.level() - before.level();
            double z = rise / Math.sqrt(Math.max(1e-18, last.variance() - before.variance()));
            double drift = rise + beyondNoise(before);
            // Of the stretches that fail, the one to name is the clearest that is past the limit by itself.
            double strength = rise > limit ? z : 1 - 1 / z;
            if (drift > limit + 1e-9 && z > critical && strength > strongest) {
                strongest = strength;
                began = link.point();
                change = last.level() > limit ? last.level() : drift;
            }
        }
        return new Trend(
                points,
                values,
                steps(values),
                accepted,
                change,
                began == null ? Verdict.OK : Verdict.DRIFTED,
                Optional.ofNullable(began));
    }

    /** Whether the ratios leave room for a drift past the limit. */
    boolean allowsDriftPast(double limit) {
        Link last = links.get(links.size() - 1);
        return last.level() + EARLIER_Z * Math.sqrt(last.variance()) > limit;
    }

    /** Noise adds up along a chain, and must neither hide a later drift nor swell it. */
    private static double beyondNoise(Link link) {
        return Math.copySign(
                Math.max(0, Math.abs(link.level()) - EARLIER_Z * Math.sqrt(link.variance())), link.level());
    }

    /** These are only drawn. A chain wanders further than one link's noise, which must not be cut into steps. */
    private List<Step> steps(Samples values) {
        return new Steps(values, Math.max(1e-6, pairVariance / 2)).find();
    }
}
