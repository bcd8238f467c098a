package io.github.flinkworkday.simulator;

import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.temporal.ChronoUnit;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

/**
 * Writes Pacific date-times. Finding the offset and the day would take longer than all the rest of
 * a row, so this reuses the text of the last hour it saw. The clocks change only on the hour.
 */
final class MomentFormat {
    private static final int HOUR_SECONDS = 3600;

    private final boolean optionalMillis;
    private long hourStart = Long.MIN_VALUE;
    private byte[] text = {};
    private int minutesAt;

    MomentFormat(boolean optionalMillis) {
        this.optionalMillis = optionalMillis;
    }

    String format(Instant moment) {
        long second = moment.getEpochSecond();
        if (second < hourStart || second >= hourStart + HOUR_SECONDS) {
            OffsetDateTime hour =
                    OffsetDateTime.ofInstant(moment, TypedValues.PACIFIC)
                            .truncatedTo(ChronoUnit.HOURS);
            String throughMinutes = hour.toLocalDateTime().toString();
            hourStart = hour.toEpochSecond();
            text = (throughMinutes + ":00.000" + hour.getOffset().getId()).getBytes(ISO_8859_1);
            minutesAt = throughMinutes.length() - 2;
        }
        int intoHour = (int) (second - hourStart);
        int millis = moment.getNano() / 1_000_000;
        digits(minutesAt, 2, intoHour / 60);
        digits(minutesAt + 3, 2, intoHour % 60);
        digits(minutesAt + 6, 3, millis);
        String written = new String(text, ISO_8859_1);
        return millis == 0 && optionalMillis ? written.replace(".000", "") : written;
    }

    private void digits(int start, int count, int number) {
        for (int i = count - 1, rest = number; i >= 0; i--, rest /= 10) {
            text[start + i] = (byte) ('0' + rest % 10);
        }
    }
}
