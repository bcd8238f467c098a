package io.github.flinkworkday.connector.testing;

import io.github.flinkworkday.connector.table.WorkdayTableFactory;

import java.io.Serializable;
import java.time.Clock;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneId;
import java.time.ZoneOffset;

/** The connector with a calendar that tests set, as {@code 'connector' = 'workday-dated'}. */
public final class DatedTableFactory extends WorkdayTableFactory {
    public static volatile Instant now = Instant.EPOCH;

    public static void setToday(LocalDate today) {
        now = today.atTime(12, 0).atZone(ZoneId.of("America/Los_Angeles")).toInstant();
    }

    @Override
    public String factoryIdentifier() {
        return "workday-dated";
    }

    @Override
    protected Clock calendar() {
        return new Calendar();
    }

    private static final class Calendar extends Clock implements Serializable {
        @Override
        public Instant instant() {
            return now;
        }

        @Override
        public ZoneId getZone() {
            return ZoneOffset.UTC;
        }

        @Override
        public Clock withZone(ZoneId zone) {
            throw new UnsupportedOperationException();
        }
    }
}
