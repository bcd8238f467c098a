package io.github.flinkworkday.benchmarks.result;

import java.math.BigDecimal;
import java.math.MathContext;

/** What some work took: time, requests or memory. Less is better. */
public record Cost(double amount, String unit) {
    public static Cost seconds(double seconds) {
        return new Cost(seconds, "s");
    }

    static String rounded(double value) {
        return new BigDecimal(value).round(new MathContext(3)).stripTrailingZeros().toPlainString();
    }

    @Override
    public String toString() {
        return rounded(amount) + " " + unit;
    }
}
