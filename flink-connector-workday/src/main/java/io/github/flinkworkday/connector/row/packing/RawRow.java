package io.github.flinkworkday.connector.row.packing;

import io.github.flinkworkday.connector.error.Unicode;
import io.github.flinkworkday.connector.row.cell.Bytes;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;

import javax.annotation.Nullable;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * Copies all fields of a row on their way to the columns, to give them back as JSON. Keys are
 * sorted, so that a report that merely reorders them has not changed.
 */
final class RawRow implements Entries.Fields {
    private static final JsonFactory JSON = new JsonFactory();

    private final Entries.Fields next;
    private final String prefix;
    private final Packing packing;

    /** Each value is a String, a RawRow, or a map that stands for an instance. */
    private final Map<String, List<Object>> fields = new TreeMap<>();

    /** Collects the text only to refuse a row over the size limit, as a column's cell would. */
    private final Bytes size;

    RawRow(Entries.Fields next, Packing packing) {
        this(next, "", packing, new Bytes());
    }

    private RawRow(Entries.Fields next, String prefix, Packing packing, Bytes size) {
        this.next = next;
        this.prefix = prefix;
        this.packing = packing;
        this.size = size;
    }

    @Override
    public Entries.Value field(String name) {
        return new Copy(
                name, fields.computeIfAbsent(name, absent -> new ArrayList<>()), next.field(name));
    }

    byte[] toJson() {
        ByteArrayOutputStream out = new ByteArrayOutputStream();
        try (JsonGenerator json = JSON.createGenerator(out)) {
            write(this, json);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return out.toByteArray();
    }

    private static void write(Object value, JsonGenerator json) throws IOException {
        if (value instanceof String) {
            json.writeString((String) value);
        } else if (value instanceof RawRow) {
            write(((RawRow) value).fields, json);
        } else if (value instanceof Map) {
            json.writeStartObject();
            for (Map.Entry<?, ?> field : ((Map<?, ?>) value).entrySet()) {
                if (!List.of().equals(field.getValue())) {
                    json.writeFieldName((String) field.getKey());
                    write(field.getValue(), json);
                }
            }
            json.writeEndObject();
        } else if (((List<?>) value).size() == 1 && !(((List<?>) value).get(0) instanceof RawRow)) {
            write(((List<?>) value).get(0), json);
        } else {
            json.writeStartArray();
            for (Object element : (List<?>) value) {
                write(element, json);
            }
            json.writeEndArray();
        }
    }

    private final class Copy extends Entries.Value {
        private final String name;
        private final List<Object> values;
        @Nullable private final Entries.Value column;

        Copy(String name, List<Object> values, @Nullable Entries.Value column) {
            this.name = name;
            this.values = values;
            this.column = column;
        }

        @Override
        public void text(byte[] utf8, int offset, int length, boolean joined) {
            size.add(utf8, offset, length);
            values.add(new String(utf8, offset, length, UTF_8));
            if (column != null) {
                column.text(utf8, offset, length, joined);
            }
        }

        @Override
        public void instance(String descriptor, Map<String, String> ids) {
            values.add(
                    new TreeMap<>(
                            Map.of(GroupWriter.DESCRIPTOR, descriptor, GroupWriter.IDS, ids)));
            if (column != null) {
                column.instance(descriptor, ids);
            }
            if (!Unicode.isValid(descriptor + ids)) {
                refuse("");
            }
        }

        @Override
        public boolean takesInstants() {
            return column != null && column.takesInstants();
        }

        @Override
        public void invalidText(String validStart) {
            if (column != null) {
                column.invalidText(validStart);
            }
            refuse(validStart);
        }

        private void refuse(String validStart) {
            packing.refuseText(
                    prefix + name,
                    "the field " + prefix + name + " of the column that holds the metadata 'raw'",
                    validStart);
        }

        @Override
        public Entries.Fields beginGroup() {
            RawRow member =
                    new RawRow(
                            column == null ? field -> null : column.beginGroup(),
                            prefix + name + ".",
                            packing,
                            size);
            values.add(member);
            return member;
        }

        @Override
        public void endGroup() {
            if (column != null) {
                column.endGroup();
            }
        }
    }
}
