package io.github.flinkworkday.simulator;

import javax.annotation.Nullable;

import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.OffsetDateTime;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A query parameter that filters a report by one column, or sets its date. Immutable; bounds start
 * out inclusive.
 */
public final class Prompt {
    private enum Kind {
        DATE_FROM,
        DATE_TO,
        MOMENT_FROM,
        MOMENT_TO,
        INSTANCE,
        VALUE,
        AS_OF
    }

    private enum Flag {
        EXCLUSIVE,
        REQUIRED,
        IGNORED
    }

    private static final Pattern DATE =
            Pattern.compile("(\\d{4}-\\d\\d-\\d\\d)(Z|[+-]\\d\\d:\\d\\d)?");

    private final String name;
    private final String column;
    private final Kind kind;
    private final Set<Flag> flags;

    private Prompt(String name, String column, Kind kind, Set<Flag> flags) {
        this.name = name;
        this.column = column;
        this.kind = kind;
        this.flags = flags;
    }

    /** The first day. On a date-time column, days are Pacific ones. */
    public static Prompt dateFrom(String name, String column) {
        return new Prompt(name, column, Kind.DATE_FROM, Set.of());
    }

    /** The last day. On a date-time column, days are Pacific ones. */
    public static Prompt dateTo(String name, String column) {
        return new Prompt(name, column, Kind.DATE_TO, Set.of());
    }

    /** The first moment, in RFC 3339. */
    public static Prompt momentFrom(String name, String column) {
        return new Prompt(name, column, Kind.MOMENT_FROM, Set.of());
    }

    /** The last moment, in RFC 3339. */
    public static Prompt momentTo(String name, String column) {
        return new Prompt(name, column, Kind.MOMENT_TO, Set.of());
    }

    /** Instances, asked for as {@code name!WID=a!b} or by another type of id. */
    public static Prompt instance(String name, String column) {
        return new Prompt(name, column, Kind.INSTANCE, Set.of());
    }

    /** One value that the column must equal. An instance is compared by its descriptor. */
    public static Prompt value(String name, String column) {
        return new Prompt(name, column, Kind.VALUE, Set.of());
    }

    /**
     * The date on which the effective-dated rows are shown. Without a value, the tenant's today.
     */
    public static Prompt asOf(String name) {
        return new Prompt(name, "", Kind.AS_OF, Set.of());
    }

    /** Leaves out the rows that lie on the bound. */
    public Prompt exclusive() {
        return with(Flag.EXCLUSIVE);
    }

    /** A request without this prompt gets a 400. */
    public Prompt required() {
        return with(Flag.REQUIRED);
    }

    /** Takes a value but filters nothing, like a prompt that the author never wired up. */
    public Prompt ignored() {
        return with(Flag.IGNORED);
    }

    public Prompt wiredTo(String otherColumn) {
        return new Prompt(name, otherColumn, kind, flags);
    }

    String name() {
        return name;
    }

    String column() {
        return column;
    }

    boolean isAsOf() {
        return kind == Kind.AS_OF;
    }

    boolean isRequired() {
        return flags.contains(Flag.REQUIRED);
    }

    /** What the schema says of this prompt's values, in the form of a column. */
    Column declared(List<Column> columns) {
        return switch (kind) {
            case DATE_FROM, DATE_TO, AS_OF -> Column.date(name);
            case MOMENT_FROM, MOMENT_TO -> Column.dateTime(name);
            case INSTANCE ->
                    Column.find(columns, column).renamed(name).retyped(Column.Type.MULTI_INSTANCE);
            case VALUE ->
                    switch (Column.find(columns, column).type()) {
                        case DECIMAL, MONEY -> Column.decimal(name);
                        case BOOLEAN -> Column.bool(name);
                        case DATE -> Column.date(name);
                        case DATE_TIME -> Column.dateTime(name);
                        default -> Column.text(name);
                    };
        };
    }

    /** On a column of another type, the prompt would pass all rows or none, and say nothing. */
    void requireFit(Column target) {
        List<Column.Type> fitting =
                switch (kind) {
                    case DATE_FROM, DATE_TO, MOMENT_FROM, MOMENT_TO ->
                            List.of(Column.Type.DATE, Column.Type.DATE_TIME);
                    case INSTANCE -> List.of(Column.Type.INSTANCE, Column.Type.MULTI_INSTANCE);
                    case VALUE, AS_OF -> List.of(Column.Type.values());
                };
        if (!fitting.contains(target.type())) {
            throw new IllegalArgumentException(
                    "Prompt "
                            + name
                            + " can't filter column "
                            + target
                            + ". Give it a column of a type in "
                            + fitting
                            + ", or use Prompt.value.");
        }
    }

    private Prompt with(Flag flag) {
        Set<Flag> more = EnumSet.of(flag);
        more.addAll(flags);
        return new Prompt(name, column, kind, more);
    }

    /** What a request asks of this prompt: no filter, or one. */
    Optional<RowFilter> filter(
            Map<String, List<String>> parameters, Column target, boolean keepEmptyDates) {
        return given(parameters)
                .map(
                        given ->
                                switch (kind) {
                                    case DATE_FROM, DATE_TO ->
                                            days(given.getValue(), keepEmptyDates);
                                    case MOMENT_FROM, MOMENT_TO ->
                                            moments(given.getValue(), keepEmptyDates);
                                    case INSTANCE -> instances(given.getKey(), given.getValue());
                                    case VALUE, AS_OF -> equalTo(target, given.getValue());
                                })
                .filter(filter -> !flags.contains(Flag.IGNORED));
    }

    /** The date that a request gives an as-of prompt. */
    Optional<LocalDate> date(Map<String, List<String>> parameters) {
        return given(parameters)
                .map(given -> parseDay(given.getValue()))
                .filter(day -> !flags.contains(Flag.IGNORED));
    }

    /** The parameter that sets this prompt, with its value. */
    private Optional<Map.Entry<String, String>> given(Map<String, List<String>> parameters) {
        List<String> keys =
                parameters.keySet().stream()
                        .filter(
                                key ->
                                        key.equals(name)
                                                || (kind == Kind.INSTANCE
                                                        && key.startsWith(name + "!")))
                        .toList();
        List<String> values =
                keys.stream()
                        .flatMap(key -> parameters.getOrDefault(key, List.of()).stream())
                        .toList();
        if (values.size() > 1) {
            throw Refusal.validation("Report parameter " + name + " was given more than once.");
        }
        if (values.isEmpty() || values.get(0).isEmpty()) {
            if (isRequired()) {
                throw Refusal.validation("Report parameter " + name + " is required.");
            }
            return Optional.empty();
        }
        return Optional.of(Map.entry(keys.get(0), values.get(0)));
    }

    private RowFilter days(String text, boolean keepEmpty) {
        LocalDate bound = parseDay(text);
        return bound(kind == Kind.DATE_FROM, keepEmpty, value -> day(value).compareTo(bound));
    }

    private LocalDate parseDay(String text) {
        Matcher date = DATE.matcher(text);
        try {
            return LocalDate.parse(date.matches() ? date.group(1) : text);
        } catch (DateTimeException e) {
            throw invalid(text, "a date such as 2025-01-15-08:00");
        }
    }

    private RowFilter moments(String text, boolean keepEmpty) {
        try {
            Instant bound = OffsetDateTime.parse(text).toInstant();
            return bound(
                    kind == Kind.MOMENT_FROM, keepEmpty, value -> moment(value).compareTo(bound));
        } catch (DateTimeException e) {
            throw invalid(text, "a date and time such as 2025-01-15T09:30:00-08:00");
        }
    }

    private RowFilter bound(boolean lower, boolean keepEmpty, Function<Object, Integer> compare) {
        boolean inclusive = !flags.contains(Flag.EXCLUSIVE);
        return new RowFilter(
                column,
                lower ? RowFilter.Side.LOWER : RowFilter.Side.UPPER,
                row -> {
                    Object value = row.get(column);
                    if (!(value instanceof LocalDate || value instanceof Instant)) {
                        // A planted bad date matches every window, so that the client meets it.
                        return value != null || keepEmpty;
                    }
                    int order = compare.apply(value);
                    return order == 0 ? inclusive : (order > 0) == lower;
                });
    }

    private RowFilter instances(String key, String text) {
        if (key.equals(name)) {
            throw invalid(text, "ids such as " + name + "!WID=a!b");
        }
        String idType = key.substring(name.length() + 1);
        Set<String> ids = new HashSet<>(List.of(text.split("!")));
        return anyValue(
                value ->
                        value instanceof Instance instance
                                && ids.contains(instance.ids().get(idType)));
    }

    private RowFilter equalTo(Column target, String text) {
        Object wanted;
        try {
            wanted = TypedValues.plain(Objects.requireNonNull(TypedValues.typed(target, text)));
        } catch (IllegalArgumentException e) {
            throw invalid(text, "a value of type " + target.type().name().toLowerCase(Locale.ROOT));
        }
        return anyValue(
                value ->
                        wanted instanceof BigDecimal number
                                        && TypedValues.plain(value) instanceof BigDecimal held
                                ? number.compareTo(held) == 0
                                : wanted.equals(TypedValues.plain(value)));
    }

    private RowFilter anyValue(Predicate<Object> matches) {
        return new RowFilter(
                column,
                RowFilter.Side.NEITHER,
                row -> {
                    Object value = row.get(column);
                    return value != null && TypedValues.asList(value).stream().anyMatch(matches);
                });
    }

    private Refusal invalid(String value, String expected) {
        return Refusal.validation(
                "Invalid value '"
                        + value
                        + "' for report parameter "
                        + name
                        + ". Expected "
                        + expected
                        + ".");
    }

    /** False for a field that holds no date. */
    static boolean isBefore(@Nullable Object value, LocalDate day) {
        return (value instanceof LocalDate || value instanceof Instant) && day(value).isBefore(day);
    }

    static LocalDate day(Object value) {
        return value instanceof Instant moment
                ? LocalDate.ofInstant(moment, TypedValues.PACIFIC)
                : (LocalDate) value;
    }

    static Instant moment(Object value) {
        return value instanceof LocalDate day
                ? day.atStartOfDay(TypedValues.PACIFIC).toInstant()
                : (Instant) value;
    }
}
