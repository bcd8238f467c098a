package io.github.flinkworkday.connector.row.cell;

import org.apache.flink.table.data.DecimalData;
import org.apache.flink.table.types.logical.LogicalTypeRoot;

import javax.annotation.Nullable;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.Arrays;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.LongStream;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

/** Numbers, digit for digit. */
final class Numbers {
    private static final int LONG_DIGITS = 18;
    private static final int MAX_LENGTH = 400;
    private static final Pattern NUMBER =
            Pattern.compile("[+-]?(\\d+\\.?\\d*|\\.\\d+)([eE][+-]?\\d{1,3})?");
    private static final long[] POWERS_OF_TEN =
            LongStream.iterate(1, power -> power * 10).limit(LONG_DIGITS + 1).toArray();

    private Numbers() {}

    static long powerOfTen(int exponent) {
        return POWERS_OF_TEN[exponent];
    }

    @Nullable
    private static BigDecimal parse(byte[] text, int offset, int length) {
        String number = length > MAX_LENGTH ? "" : new String(text, offset, length, US_ASCII);
        return NUMBER.matcher(number).matches() ? new BigDecimal(number) : null;
    }

    /** One long up to 18 digits; above that, the high and the low half of 128 bits. */
    static final class Decimal extends Scalar {
        private static final int USUAL_SCALE = 4;

        private final int precision;
        private final int scale;

        /** How many zeros end a value that has no more than the usual places. */
        private final int zeros;

        /** Multiplying by this divides a multiple of five to the power of {@link #zeros}. */
        private final long inverseOfFives;

        Decimal(int precision, int scale) {
            this.precision = precision;
            this.scale = scale;
            this.zeros = Math.max(0, Math.min(LONG_DIGITS, scale - USUAL_SCALE));
            this.inverseOfFives =
                    BigInteger.valueOf(5)
                            .pow(zeros)
                            .modInverse(BigInteger.TWO.pow(Long.SIZE))
                            .longValue();
        }

        @Override
        public boolean pack(byte[] text, int offset, int length, Bytes out) {
            int end = offset + length;
            int start = text[offset] == '-' ? offset + 1 : offset;
            int point = -1;
            long digits = 0;
            for (int at = start; at < end; at++) {
                int digit = text[at] - '0';
                if (digit >= 0 && digit <= 9) {
                    digits = digits * 10 + digit;
                } else if (text[at] == '.' && point < 0) {
                    point = at;
                } else {
                    return packSlowly(text, offset, length, out);
                }
            }
            int whole = (point < 0 ? end : point) - start;
            int padding = scale - (point < 0 ? 0 : end - point - 1);
            if (whole == 0
                    || whole > precision - scale
                    || end - start > LONG_DIGITS
                    || padding < 0
                    || padding > LONG_DIGITS) {
                return packSlowly(text, offset, length, out);
            }
            long signed = start == offset ? digits : -digits;
            add(
                    Math.multiplyHigh(signed, POWERS_OF_TEN[padding]),
                    signed * POWERS_OF_TEN[padding],
                    out);
            return true;
        }

        private boolean packSlowly(byte[] text, int offset, int length, Bytes out) {
            BigDecimal number = parse(text, offset, length);
            if (number == null || number.stripTrailingZeros().scale() > scale) {
                return false;
            }
            BigInteger unscaled = number.movePointRight(scale).toBigIntegerExact();
            if (unscaled.abs().compareTo(BigInteger.TEN.pow(precision)) >= 0) {
                return false;
            }
            add(unscaled.shiftRight(Long.SIZE).longValue(), unscaled.longValue(), out);
            return true;
        }

        private void add(long high, long low, Bytes out) {
            if (precision > LONG_DIGITS) {
                out.addOrdered(high);
                out.addOrdered(low ^ Long.MIN_VALUE);
            } else {
                out.addOrdered(low);
            }
        }

        @Override
        public Object unpack(byte[] cell, int offset, int length) {
            if (precision <= LONG_DIGITS) {
                return DecimalData.fromUnscaledLong(Bytes.ordered(cell, offset), precision, scale);
            }
            return requireNonNull(DecimalData.fromBigDecimal(wide(cell, offset), precision, scale));
        }

        private BigDecimal wide(byte[] cell, int offset) {
            long high = Bytes.ordered(cell, offset);
            long low = Bytes.ordered(cell, offset + Long.BYTES) ^ Long.MIN_VALUE;
            if (high == low >> (Long.SIZE - 1)) {
                return BigDecimal.valueOf(low, scale);
            }
            // Most amounts fit a long without their trailing zeros, and BigInteger is slow to read.
            long brief = (high << 1 << (Long.SIZE - 1 - zeros) | low >>> zeros) * inverseOfFives;
            if (brief * POWERS_OF_TEN[zeros] == low
                    && Math.multiplyHigh(brief, POWERS_OF_TEN[zeros]) == high) {
                return BigDecimal.valueOf(brief, scale - zeros);
            }
            byte[] twosComplement = Arrays.copyOfRange(cell, offset, offset + 2 * Long.BYTES);
            twosComplement[0] ^= Byte.MIN_VALUE;
            return new BigDecimal(new BigInteger(twosComplement), scale);
        }
    }

    /** TINYINT to BIGINT. A fraction must be zero. */
    static final class Whole extends Scalar {
        private final LogicalTypeRoot type;
        private final int bits;

        Whole(LogicalTypeRoot type) {
            this.type = type;
            this.bits =
                    Byte.SIZE
                            << List.of(
                                            LogicalTypeRoot.TINYINT,
                                            LogicalTypeRoot.SMALLINT,
                                            LogicalTypeRoot.INTEGER,
                                            LogicalTypeRoot.BIGINT)
                                    .indexOf(type);
        }

        @Override
        public boolean pack(byte[] text, int offset, int length, Bytes out) {
            long value = length > LONG_DIGITS ? -1 : digits(text, offset, length);
            if (value < 0) {
                BigDecimal number = parse(text, offset, length);
                if (number == null
                        || number.stripTrailingZeros().scale() > 0
                        || number.toBigInteger().bitLength() >= Long.SIZE) {
                    return false;
                }
                value = number.longValue();
            }
            if (value << (Long.SIZE - bits) >> (Long.SIZE - bits) != value) {
                return false;
            }
            out.addOrdered(value);
            return true;
        }

        @Override
        public Object unpack(byte[] cell, int offset, int length) {
            long value = Bytes.ordered(cell, offset);
            switch (type) {
                case TINYINT:
                    return (byte) value;
                case SMALLINT:
                    return (short) value;
                case INTEGER:
                    return (int) value;
                default:
                    return value;
            }
        }
    }

    /** FLOAT and DOUBLE, for users who ask for the nearest binary value. */
    static final class Floating extends Scalar {
        private final boolean single;

        Floating(boolean single) {
            this.single = single;
        }

        @Override
        public boolean pack(byte[] text, int offset, int length, Bytes out) {
            BigDecimal number = parse(text, offset, length);
            if (number == null) {
                return false;
            }
            double value = single ? number.floatValue() : number.doubleValue();
            if (Double.isInfinite(value) || (value == 0 && number.signum() != 0)) {
                return false;
            }
            out.addOrdered(flipNegative(Double.doubleToLongBits(value)));
            return true;
        }

        @Override
        public Object unpack(byte[] cell, int offset, int length) {
            double value = Double.longBitsToDouble(flipNegative(Bytes.ordered(cell, offset)));
            if (single) {
                return (float) value;
            }
            return value;
        }

        /** Makes the bits of negative numbers sort as the numbers do, and undoes that. */
        private static long flipNegative(long bits) {
            return bits < 0 ? bits ^ Long.MAX_VALUE : bits;
        }
    }

    /** The value of up to 18 decimal digits, or -1 if anything else is among them. */
    static long digits(byte[] text, int offset, int count) {
        long value = 0;
        for (int at = offset; at < offset + count; at++) {
            int digit = text[at] - '0';
            if (digit < 0 || digit > 9) {
                return -1;
            }
            value = value * 10 + digit;
        }
        return value;
    }
}
