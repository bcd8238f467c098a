package io.github.flinkworkday.connector.protocol.raas;

import io.github.flinkworkday.connector.error.BadDocumentException;
import io.github.flinkworkday.connector.protocol.SourceSchema;
import io.github.flinkworkday.connector.protocol.SourceSchema.PromptKind;
import io.github.flinkworkday.connector.row.IdColumns;
import io.github.flinkworkday.connector.row.decoder.ReportFormat;
import io.github.flinkworkday.connector.row.decoder.Xml;
import io.github.flinkworkday.connector.row.decoder.XmlReport;
import io.github.flinkworkday.connector.row.packing.Limits;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.BooleanType;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;

import java.io.IOException;
import java.io.InputStream;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The columns and prompts that a report's XSD declares. */
@Internal
public final class ReportSchema {

    private static final String EXPECTED = "a report's schema";
    private static final String ROW = "Report_EntryType";
    private static final LogicalType TEXT = VarCharType.STRING_TYPE;

    private static final Map<String, PromptKind> PROMPT_KINDS =
            Map.of(
                    "date",
                    PromptKind.DATE,
                    "dateTime",
                    PromptKind.DATE_TIME,
                    "decimal",
                    PromptKind.NUMBER,
                    "boolean",
                    PromptKind.BOOLEAN);

    private final XsdTypes types = new XsdTypes();

    private ReportSchema() {}

    public static ReportSchema read(InputStream xsd) throws IOException {
        ReportSchema schema = new ReportSchema();
        Xml.read(xsd, "schema", EXPECTED, schema.types::read);
        if (!schema.types.has(ROW)) {
            throw BadDocumentException.foreign(EXPECTED);
        }
        return schema;
    }

    /** The columns as the given format carries them. Only XML has ids and true lists. */
    public RowType columns(ReportFormat format) {
        return columns(format, IdColumns.NONE, SourceSchema.NUMBER);
    }

    /**
     * With any ids, an instance is its descriptor, followed by a column for each of those ids that
     * it can have.
     */
    public RowType columns(ReportFormat format, IdColumns ids, LogicalType number) {
        return new Columns(format, ids, number).row("", ROW, 0);
    }

    /** These types of id as columns, wherever no field of the report has such a column's name. */
    public IdColumns idColumns(List<String> idTypes) {
        Columns all = new Columns(ReportFormat.XML, IdColumns.NONE, SourceSchema.NUMBER);
        all.row("", ROW, 0);
        return new IdColumns(idTypes, all.paths);
    }

    /** In the XSD's order. Often empty although the report has prompts. */
    public Map<String, PromptKind> promptTypes() {
        Map<String, PromptKind> kinds = new LinkedHashMap<>();
        for (XsdTypes.Element prompt : types.elementsOf("Report_ParametersType")) {
            kinds.put(
                    prompt.name,
                    prompt.isInstance()
                            ? PromptKind.INSTANCE
                            : PROMPT_KINDS.getOrDefault(prompt.type(), PromptKind.TEXT));
        }
        return kinds;
    }

    /** One walk over the report's fields. */
    private final class Columns {
        final Set<String> paths = new HashSet<>();
        private final ReportFormat format;
        private final IdColumns ids;
        private final Map<String, LogicalType> scalars;
        private int count;

        Columns(ReportFormat format, IdColumns ids, LogicalType number) {
            this.format = format;
            this.ids = ids;
            this.scalars =
                    Map.of(
                            "decimal",
                            number,
                            "MoneyType",
                            number,
                            "boolean",
                            new BooleanType(),
                            "date",
                            new DateType(),
                            "dateTime",
                            new LocalZonedTimestampType(3));
        }

        RowType row(String prefix, String typeName, int depth) {
            Map<String, LogicalType> fields = new LinkedHashMap<>();
            for (XsdTypes.Element element : types.elementsOf(typeName)) {
                if (depth > Limits.DEPTH / 2 || ++count > Limits.FIELDS) {
                    throw Limits.exceeded();
                }
                paths.add(prefix + element.name);
                if (element.isInstance() || types.elementsOf(element.type()).isEmpty()) {
                    addField(prefix, element, fields);
                } else if (format != ReportFormat.CSV) {
                    fields.put(
                            element.name,
                            listIf(
                                    element.repeats,
                                    row(prefix + element.name + ".", element.type(), depth + 1)));
                }
            }
            return RowType.of(
                    fields.values().toArray(new LogicalType[0]),
                    fields.keySet().toArray(new String[0]));
        }

        private void addField(
                String prefix, XsdTypes.Element element, Map<String, LogicalType> fields) {
            LogicalType one = scalars.getOrDefault(element.type(), TEXT);
            if (format != ReportFormat.XML) {
                // These formats join a list into one text, which must not be split unasked.
                fields.put(element.name, listIf(element.repeats && !one.equals(TEXT), one));
                return;
            }
            fields.put(
                    element.name,
                    listIf(
                            element.repeats,
                            element.isInstance() && ids.types.isEmpty()
                                    ? SourceSchema.INSTANCE
                                    : one));
            if (element.type().equals("MoneyType")) {
                fields.put(element.name + XmlReport.CURRENCY_SUFFIX, TEXT);
            }
            for (String idType : ids.types) {
                if (element.isInstance()
                        && types.allowsId(element, idType)
                        && ids.includes(prefix + element.name, idType)) {
                    fields.put(IdColumns.name(element.name, idType), listIf(element.repeats, TEXT));
                }
            }
        }

        private LogicalType listIf(boolean repeats, LogicalType one) {
            return repeats ? new ArrayType(one) : one;
        }
    }
}
