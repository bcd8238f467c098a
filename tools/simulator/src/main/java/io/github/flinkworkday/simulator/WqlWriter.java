package io.github.flinkworkday.simulator;

import javax.annotation.Nullable;

import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.Set;

/** A page of WQL's JSON, which unlike a report's has booleans, ids and currencies. */
final class WqlWriter extends JsonWriter {
    /** An instance with the fields that a query asks of it in braces. */
    record Related(Instance instance, List<Column> columns, ReportRow fields) {}

    private static final DateTimeFormatter UTC =
            DateTimeFormatter.ofPattern("uuuu-MM-dd'T'HH:mm:ss.SSS'Z'", Locale.ROOT)
                    .withZone(ZoneOffset.UTC);

    private final Set<WqlQuirk> quirks;
    private final int total;
    @Nullable private final String echoedQuery;

    WqlWriter(WqlResult result, Set<WqlQuirk> quirks, @Nullable String echoedQuery) {
        super(result.layout());
        this.quirks = quirks;
        this.total = result.rows().size();
        this.echoedQuery = echoedQuery;
    }

    @Override
    void begin(boolean empty) {
        buffer.add('{');
        if (echoedQuery != null) {
            buffer.add("\"query\":");
            quoted(echoedQuery);
            separator();
        }
        buffer.add("\"total\":" + total).add(hasData() ? ",\"data\":[" : "");
    }

    @Override
    void end(boolean empty) {
        buffer.add(hasData() ? "]}" : "}");
    }

    private boolean hasData() {
        return total > 0 || !layout.has(Quirk.EMPTY_REPORT_AS_EMPTY_OBJECT);
    }

    @Override
    void field(Column column, @Nullable Object value) {
        boolean isList =
                column.type() == Column.Type.MULTI_INSTANCE || column.type() == Column.Type.GROUP;
        if (value == null && isList && !layout.has(Quirk.EMPTY_FIELDS_AS_NULL)) {
            buffer.add(column.jsonKey).add("[]");
        } else if (value instanceof Boolean) {
            buffer.add(column.jsonKey).add(value.toString());
        } else if (value instanceof Instant moment && quirks.contains(WqlQuirk.MOMENTS_IN_UTC)) {
            super.field(column, UTC.format(moment));
        } else if (value instanceof Money money) {
            buffer.add(column.jsonKey);
            money(money);
        } else if (value instanceof List<?> members) {
            buffer.add(column.jsonKey);
            list(members);
        } else if (value instanceof Instance || value instanceof Related) {
            buffer.add(column.jsonKey);
            object(value);
        } else {
            super.field(column, value);
        }
    }

    private void money(Money money) {
        String quote = quirks.contains(WqlQuirk.CURRENCY_VALUE_AS_TEXT) ? "\"" : "";
        buffer.add("{\"currency\":");
        quoted(money.currency());
        buffer.add(",\"value\":")
                .add(quote)
                .add(money.amount().toPlainString())
                .add(quote)
                .add('}');
    }

    private void list(List<?> members) {
        if (members.size() == 1
                && members.get(0) instanceof Related
                && layout.has(Quirk.LONE_GROUP_AS_OBJECT)) {
            object(members.get(0));
            return;
        }
        buffer.add('[');
        for (int i = 0; i < members.size(); i++) {
            if (i > 0) {
                separator();
            }
            object(members.get(i));
        }
        buffer.add(']');
    }

    private void object(Object member) {
        buffer.add('{');
        if (member instanceof Related related) {
            relatedFields(related);
        } else {
            identity(WqlField.asInstance(member));
        }
        buffer.add('}');
    }

    private void relatedFields(Related related) {
        int start = buffer.position();
        if (quirks.contains(WqlQuirk.RELATED_WITH_IDS)) {
            identity(related.instance());
        }
        for (Column column : related.columns()) {
            Object value = related.fields().get(column.name());
            if (value != null || writesEmptyFields()) {
                if (buffer.position() > start) {
                    separator();
                }
                field(column, value);
            }
        }
    }

    private void identity(Instance instance) {
        buffer.add("\"descriptor\":");
        quoted(instance.descriptor());
        buffer.add(",\"id\":");
        quoted(instance.wid());
        if (quirks.contains(WqlQuirk.INSTANCES_WITH_HREF)) {
            buffer.add(",\"href\":");
            quoted("https://wd.example/instances/" + instance.wid());
        }
    }
}
