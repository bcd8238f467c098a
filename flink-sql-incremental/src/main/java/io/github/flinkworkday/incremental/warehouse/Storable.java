package io.github.flinkworkday.incremental.warehouse;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.Remedy;

import org.apache.flink.table.data.StringData;
import org.apache.flink.table.data.TimestampData;
import org.apache.flink.table.data.binary.BinaryStringData;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.time.LocalDate;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;

/** Refuses the values that a warehouse would change, or that could not be read back as they are. */
final class Storable {
    private static final int FIRST_YEAR = -4712;
    private static final int LAST_YEAR = 99_999;
    private static final long FIRST_DAY = LocalDate.of(FIRST_YEAR, 1, 1).toEpochDay();
    private static final long LAST_DAY = LocalDate.of(LAST_YEAR, 12, 31).toEpochDay();
    private static final long MILLIS_PER_DAY = 86_400_000;

    private Storable() {}

    static byte[] utf8(StringData text) {
        // Flink would encode half a pair as a question mark.
        String java =
                text instanceof BinaryStringData ? ((BinaryStringData) text).getJavaObject() : null;
        if (java != null && Values.hasHalfCharacter(java)) {
            throw unfit("A value has half a character: a surrogate without its partner.");
        }
        byte[] bytes = text.toBytes();
        int highBits = 0;
        for (byte b : bytes) {
            highBits |= b;
        }
        try {
            if (highBits < 0) {
                StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes));
            }
        } catch (CharacterCodingException e) {
            throw unfit("A text has bytes that are not UTF-8.");
        }
        return bytes;
    }

    static int epochDay(long day) {
        if (day < FIRST_DAY || day > LAST_DAY) {
            throw unfit("A date lies outside the years " + FIRST_YEAR + " to " + LAST_YEAR + ".");
        }
        return (int) day;
    }

    static long epochMicros(LogicalType type, TimestampData time) {
        epochDay(Math.floorDiv(time.getMillisecond(), MILLIS_PER_DAY));
        Values.noFinerThan(type, time);
        return time.getMillisecond() * 1000 + time.getNanoOfMillisecond() / 1000;
    }

    /** As {@link Values#toExternal}, for a value that passes these checks. */
    static Object external(LogicalType type, Object value) {
        if (value instanceof StringData) {
            return new String(utf8((StringData) value), StandardCharsets.UTF_8);
        } else if (value instanceof TimestampData) {
            epochMicros(type, (TimestampData) value);
        } else if (type.is(LogicalTypeRoot.DATE)) {
            epochDay((Integer) value);
        }
        return Values.toExternal(type, value);
    }

    static IncrementalLoadException unfit(String problem) {
        return invalid("%s", problem).withRemedy(Remedy.REPLACE_VALUE);
    }
}
