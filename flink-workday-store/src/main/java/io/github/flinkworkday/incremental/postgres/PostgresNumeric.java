package io.github.flinkworkday.incremental.postgres;

import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.types.logical.DecimalType;

import java.math.BigInteger;
import java.nio.ByteBuffer;

/**
 * Writes decimals as PostgreSQL's binary {@code numeric}: digits in base 10,000, aligned at the
 * decimal point, after their count, weight, sign and scale.
 */
final class PostgresNumeric {
    private static final int BASE = 10_000;
    private static final int BASE_DIGITS = 4;
    private static final int[] POWERS_OF_TEN = {1, 10, 100, 1000, BASE};
    private static final short NEGATIVE = 0x4000;
    private static final long WORD = 0xFFFF_FFFFL;

    /** The unscaled magnitude, of at most 38 digits, in words of 32 bits with the least first. */
    private final long[] words = new long[4];

    private final short[] digits = new short[11];
    private final char[] text = new char["-0.".length() + DecimalType.MAX_PRECISION];
    private int usedWords;

    void write(DecimalData value, ByteBuffer buffer) {
        boolean negative = load(value);
        int count = 0;
        int lastPlaces = value.scale() % BASE_DIGITS;
        if (lastPlaces > 0) {
            digits[count++] =
                    (short)
                            (divide(POWERS_OF_TEN[lastPlaces])
                                    * POWERS_OF_TEN[BASE_DIGITS - lastPlaces]);
        }
        while (usedWords > 0) {
            digits[count++] = (short) divide(BASE);
        }
        int zeros = 0;
        while (zeros < count && digits[zeros] == 0) {
            zeros++;
        }

        int fractionDigits = (value.scale() + BASE_DIGITS - 1) / BASE_DIGITS;
        buffer.putShort((short) (count - zeros)).putShort((short) (count - fractionDigits - 1));
        buffer.putShort(negative ? NEGATIVE : 0).putShort((short) value.scale());
        for (int i = count - 1; i >= zeros; i--) {
            buffer.putShort(digits[i]);
        }
    }

    /** As {@code BigDecimal.toPlainString}, which takes several times as long beyond 18 digits. */
    String text(DecimalData value) {
        boolean negative = load(value);
        int start = text.length;
        int group = 0;
        for (int place = 0; usedWords > 0 || group > 0 || place <= value.scale(); place++) {
            if (place % BASE_DIGITS == 0) {
                group = divide(BASE);
            }
            if (place > 0 && place == value.scale()) {
                text[--start] = '.';
            }
            text[--start] = (char) ('0' + group % 10);
            group /= 10;
        }
        if (negative) {
            text[--start] = '-';
        }
        return new String(text, start, text.length - start);
    }

    /** Takes the value's magnitude, and returns whether it is negative. */
    private boolean load(DecimalData value) {
        if (value.isCompact()) {
            long unscaled = value.toUnscaledLong();
            load(0, Math.abs(unscaled));
            return unscaled < 0;
        }
        BigInteger unscaled = value.toBigDecimal().unscaledValue();
        BigInteger magnitude = unscaled.abs();
        load(magnitude.shiftRight(Long.SIZE).longValue(), magnitude.longValue());
        return unscaled.signum() < 0;
    }

    private void load(long high, long low) {
        words[0] = low & WORD;
        words[1] = low >>> Integer.SIZE;
        words[2] = high & WORD;
        words[3] = high >>> Integer.SIZE;
        usedWords = words.length;
        trim();
    }

    /** Divides the magnitude in place, and returns the remainder. */
    private int divide(int divisor) {
        long rest = 0;
        for (int i = usedWords - 1; i >= 0; i--) {
            long part = (rest << Integer.SIZE) | words[i];
            words[i] = part / divisor;
            rest = part - words[i] * divisor;
        }
        trim();
        return (int) rest;
    }

    private void trim() {
        while (usedWords > 0 && words[usedWords - 1] == 0) {
            usedWords--;
        }
    }
}
