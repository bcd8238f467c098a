package io.github.flinkworkday.simulator;

import java.math.BigDecimal;

/** An amount with its currency, which only XML carries. */
public record Money(BigDecimal amount, String currency) {
    public static Money of(String amount, String currency) {
        return new Money(new BigDecimal(amount), currency);
    }
}
