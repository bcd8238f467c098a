package io.github.flinkworkday.benchmarks.result;

import java.lang.management.ManagementFactory;
import java.util.OptionalDouble;

/**
 * One row of the results: our cost beside that of a baseline from the same run.
 *
 * @param load the machine's load average over the last minute of the measurement
 */
public record Figure(
        String work, Cost cost, String baseline, Cost baselineCost, Target target, double load) {

    /** A figure that was measured just now. */
    public static Figure of(
            String work, Cost cost, String baseline, Cost baselineCost, Target target) {
        double load = ManagementFactory.getOperatingSystemMXBean().getSystemLoadAverage();
        return new Figure(work, cost, baseline, baselineCost, target, load);
    }

    Figure withoutTarget() {
        return new Figure(
                work, cost, baseline, baselineCost, new Target(target.speed(), null), load);
    }

    /** The greatest cost that meets the target. */
    OptionalDouble allowance() {
        Double bound = target.bound();
        return bound == null
                ? OptionalDouble.empty()
                : OptionalDouble.of(baselineCost.amount() * (target.speed() ? 1 / bound : bound));
    }

    boolean missed() {
        return cost.amount() > allowance().orElse(Double.POSITIVE_INFINITY);
    }

    String ratio() {
        return target.speed()
                ? Cost.rounded(baselineCost.amount() / cost.amount()) + " × as fast"
                : Cost.rounded(cost.amount() / baselineCost.amount()) + " × as much";
    }
}
