package io.github.flinkworkday.simulator;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.util.List;
import java.util.regex.Pattern;

import static java.nio.charset.StandardCharsets.UTF_8;

/** A report's column. Immutable. */
public final class Column {
    /** Workday's field types, each with the Java class that a row holds for it. */
    public enum Type {
        /** {@link String}. */
        TEXT,
        /** {@link String} of HTML. */
        RICH_TEXT,
        /** {@link BigDecimal}. */
        DECIMAL,
        /** {@link Boolean}. */
        BOOLEAN,
        /** {@link LocalDate}. */
        DATE,
        /** {@link Instant}, to the millisecond. */
        DATE_TIME,
        /** {@link Money}. */
        MONEY,
        /** {@link Instance}. */
        INSTANCE,
        /** A list of {@link Instance}. */
        MULTI_INSTANCE,
        /** A list of {@link ReportRow}. */
        GROUP
    }

    private static final Pattern XML_NAME = Pattern.compile("[\\p{L}_][\\p{L}\\p{N}_.-]*");

    /** {@code "name":}, encoded once. */
    final byte[] jsonKey;

    private final String name;
    private final Type type;
    private final List<Column> members;
    private final boolean inSchema;
    private final boolean shown;
    private final List<String> idTypes;

    private Column(String name, Type type, List<Column> members) {
        this(name, type, members, true, true, List.of("WID"));
    }

    private Column(
            String name,
            Type type,
            List<Column> members,
            boolean inSchema,
            boolean shown,
            List<String> idTypes) {
        if (!XML_NAME.matcher(name).matches()) {
            throw new IllegalArgumentException(
                    "'"
                            + name
                            + "' can't name a column. Start with a letter, and use letters, digits, _ - and . only.");
        }
        this.jsonKey = ("\"" + name + "\":").getBytes(UTF_8);
        this.name = name;
        this.type = type;
        this.members = members;
        this.inSchema = inSchema;
        this.shown = shown;
        this.idTypes = idTypes;
    }

    public static Column of(String name, Type type) {
        if (type == Type.GROUP) {
            throw new IllegalArgumentException("A group needs members: use Column.group.");
        }
        return new Column(name, type, List.of());
    }

    public static Column text(String name) {
        return of(name, Type.TEXT);
    }

    public static Column richText(String name) {
        return of(name, Type.RICH_TEXT);
    }

    public static Column decimal(String name) {
        return of(name, Type.DECIMAL);
    }

    public static Column bool(String name) {
        return of(name, Type.BOOLEAN);
    }

    public static Column date(String name) {
        return of(name, Type.DATE);
    }

    public static Column dateTime(String name) {
        return of(name, Type.DATE_TIME);
    }

    public static Column money(String name) {
        return of(name, Type.MONEY);
    }

    public static Column instance(String name) {
        return of(name, Type.INSTANCE);
    }

    public static Column multiInstance(String name) {
        return of(name, Type.MULTI_INSTANCE);
    }

    public static Column group(String name, Column... members) {
        return new Column(name, Type.GROUP, List.of(members));
    }

    /** This column, but in the data only: {@code ?xsd} and {@code ?xsds} leave it out. */
    public Column notInSchema() {
        return new Column(name, type, members, false, shown, idTypes);
    }

    /**
     * A field of the report's rows that prompts can filter, but that no response or schema shows.
     */
    public Column notShown() {
        return new Column(name, type, members, inSchema, false, idTypes);
    }

    /**
     * The types of id that {@code ?xsd} lists for an instance, whichever the rows have. Default
     * {@code WID}.
     */
    public Column withIdTypes(String... types) {
        return new Column(name, type, members, inSchema, shown, List.of(types));
    }

    public String name() {
        return name;
    }

    public Type type() {
        return type;
    }

    /** A group's columns; empty for any other type. */
    public List<Column> members() {
        return members;
    }

    boolean inSchema() {
        return inSchema;
    }

    boolean isShown() {
        return shown;
    }

    List<String> idTypes() {
        return idTypes;
    }

    Column renamed(String newName) {
        return new Column(newName, type, members, inSchema, shown, idTypes);
    }

    Column retyped(Type newType) {
        return new Column(name, newType, of(name, newType).members, inSchema, shown, idTypes);
    }

    static Column find(List<Column> columns, String name) {
        for (Column column : columns) {
            if (column.name.equals(name)) {
                return column;
            }
        }
        throw new IllegalArgumentException(
                "There is no column " + name + ". The columns are " + names(columns) + ".");
    }

    static List<String> names(List<Column> columns) {
        return columns.stream().map(Column::name).toList();
    }

    @Override
    public String toString() {
        return name + " " + type;
    }
}
