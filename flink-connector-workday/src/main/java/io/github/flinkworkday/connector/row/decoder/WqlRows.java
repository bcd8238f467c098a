package io.github.flinkworkday.connector.row.decoder;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.row.FieldTree;
import io.github.flinkworkday.connector.row.packing.Entries;
import io.github.flinkworkday.connector.row.packing.InvalidText;

import org.apache.flink.annotation.Internal;

import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;

import javax.annotation.Nullable;

import java.io.IOException;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/**
 * Reads the rows of one result of WQL. Its values take the forms that XML gives them: an instance
 * has its descriptor and its WID, and an amount's currency is a field of its own.
 */
@Internal
public final class WqlRows {
    /** The one type of id that an instance has. */
    public static final String WID = "WID";

    /** Workday gives no more values of a related field, and may not say that there were more. */
    private static final int MOST_VALUES = 500;

    private static final Set<String> OF_AN_INSTANCE = Set.of("id", "descriptor", "href");

    private static final Pattern BEGINS_WITH_DATE = Pattern.compile("\\d{4}-\\d\\d-\\d\\d");

    private final Entries entries;
    private final FieldTree selected;
    private final Set<String> unasked;
    private final TextBuffer text = new TextBuffer();

    /** Null if no id is wanted as a field. */
    @Nullable private final IdFields idFields;

    /**
     * @param selected the query's fields, of which those with related fields have children
     * @param unasked fields that were added to the query, and are no part of its rows
     */
    public WqlRows(Entries entries, FieldTree selected, Set<String> unasked) {
        this.entries = entries;
        this.selected = selected;
        this.unasked = unasked;
        this.idFields =
                entries.idColumns().types.isEmpty() ? null : new IdFields(entries.idColumns());
    }

    /** Reads the row at whose start the parser is. */
    void read(JsonParser parser) throws IOException {
        try {
            fields(parser, entries.beginEntry(), selected, "");
        } catch (InvalidText e) {
            throw e.in(entries.describeEntry());
        }
        if (idFields != null) {
            idFields.endList();
        }
        entries.endEntry();
    }

    private void fields(JsonParser parser, Entries.Fields fields, FieldTree tree, String prefix)
            throws IOException {
        for (String name = parser.nextFieldName(); name != null; name = parser.nextFieldName()) {
            JsonToken token = parser.nextToken();
            boolean extra =
                    prefix.isEmpty()
                            ? unasked.contains(name)
                            : OF_AN_INSTANCE.contains(name) && !tree.children().containsKey(name);
            if (extra) {
                parser.skipChildren();
            } else if (token == JsonToken.START_ARRAY) {
                list(parser, fields, name, tree, prefix);
            } else {
                value(parser, fields, name, tree, prefix);
            }
        }
    }

    private void list(
            JsonParser parser, Entries.Fields fields, String name, FieldTree tree, String prefix)
            throws IOException {
        int count = 0;
        for (; parser.nextToken() != JsonToken.END_ARRAY; count++) {
            value(parser, fields, name, tree, prefix);
        }
        if (count == MOST_VALUES
                && (!prefix.isEmpty() || relatedTo(name, tree) != null)
                && fields.field(name) != null) {
            throw Errors.data(
                            "The field %s has %d values in one row, which is the most that Workday sends, so some may be missing. Take it out of 'wql.query', and read those values from a data source of their own.",
                            prefix + name, MOST_VALUES)
                    .inColumn(prefix + name);
        }
    }

    private void value(
            JsonParser parser, Entries.Fields fields, String name, FieldTree tree, String prefix)
            throws IOException {
        if (idFields != null) {
            idFields.beginField(prefix + name);
        }
        Entries.Value value = fields.field(name);
        if (!parser.currentToken().isStructStart()) {
            if (value != null && parser.currentToken() != JsonToken.VALUE_NULL) {
                scalar(parser, value, prefix, name);
            }
            return;
        }
        if (parser.isExpectedStartArrayToken()) {
            throw unknownForm(prefix + name);
        }
        FieldTree related = relatedTo(name, tree);
        if (related == null) {
            instanceOrAmount(parser, fields, value, name, prefix);
        } else if (value == null) {
            parser.skipChildren();
        } else {
            fields(parser, value.beginGroup(), related, prefix + name + ".");
            value.endGroup();
        }
    }

    private void scalar(JsonParser parser, Entries.Value value, String prefix, String name)
            throws IOException {
        text.clear();
        text.append(parser.getTextCharacters(), parser.getTextOffset(), parser.getTextLength());
        if (value.takesInstants() && lacksZone(text.toString())) {
            throw Errors.data(
                            "The field %s has a time without a zone, so its instant is unknown. Give its column the type TIMESTAMP(3) or STRING, which keep it as it is written.",
                            prefix + name)
                    .inColumn(prefix + name);
        }
        text.sendTo(value, /* joined= */ false);
    }

    /** What is no time at all is left to the column to refuse. */
    private static boolean lacksZone(String time) {
        int sign = Math.max(time.lastIndexOf('+'), time.lastIndexOf('-'));
        boolean hasZone = time.endsWith("Z") || sign >= "2025-01-15T09:30:00".length();
        return !hasZone && BEGINS_WITH_DATE.matcher(time).lookingAt();
    }

    /** Most of a page's bytes are instances, so their parts are read without a tree in between. */
    private void instanceOrAmount(
            JsonParser parser,
            Entries.Fields fields,
            @Nullable Entries.Value value,
            String name,
            String prefix)
            throws IOException {
        boolean wantsId = value != null && (idFields != null || value.takesIds());
        String descriptor = "";
        String id = "";
        boolean isSent = false;
        boolean isOther = false;
        for (String part = parser.nextFieldName(); part != null; part = parser.nextFieldName()) {
            boolean isText = parser.nextToken() == JsonToken.VALUE_STRING;
            if (part.equals("descriptor")) {
                if (value != null && !wantsId && isText && parser.getTextLength() > 0) {
                    scalar(parser, value, prefix, name);
                    isSent = true;
                } else {
                    descriptor = textOf(parser);
                }
            } else if (part.equals("id")) {
                id = isSent && isText ? "" : textOf(parser);
            } else if (part.equals("value") || part.equals("currency")) {
                isSent = true;
                send(
                        textOf(parser),
                        part.equals("value")
                                ? value
                                : fields.field(name + XmlReport.CURRENCY_SUFFIX));
            } else {
                isOther |= JsonValue.read(parser).hasContent();
            }
        }
        if (value == null || isSent) {
            return;
        }
        if (!descriptor.isEmpty() || !id.isEmpty()) {
            Map<String, String> ids = id.isEmpty() ? Map.of() : Map.of(WID, id);
            value.instance(descriptor, ids);
            if (idFields != null) {
                idFields.send(fields, name, ids);
            }
        } else if (isOther) {
            throw unknownForm(prefix + name);
        }
    }

    /** A part that is an instance itself, as a currency may be, stands for its descriptor. */
    private static String textOf(JsonParser parser) throws IOException {
        if (!parser.currentToken().isStructStart()) {
            return parser.getValueAsString("");
        }
        return JsonValue.read(parser).text("descriptor");
    }

    private static WorkdayException unknownForm(String path) {
        return Errors.data(
                        "The field %s has a value that is neither text, an instance nor an amount. Take it out of 'wql.query'.",
                        path)
                .inColumn(path);
    }

    private static void send(String text, @Nullable Entries.Value value) {
        if (value != null) {
            value.text(text, /* joined= */ false);
        }
    }

    /** The fields in the braces after a field, which a row may spell in another letter case. */
    @Nullable
    private static FieldTree relatedTo(String name, FieldTree tree) {
        FieldTree field = tree.children().get(name);
        if (field == null) {
            field =
                    tree.children().entrySet().stream()
                            .filter(child -> child.getKey().equalsIgnoreCase(name))
                            .map(Map.Entry::getValue)
                            .findFirst()
                            .orElse(null);
        }
        return field == null || field.children().isEmpty() ? null : field;
    }
}
