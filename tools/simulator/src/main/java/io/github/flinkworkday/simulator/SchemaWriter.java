package io.github.flinkworkday.simulator;

import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

/** The answer to {@code ?xsd}, or with {@code simple} to {@code ?xsds}. */
final class SchemaWriter {
    private static final String HEAD =
            """
            <xsd:schema xmlns:xsd="http://www.w3.org/2001/XMLSchema" xmlns:wd="%1$s" \
            elementFormDefault="qualified" attributeFormDefault="qualified" targetNamespace="%1$s">
              <xsd:element name="Report_Data" type="wd:Report_DataType"/>
              <xsd:element name="Execute_Report" type="wd:Execute_ReportType"/>
              <xsd:simpleType name="RichText"><xsd:restriction base="xsd:string"/></xsd:simpleType>
            """;
    private static final String TEXT_WITH_ATTRIBUTE =
            """
              <xsd:complexType name="%s">
                <xsd:simpleContent>
                  <xsd:extension base="%s"><xsd:attribute name="%s" type="%s"/></xsd:extension>
                </xsd:simpleContent>
              </xsd:complexType>
            """;

    private static final String ID_TYPES =
            """
              <xsd:simpleType name="%s">
                <xsd:restriction base="xsd:string">
                  <xsd:annotation><xsd:appinfo>%s</xsd:appinfo></xsd:annotation>
                </xsd:restriction>
              </xsd:simpleType>
            """;
    private static final String ID_TYPE =
            "<wd:enumeration xmlns:wd=\"urn:com.workday/bsvc\" value=\"%s\"/>";

    private final StringBuilder types = new StringBuilder();
    private final Set<String> typeNames = new HashSet<>(Set.of("MoneyType"));
    private final boolean simple;

    private SchemaWriter(boolean simple) {
        this.simple = simple;
    }

    static String write(
            String report, List<Column> columns, Collection<Prompt> prompts, boolean simple) {
        SchemaWriter writer = new SchemaWriter(simple);
        if (!simple) {
            writer.types.append(
                    TEXT_WITH_ATTRIBUTE.formatted(
                            "MoneyType", "xsd:decimal", "Currency_Code", "xsd:string"));
        }
        String parameters =
                prompts.stream()
                        .map(
                                prompt ->
                                        writer.element(
                                                prompt.declared(columns), prompt.isRequired()))
                        .collect(Collectors.joining());
        String parametersType = writer.declare("Report_Parameters", "Type", parameters, "");
        writer.declare(
                "Execute_Report",
                "Type",
                element("Report_Parameters", parametersType, false, false),
                "");
        String entryType = writer.declare("Report_Entry", "Type", writer.elements(columns), "");
        writer.declare("Report_Data", "Type", element("Report_Entry", entryType, false, true), "");
        return XmlWriter.DECLARATION
                + HEAD.formatted(Layout.namespace(report))
                + writer.types
                + "</xsd:schema>\n";
    }

    private String elements(List<Column> columns) {
        return columns.stream()
                .filter(column -> column.inSchema() && column.isShown())
                .map(column -> element(column, false))
                .collect(Collectors.joining());
    }

    private String element(Column column, boolean required) {
        boolean repeats =
                column.type() == Column.Type.GROUP
                        || (column.type() == Column.Type.MULTI_INSTANCE && !simple);
        return element(column.name(), type(column), required, repeats);
    }

    private String type(Column column) {
        return switch (column.type()) {
            case TEXT -> "xsd:string";
            case RICH_TEXT -> "wd:RichText";
            case DECIMAL -> "xsd:decimal";
            case BOOLEAN -> "xsd:boolean";
            case DATE -> "xsd:date";
            case DATE_TIME -> "xsd:dateTime";
            case MONEY -> simple ? "xsd:decimal" : "wd:MoneyType";
            case INSTANCE, MULTI_INSTANCE -> simple ? "xsd:string" : objectType(column);
            case GROUP -> declare(column.name(), "Type", elements(column.members()), "");
        };
    }

    private String objectType(Column column) {
        String name = column.name();
        String enumeration = unusedName(name, "ReferenceEnumeration");
        types.append(
                ID_TYPES.formatted(
                        enumeration,
                        column.idTypes().stream()
                                .map(ID_TYPE::formatted)
                                .collect(Collectors.joining())));
        String idType = unusedName(name, "ObjectIDType");
        types.append(
                TEXT_WITH_ATTRIBUTE.formatted(idType, "xsd:string", "type", "wd:" + enumeration));
        return declare(
                name,
                "ObjectType",
                element("ID", "wd:" + idType, false, true),
                "    <xsd:attribute name=\"Descriptor\" type=\"xsd:string\"/>\n");
    }

    private String declare(String stem, String suffix, String elements, String attributes) {
        String name = unusedName(stem, suffix);
        types.append("  <xsd:complexType name=\"" + name + "\">\n    <xsd:sequence>\n")
                .append(elements)
                .append("    </xsd:sequence>\n")
                .append(attributes)
                .append("  </xsd:complexType>\n");
        return "wd:" + name;
    }

    private String unusedName(String stem, String suffix) {
        String name = stem + suffix;
        for (int number = 2; !typeNames.add(name); number++) {
            name = stem + number + suffix;
        }
        return name;
    }

    private static String element(String name, String type, boolean required, boolean repeats) {
        return "      <xsd:element name=\"%s\" type=\"%s\" minOccurs=\"%d\"%s/>\n"
                .formatted(name, type, required ? 1 : 0, repeats ? " maxOccurs=\"unbounded\"" : "");
    }
}
