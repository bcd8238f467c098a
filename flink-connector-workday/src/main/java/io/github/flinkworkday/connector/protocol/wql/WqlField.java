package io.github.flinkworkday.connector.protocol.wql;

import io.github.flinkworkday.connector.protocol.SourceSchema;
import io.github.flinkworkday.connector.row.IdColumns;
import io.github.flinkworkday.connector.row.decoder.JsonValue;
import io.github.flinkworkday.connector.row.decoder.WqlRows;
import io.github.flinkworkday.connector.row.decoder.XmlReport;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.BooleanType;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;

import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** A field of a data source, or a parameter. */
@Internal
public final class WqlField {
    private static final LogicalType TEXT = VarCharType.STRING_TYPE;

    /** What it holds. */
    public enum Kind {
        TEXT,
        NUMBER,
        BOOLEAN,
        DATE,
        MOMENT,
        CURRENCY,
        INSTANCE,
        INSTANCES,

        /** Read as text, though Workday may not compare it so. */
        OTHER;

        /** Workday spells the names of its types in several ways. */
        static Kind named(String type) {
            String letters = type.toLowerCase(Locale.ROOT).replaceAll("[^a-z]", "");
            switch (letters) {
                case "text":
                    return TEXT;
                case "numeric":
                    return NUMBER;
                case "boolean":
                    return BOOLEAN;
                case "date":
                    return DATE;
                case "currency":
                    return CURRENCY;
                case "singleinstance":
                case "selfreferencinginstance":
                    return INSTANCE;
                case "multiinstance":
                    return INSTANCES;
                default:
                    return letters.startsWith("datetime") || letters.equals("moment")
                            ? MOMENT
                            : OTHER;
            }
        }
    }

    public final String alias;
    public final String label;
    public final Kind kind;

    final String id;

    WqlField(JsonValue listed) {
        this.id = listed.text("id");
        this.alias = listed.text("alias");
        this.label = listed.text("descriptor");
        this.kind = Kind.named(listed.text("type") + listed.get("type").text("descriptor"));
    }

    /** One column, and for an amount a second with its currency. */
    public List<RowType.RowField> columns() {
        return columns(kind, "", alias, IdColumns.NONE, SourceSchema.NUMBER);
    }

    /** As {@link SourceSchema#columns(IdColumns, LogicalType)} has them. */
    static List<RowType.RowField> columns(
            Kind kind, String prefix, String name, IdColumns ids, LogicalType number) {
        boolean isInstance = kind == Kind.INSTANCE || kind == Kind.INSTANCES;
        LogicalType one =
                isInstance && ids.types.isEmpty() ? SourceSchema.INSTANCE : scalar(kind, number);
        List<RowType.RowField> columns = new ArrayList<>();
        columns.add(new RowType.RowField(name, eachOf(kind, one)));
        if (kind == Kind.CURRENCY) {
            columns.add(new RowType.RowField(name + XmlReport.CURRENCY_SUFFIX, TEXT));
        } else if (isInstance
                && ids.types.contains(WqlRows.WID)
                && ids.includes(prefix + name, WqlRows.WID)) {
            columns.add(
                    new RowType.RowField(IdColumns.name(name, WqlRows.WID), eachOf(kind, TEXT)));
        }
        return columns;
    }

    private static LogicalType eachOf(Kind kind, LogicalType one) {
        return kind == Kind.INSTANCES ? new ArrayType(one) : one;
    }

    private static LogicalType scalar(Kind kind, LogicalType number) {
        switch (kind) {
            case NUMBER:
            case CURRENCY:
                return number;
            case BOOLEAN:
                return new BooleanType();
            case DATE:
                return new DateType();
            case MOMENT:
                return new LocalZonedTimestampType(3);
            default:
                return TEXT;
        }
    }
}
