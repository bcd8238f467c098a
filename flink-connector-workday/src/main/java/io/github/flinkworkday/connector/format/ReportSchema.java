package io.github.flinkworkday.connector.format;

import io.github.flinkworkday.connector.error.BadDocumentException;
import io.github.flinkworkday.connector.error.Unicode;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.BooleanType;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.MapType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;

import javax.annotation.Nullable;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Collectors;

/** The columns and prompts that a report's XSD declares. */
@Internal
public final class ReportSchema {
    private static final String EXPECTED = "a report's schema";
    private static final LogicalType NUMBER = new DecimalType(38, 18);
    private static final LogicalType INSTANCE =
            RowType.of(
                    new LogicalType[] {
                        VarCharType.STRING_TYPE,
                        new MapType(VarCharType.STRING_TYPE, VarCharType.STRING_TYPE)
                    },
                    new String[] {GroupColumn.DESCRIPTOR, GroupColumn.IDS});
    private static final Map<String, LogicalType> SCALARS =
            Map.of(
                    "decimal",
                    NUMBER,
                    "MoneyType",
                    NUMBER,
                    "boolean",
                    new BooleanType(),
                    "date",
                    new DateType(),
                    "dateTime",
                    new LocalZonedTimestampType(3));

    private final Map<String, List<Element>> complexTypes = new HashMap<>();
    private int declared;

    private ReportSchema() {}

    public static ReportSchema read(InputStream xsd) throws IOException {
        ReportSchema schema = new ReportSchema();
        Xml.read(xsd, "schema", EXPECTED, xml -> schema.collect(xml, new ArrayList<>()));
        if (!schema.complexTypes.containsKey("Report_EntryType")) {
            throw BadDocumentException.foreign(EXPECTED);
        }
        return schema;
    }

    /** The columns as the given format carries them. Only XML has ids and true lists. */
    public RowType columns(ReportFormat format) {
        return row("Report_EntryType", format, 0, new AtomicInteger());
    }

    /** Often empty although the report has prompts, so good for hints only. */
    public List<String> prompts() {
        return complexTypes.getOrDefault("Report_ParametersType", List.of()).stream()
                .map(element -> element.name)
                .collect(Collectors.toList());
    }

    private void collect(XMLStreamReader xml, List<Element> elements) throws XMLStreamException {
        while (Xml.nextChild(xml)) {
            String name = Xml.attribute(xml, "name");
            if (name != null && ++declared > 10 * Limits.FIELDS) {
                throw Limits.exceeded();
            }
            if (name != null && !Unicode.isValid(name)) {
                throw new InvalidText("").in("the report's XSD");
            }
            if (name != null && !name.isBlank() && xml.getLocalName().equals("element")) {
                Element element =
                        new Element(
                                name, Xml.attribute(xml, "type"), Xml.attribute(xml, "maxOccurs"));
                elements.add(element);
                collect(xml, element.inline);
            } else if (name != null && xml.getLocalName().equals("complexType")) {
                collect(xml, complexTypes.computeIfAbsent(name, absent -> new ArrayList<>()));
            } else if (xml.getLocalName().equals("restriction")
                    && Xml.attribute(xml, "base") != null) {
                // A field with facets, such as a decimal's digits, names its type only here.
                elements.add(new Element("", Xml.attribute(xml, "base"), null));
                Xml.skipElement(xml);
            } else {
                collect(xml, elements);
            }
        }
    }

    private RowType row(String typeName, ReportFormat format, int depth, AtomicInteger count) {
        Map<String, LogicalType> fields = new LinkedHashMap<>();
        for (Element element : complexTypes.getOrDefault(typeName, List.of())) {
            if (depth > Limits.DEPTH / 2 || count.incrementAndGet() > Limits.FIELDS) {
                throw Limits.exceeded();
            }
            String type =
                    element.type.isEmpty() && !element.inline.isEmpty()
                            ? element.inline.get(0).type
                            : element.type;
            boolean group =
                    !type.endsWith("ObjectType")
                            && complexTypes.getOrDefault(type, List.of()).stream()
                                    .anyMatch(member -> !member.name.isEmpty());
            if (element.name.isEmpty() || (group && format == ReportFormat.CSV)) {
                continue;
            }
            LogicalType one = SCALARS.getOrDefault(type, VarCharType.STRING_TYPE);
            if (group) {
                one = row(type, format, depth + 1, count);
            } else if (type.endsWith("ObjectType") && format == ReportFormat.XML) {
                one = INSTANCE;
            }
            // Other formats join a list into one text, which must not be split unasked.
            boolean list =
                    element.repeats
                            && (group
                                    || format == ReportFormat.XML
                                    || !(one instanceof VarCharType));
            fields.put(element.name, list ? new ArrayType(one) : one);
            if (type.equals("MoneyType") && format == ReportFormat.XML) {
                fields.put(element.name + XmlReport.CURRENCY_SUFFIX, VarCharType.STRING_TYPE);
            }
        }
        return RowType.of(
                fields.values().toArray(new LogicalType[0]),
                fields.keySet().toArray(new String[0]));
    }

    private static final class Element {
        final String name;
        final String type;
        final boolean repeats;
        final List<Element> inline = new ArrayList<>();

        Element(String name, @Nullable String qualifiedType, @Nullable String maxOccurs) {
            this.name = name;
            this.type =
                    qualifiedType == null
                            ? ""
                            : qualifiedType.substring(qualifiedType.indexOf(':') + 1);
            this.repeats = maxOccurs != null && !maxOccurs.equals("1");
        }
    }
}
