package io.github.flinkworkday.simulator;

import javax.annotation.Nullable;

import java.util.Arrays;
import java.util.List;

import static java.nio.charset.StandardCharsets.UTF_8;

/** Workday's XML, with ids and currencies, and its simple XML, without. */
final class XmlWriter extends ReportWriter {
    static final String DECLARATION = "<?xml version='1.0' encoding='UTF-8'?>\n";

    private static final String[] ESCAPES = new String[128];

    static {
        // XML 1.0 has no way to write the other control characters.
        Arrays.fill(ESCAPES, 0, ' ', "&#xfffd;");
        ESCAPES['\t'] = "&#x9;";
        ESCAPES['\n'] = "&#xa;";
        ESCAPES['\r'] = "&#xd;";
        ESCAPES['&'] = "&amp;";
        ESCAPES['<'] = "&lt;";
        ESCAPES['>'] = "&gt;";
        ESCAPES['"'] = "&quot;";
    }

    XmlWriter(Layout layout) {
        super(layout, layout.columns());
    }

    @Override
    void begin(boolean empty) {
        buffer.add(DECLARATION)
                .add("<wd:Report_Data xmlns:wd=\"")
                .add(Layout.namespace(layout.report()))
                .add(empty ? "\"/>" : "\">");
    }

    @Override
    void end(boolean empty) {
        if (!empty) {
            buffer.add("</wd:Report_Data>");
        }
    }

    @Override
    void beginRow() {
        buffer.add("<wd:Report_Entry>");
    }

    @Override
    void endRow() {
        buffer.add("</wd:Report_Entry>");
    }

    @Override
    boolean writesEmptyFields() {
        return layout.has(Quirk.EMPTY_FIELDS_AS_EMPTY_TEXT);
    }

    @Override
    void separator() {}

    @Override
    void field(Column column, @Nullable Object value) {
        if (value == null) {
            // An empty element in a list would be a member of it.
            if (column.type() != Column.Type.GROUP && column.type() != Column.Type.MULTI_INSTANCE) {
                buffer.add("<wd:").add(column.name()).add("/>");
            }
        } else if (value instanceof List<?> list
                && (layout.format() == Format.XML || column.type() == Column.Type.GROUP)) {
            list.forEach(item -> element(column, item));
        } else {
            element(column, value);
        }
    }

    private void element(Column column, Object value) {
        boolean full = layout.format() == Format.XML;
        buffer.add("<wd:").add(column.name());
        if (value instanceof ReportRow member) {
            buffer.add('>');
            for (Column inner : column.members()) {
                Object innerValue = member.get(inner.name());
                if (innerValue != null || writesEmptyFields()) {
                    field(inner, innerValue);
                }
            }
        } else if (full && value instanceof Instance instance) {
            attribute("Descriptor", instance.descriptor()).add('>');
            instance.ids()
                    .forEach(
                            (type, id) -> {
                                buffer.add("<wd:ID");
                                attribute("type", type)
                                        .add('>')
                                        .add(id, ESCAPES, XmlWriter::reference)
                                        .add("</wd:ID>");
                            });
        } else {
            if (full && value instanceof Money money) {
                attribute("Currency_Code", money.currency());
            }
            buffer.add('>').add(text(value), ESCAPES, XmlWriter::reference);
        }
        buffer.add("</wd:").add(column.name()).add('>');
    }

    private ByteSink attribute(String name, String value) {
        return buffer.add(" wd:")
                .add(name)
                .add('=')
                .add('"')
                .add(value, ESCAPES, XmlWriter::reference)
                .add('"');
    }

    private static byte[] reference(int half) {
        return ("&#" + half + ";").getBytes(UTF_8);
    }
}
