package io.github.flinkworkday.benchmarks.result;

import javax.annotation.Nullable;

/**
 * How a cost is compared with its baseline, and what the comparison should give.
 *
 * @param speed whether the ratio is the baseline's cost over ours, rather than ours over it
 * @param bound the least speed or the greatest cost, or null if the ratio is only reported
 */
public record Target(boolean speed, @Nullable Double bound) {
    public static final Target ANY_COST = new Target(false, null);
    public static final Target ANY_SPEED = new Target(true, null);

    public static Target speedAtLeast(double ratio) {
        return new Target(true, ratio);
    }

    public static Target costAtMost(double ratio) {
        return new Target(false, ratio);
    }

    @Override
    public String toString() {
        return bound == null ? "" : (speed ? "≥ " : "≤ ") + Cost.rounded(bound);
    }
}
