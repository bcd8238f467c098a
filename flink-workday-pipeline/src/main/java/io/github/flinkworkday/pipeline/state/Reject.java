package io.github.flinkworkday.pipeline.state;

import io.github.flinkworkday.connector.response.BadRow;
import io.github.flinkworkday.connector.update.Shape;
import io.github.flinkworkday.connector.update.UpdatePlan;
import io.github.flinkworkday.connector.update.expression.Point;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.net.URLDecoder;
import java.net.URLEncoder;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import java.util.stream.Stream;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

/**
 * A row that was set aside, and where to look for it again.
 *
 * @param key empty if the row has none
 * @param since when it was first seen so
 * @param first with {@code last}, the cursor values among which it came; null if every read shows
 *     it
 */
@Internal
public record Reject(
        String key,
        String column,
        String reason,
        @Nullable String value,
        Instant since,
        List<String> partition,
        @Nullable Point first,
        @Nullable Point last)
        implements Shape.Span {
    private static final int LONGEST_VALUE = 200;
    private static final int FIXED_PARTS = 7;
    private static final Pattern KEY_VALUE = Pattern.compile("='(.*?)'(?=, [^']+='|$)");

    /** The row of a read of this slice. */
    public static Reject of(BadRow row, UpdatePlan slice, Shape shape) {
        Point first = row.cursor;
        Point last = row.cursor;
        if (first == null && (row.key != null || !row.undated)) {
            first = shape.startOf(slice).orElse(null);
            last = shape.endOf(slice).orElse(null);
        }
        String value =
                row.value == null
                        ? null
                        : storable(
                                row.value.substring(
                                        0, Math.min(row.value.length(), LONGEST_VALUE)));
        return new Reject(
                storable(row.keyText),
                storable(row.column),
                storable(row.reason),
                value,
                slice.began.truncatedTo(ChronoUnit.SECONDS),
                row.partition,
                first,
                last);
    }

    /** Equal for two sightings of one row with one fault. */
    public Object identity() {
        return Arrays.asList(key, column, value, partition);
    }

    /** As text. A very long one is cut, and then matches no row. */
    public List<String> keyValues() {
        return KEY_VALUE.matcher(key).results().map(value -> value.group(1)).toList();
    }

    /** Only where to look again, without any value of the row. */
    Reject anonymous() {
        return new Reject("", "", "", null, since, partition, first, last);
    }

    boolean isAnonymous() {
        return column.isEmpty();
    }

    Reject since(Instant earlier) {
        return new Reject(key, column, reason, value, earlier, partition, first, last);
    }

    String encode() {
        return Stream.concat(
                        Stream.of(key, column, reason, value, since, first, last),
                        partition.stream())
                .map(part -> URLEncoder.encode(Objects.toString(part, ""), UTF_8))
                .collect(joining("&"));
    }

    static Reject decode(String text) {
        List<String> parts =
                Stream.of(text.split("&", -1)).map(part -> URLDecoder.decode(part, UTF_8)).toList();
        return new Reject(
                parts.get(0),
                parts.get(1),
                parts.get(2),
                parts.get(3).isEmpty() ? null : parts.get(3),
                Instant.parse(parts.get(4)),
                parts.subList(FIXED_PARTS, parts.size()),
                pointOf(parts.get(5)),
                pointOf(parts.get(6)));
    }

    @Nullable
    private static Point pointOf(String text) {
        return text.isEmpty() ? null : Point.parse(text, ZoneOffset.UTC);
    }

    /** What made the row bad may be a character that no table can hold. */
    private static String storable(String text) {
        return text.replaceAll("[\\x00\\p{Cs}]", "?");
    }
}
