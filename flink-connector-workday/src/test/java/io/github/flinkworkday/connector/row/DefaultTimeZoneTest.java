package io.github.flinkworkday.connector.row;

import io.github.flinkworkday.connector.testing.Decoding;

import org.apache.flink.types.Row;

import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.List;
import java.util.TimeZone;

import static org.assertj.core.api.Assertions.assertThat;

class DefaultTimeZoneTest {
    private final TimeZone original = TimeZone.getDefault();

    @AfterEach
    void restoreTheZone() {
        TimeZone.setDefault(original);
    }

    @ParameterizedTest
    @ValueSource(strings = {"UTC", "Asia/Tokyo"})
    void theZoneOfTheJvmChangesNoValue(String zone) throws IOException {
        TimeZone.setDefault(TimeZone.getTimeZone(zone));

        List<Row> rows =
                Decoding.of(
                                "Posted DATE, Shown TIMESTAMP(3), Bare TIMESTAMP_LTZ(3), Summer TIMESTAMP_LTZ(3), Winter TIMESTAMP_LTZ(3)")
                        .entries(
                                """
                                {'Posted':'2026-01-15-08:00',
                                 'Shown':'2026-01-15T23:45:00-08:00',
                                 'Bare':'2026-01-15T23:45:00',
                                 'Summer':'2026-11-01T01:30:00-07:00',
                                 'Winter':'2026-11-01T01:10:00-08:00'}""");

        assertThat(rows)
                .containsExactly(
                        Row.of(
                                LocalDate.parse("2026-01-15"),
                                LocalDateTime.parse("2026-01-15T23:45:00"),
                                Instant.parse("2026-01-16T07:45:00Z"),
                                Instant.parse("2026-11-01T08:30:00Z"),
                                Instant.parse("2026-11-01T09:10:00Z")));
    }
}
