package io.github.flinkworkday.connector.row.decoder;

import io.github.flinkworkday.connector.error.BadDocumentException;
import io.github.flinkworkday.connector.row.IdColumns;
import io.github.flinkworkday.connector.row.packing.Entries;
import io.github.flinkworkday.connector.row.packing.InvalidText;
import io.github.flinkworkday.connector.row.packing.Limits;

import org.apache.flink.annotation.Internal;

import com.ctc.wstx.sr.InputElementStack;

import javax.annotation.Nullable;
import javax.xml.stream.XMLStreamConstants;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;

import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Map;
import java.util.TreeMap;
import java.util.regex.Pattern;

/** Reads {@code format=xml} and {@code format=simplexml}. */
@Internal
public final class XmlReport {
    /** An amount's currency becomes a field of its own, named after the amount with this ending. */
    public static final String CURRENCY_SUFFIX = "_Currency_Code";

    /** Woodstox tells this mistake from others only by its words. */
    private static final Pattern REFERENCE_TO_SURROGATE =
            Pattern.compile("Illegal character entity.*code 0xd[89a-f]\\w\\w\\b");

    private final Deque<String> path = new ArrayDeque<>();
    private final XMLStreamReader xml;
    private final boolean simple;
    private final TextBuffer text = new TextBuffer();

    /** Null if no id is wanted as a field. */
    @Nullable private final IdFields idFields;

    private XmlReport(XMLStreamReader xml, boolean simple, IdColumns ids) {
        this.idFields = ids.types.isEmpty() ? null : new IdFields(ids);
        this.xml = xml;
        this.simple = simple;
    }

    static void read(InputStream body, boolean simple, Entries entries) throws IOException {
        Xml.read(
                body,
                "Report_Data",
                "a report in XML",
                xml -> new XmlReport(xml, simple, entries.idColumns()).entries(entries));
    }

    private void entries(Entries entries) throws XMLStreamException, IOException {
        while (Xml.nextChild(xml)) {
            if (!xml.getLocalName().equals("Report_Entry")) {
                throw BadDocumentException.malformed(
                        "report XML",
                        xml.getLocation().getLineNumber(),
                        xml.getLocation().getColumnNumber());
            }
            Entries.Fields fields = entries.beginEntry();
            try {
                while (Xml.nextChild(xml)) {
                    field(fields);
                }
            } catch (XMLStreamException e) {
                if (REFERENCE_TO_SURROGATE.matcher(String.valueOf(e.getMessage())).lookingAt()) {
                    throw new InvalidText(currentPath());
                }
                throw e;
            }
            if (idFields != null) {
                idFields.endList();
            }
            entries.endEntry();
        }
    }

    private String currentPath() {
        InputElementStack open = Xml.openElements(xml);
        // The two outer elements are the document and the entry.
        if (open.getDepth() > 2 + path.size()) {
            path.addLast(open.getLocalName());
        }
        return String.join(".", path);
    }

    private void field(Entries.Fields fields) throws XMLStreamException {
        path.addLast(xml.getLocalName());
        if (idFields != null) {
            idFields.beginField(String.join(".", path));
        }
        field(fields, xml.getLocalName());
        path.removeLast();
    }

    private void field(Entries.Fields fields, String name) throws XMLStreamException {
        String currency = Xml.attribute(xml, "Currency_Code");
        Entries.Value code = currency == null ? null : fields.field(name + CURRENCY_SUFFIX);
        if (currency != null && code != null) {
            code.text(currency, false);
        }
        Entries.Value value = fields.field(name);
        if (value == null) {
            Xml.skipElement(xml);
            return;
        }
        String descriptor = Xml.attribute(xml, "Descriptor");
        boolean hasChild = readText();
        if (descriptor != null || (hasChild && isId())) {
            Map<String, String> ids = ids(hasChild);
            value.instance(descriptor == null ? "" : descriptor, ids);
            if (idFields != null) {
                idFields.send(fields, name, ids);
            }
        } else if (hasChild) {
            Entries.Fields members = value.beginGroup();
            do {
                field(members);
            } while (Xml.nextChild(xml));
            value.endGroup();
        } else {
            text.sendTo(value, simple);
        }
    }

    private Map<String, String> ids(boolean atChild) throws XMLStreamException {
        Map<String, String> ids = new TreeMap<>();
        for (boolean more = atChild; more; more = Xml.nextChild(xml)) {
            String type = isId() ? Xml.attribute(xml, "type") : null;
            if (readText()) {
                do {
                    Xml.skipElement(xml);
                } while (Xml.nextChild(xml));
            } else if (type != null) {
                ids.put(type, text.toString());
            }
            if (ids.size() > Limits.FIELDS) {
                throw Limits.exceeded();
            }
        }
        return ids;
    }

    private boolean isId() {
        return xml.getLocalName().equals("ID") && Xml.attribute(xml, "type") != null;
    }

    /** Collects text up to the next tag. Returns whether that tag starts a child. */
    private boolean readText() throws XMLStreamException {
        text.clear();
        while (xml.next() != XMLStreamConstants.END_ELEMENT) {
            if (xml.isStartElement()) {
                return true;
            }
            if (xml.isCharacters() || xml.getEventType() == XMLStreamConstants.CDATA) {

                text.append(xml.getTextCharacters(), xml.getTextStart(), xml.getTextLength());
            }
        }
        return false;
    }
}
