package io.github.flinkworkday.simulator;

import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.temporal.ChronoUnit;

/**
 * Writes Pacific date-times. DateTimeFormatter would take longer than all the rest of a row, so
 * this reuses the text of the last minute it saw.
 */
final class MomentFormat {
    private static final String SECONDS_AND_MILLIS = ":00.000";

    private final boolean optionalMillis;
    private long minuteStart = Long.MIN_VALUE;
    private char[] text = {};
    private int secondsAt;

    MomentFormat(boolean optionalMillis) {
        this.optionalMillis = optionalMillis;
    }

    String format(Instant moment) {
        if (moment.getEpochSecond() < minuteStart || moment.getEpochSecond() >= minuteStart + 60) {
            OffsetDateTime local = OffsetDateTime.ofInstant(moment, Values.PACIFIC);
            String minute = local.toLocalDateTime().truncatedTo(ChronoUnit.MINUTES).toString();
            minuteStart = moment.getEpochSecond() - local.getSecond();
            text = (minute + SECONDS_AND_MILLIS + local.getOffset().getId()).toCharArray();
            secondsAt = minute.length() + 1;
        }
        int millis = moment.getNano() / 1_000_000;
        digits(secondsAt, 2, (int) (moment.getEpochSecond() - minuteStart));
        digits(secondsAt + 3, 3, millis);
        return millis == 0 && optionalMillis
                ? new String(text).replace(".000", "")
                : new String(text);
    }

    private void digits(int start, int count, int number) {
        for (int i = count - 1, rest = number; i >= 0; i--, rest /= 10) {
            text[start + i] = (char) ('0' + rest % 10);
        }
    }
}
