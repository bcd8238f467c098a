package io.github.flinkworkday.benchmarks.warehouse;

import io.github.flinkworkday.benchmarks.result.Cost;
import io.github.flinkworkday.benchmarks.result.Figure;
import io.github.flinkworkday.benchmarks.result.Target;

import java.util.concurrent.Callable;

/** The shortest times, in seconds, of two things that took turns and so met the same noise. */
record BestTimes(double ours, double baseline) {
    static BestTimes of(int rounds, Callable<Double> ours, Callable<Double> baseline)
            throws Exception {
        BestTimes best = new BestTimes(Double.MAX_VALUE, Double.MAX_VALUE);
        for (int round = 0; round < rounds; round++) {
            best =
                    new BestTimes(
                            Math.min(best.ours, ours.call()),
                            Math.min(best.baseline, baseline.call()));
        }
        return best;
    }

    Figure figure(String work, String baselineName, Target target) {
        return Figure.of(work, Cost.seconds(ours), baselineName, Cost.seconds(baseline), target);
    }
}
