package io.github.flinkworkday.pipeline.describe;

import io.github.flinkworkday.connector.cursor.Point;

import javax.annotation.Nullable;

import java.time.DateTimeException;
import java.time.LocalDate;
import java.time.ZoneId;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** What a sample's values say about one column: whether it could be the key, or the cursor. */
final class ColumnProfile {
    /** A column that is unique by chance would lose rows later, so a key must be named like one. */
    private static final Pattern KEY_NAME =
            Pattern.compile("(?i:(.*[_-])?(w?id|key|number|no))|.*[a-z](I[Dd]|Key)");

    private static final Pattern FRACTION = Pattern.compile("[-+]?\\d*\\.(\\d*?)0*");

    private final String name;
    private final ZoneId zone;
    private final Set<String> values = new HashSet<>();
    private boolean unique;
    private boolean dated = true;
    private boolean timed;
    private int decimals;
    @Nullable private LocalDate earliest;
    @Nullable private LocalDate latest;

    ColumnProfile(String name, ZoneId zone) {
        this.name = name;
        this.zone = zone;
        this.unique = KEY_NAME.matcher(name).matches();
    }

    void add(@Nullable String value) {
        Matcher fraction = FRACTION.matcher(value == null ? "" : value);
        if (fraction.matches()) {
            decimals = Math.max(decimals, fraction.group(1).length());
        }
        if (unique && (value == null || !values.add(value))) {
            unique = false;
            values.clear();
        }
        if (dated && value != null) {
            try {
                Point point = Point.parse(value, zone);
                LocalDate day = point.toDate(zone);
                timed |= !point.isDate();
                earliest = earliest == null || day.isBefore(earliest) ? day : earliest;
                latest = latest == null || day.isAfter(latest) ? day : latest;
            } catch (DateTimeException notADate) {
                dated = false;
            }
        }
    }

    String name() {
        return name;
    }

    /** The most digits after the point, without trailing zeros. */
    int decimals() {
        return decimals;
    }

    boolean couldBeKey() {
        return unique && values.size() > 1;
    }

    boolean hasTimes() {
        return dated && timed;
    }

    Optional<LocalDate> earliest() {
        return dated ? Optional.ofNullable(earliest) : Optional.empty();
    }

    boolean hasOnlyDatesWithin(LocalDate first, LocalDate last) {
        return dated
                && earliest != null
                && latest != null
                && !earliest.isBefore(first)
                && !latest.isAfter(last);
    }
}
