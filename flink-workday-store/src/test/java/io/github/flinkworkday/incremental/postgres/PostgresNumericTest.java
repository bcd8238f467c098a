package io.github.flinkworkday.incremental.postgres;

import org.apache.flink.table.data.DecimalData;

import org.junit.jupiter.api.Test;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.List;
import java.util.Random;

import static org.assertj.core.api.Assertions.assertThat;

class PostgresNumericTest {
    @Test
    void itsTextIsThatOfBigDecimal() {
        PostgresNumeric numerics = new PostgresNumeric();
        Random random = new Random(17);
        for (int precision : new int[] {18, 38}) {
            for (int scale = 0; scale <= precision; scale++) {
                for (int digits = 0; digits <= precision; digits++) {
                    BigInteger limit = BigInteger.TEN.pow(digits);
                    for (BigInteger unscaled :
                            List.of(
                                    limit.divide(BigInteger.TEN),
                                    BigInteger.ONE.subtract(limit),
                                    new BigInteger(128, random).mod(limit))) {
                        BigDecimal number = new BigDecimal(unscaled, scale);
                        assertThat(
                                        numerics.text(
                                                DecimalData.fromBigDecimal(
                                                        number, precision, scale)))
                                .isEqualTo(number.toPlainString());
                    }
                }
            }
        }
    }
}
