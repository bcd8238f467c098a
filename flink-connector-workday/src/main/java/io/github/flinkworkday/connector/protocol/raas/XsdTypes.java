package io.github.flinkworkday.connector.protocol.raas;

import io.github.flinkworkday.connector.error.Unicode;
import io.github.flinkworkday.connector.row.decoder.Xml;
import io.github.flinkworkday.connector.row.packing.InvalidText;
import io.github.flinkworkday.connector.row.packing.Limits;

import javax.annotation.Nullable;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;

/** The types that an XSD declares, as far as a report's columns and prompts need them. */
final class XsdTypes {
    /** An element of a type. One without a name stands for the base of a restriction. */
    static final class Element {
        final String name;
        final boolean repeats;
        private final String declaredType;
        private final List<Element> inline = new ArrayList<>();

        private Element(String name, @Nullable String qualifiedType, @Nullable String maxOccurs) {
            this.name = name;
            this.declaredType = localName(qualifiedType);
            this.repeats = maxOccurs != null && !maxOccurs.equals("1");
        }

        /** Without its namespace. */
        String type() {
            return declaredType.isEmpty() && !inline.isEmpty()
                    ? inline.get(0).declaredType
                    : declaredType;
        }

        boolean isInstance() {
            return type().endsWith("ObjectType");
        }
    }

    private final Map<String, List<Element>> complexTypes = new HashMap<>();

    /** For the type of an ID element, the enumeration that its attribute "type" takes. */
    private final Map<String, String> enumerationOfId = new HashMap<>();

    private final Map<String, Set<String>> enumerations = new HashMap<>();
    private int declared;

    /** Reads from the root's start tag to its end tag. */
    void read(XMLStreamReader xml) throws XMLStreamException {
        collect(xml, "", new ArrayList<>());
    }

    boolean has(String type) {
        return complexTypes.containsKey(type);
    }

    List<Element> elementsOf(String type) {
        return complexTypes.getOrDefault(type, List.of()).stream()
                .filter(element -> !element.name.isEmpty())
                .collect(Collectors.toList());
    }

    /** Whether an instance can have this type of id. It can have any if the XSD lists none. */
    boolean allowsId(Element instance, String idType) {
        return elementsOf(instance.type()).stream()
                .map(id -> enumerations.get(enumerationOfId.get(id.type())))
                .allMatch(listed -> listed == null || listed.contains(idType));
    }

    private void collect(XMLStreamReader xml, String type, List<Element> elements)
            throws XMLStreamException {
        while (Xml.nextChild(xml)) {
            String tag = xml.getLocalName();
            String name = Xml.attribute(xml, "name");
            if (name != null && ++declared > 10 * Limits.FIELDS) {
                throw Limits.exceeded();
            }
            if (name != null && !Unicode.isValid(name)) {
                throw new InvalidText("").in("the report's XSD");
            }
            if (name != null && !name.isBlank() && tag.equals("element")) {
                Element element =
                        new Element(
                                name, Xml.attribute(xml, "type"), Xml.attribute(xml, "maxOccurs"));
                elements.add(element);
                collect(xml, "", element.inline);
            } else if (name != null && tag.equals("complexType")) {
                collect(xml, name, complexTypes.computeIfAbsent(name, absent -> new ArrayList<>()));
            } else if (tag.equals("restriction") && Xml.attribute(xml, "base") != null) {
                // A field with facets, such as a decimal's digits, names its type only here.
                elements.add(new Element("", Xml.attribute(xml, "base"), null));
                collectEnumeration(xml, type);
            } else {
                if ("type".equals(name) && tag.equals("attribute")) {
                    enumerationOfId.put(type, localName(Xml.attribute(xml, "type")));
                }
                collect(xml, name != null && tag.equals("simpleType") ? name : type, elements);
            }
        }
    }

    private void collectEnumeration(XMLStreamReader xml, String type) throws XMLStreamException {
        while (Xml.nextChild(xml)) {
            String value =
                    xml.getLocalName().equals("enumeration") ? Xml.attribute(xml, "value") : null;
            if (value != null && !type.isEmpty()) {
                if (++declared > 10 * Limits.FIELDS) {
                    throw Limits.exceeded();
                }
                enumerations.computeIfAbsent(type, absent -> new HashSet<>()).add(value);
            }
            collectEnumeration(xml, type);
        }
    }

    private static String localName(@Nullable String qualified) {
        return qualified == null ? "" : qualified.substring(qualified.indexOf(':') + 1);
    }
}
