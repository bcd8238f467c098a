package io.github.flinkworkday.incremental.run;

import io.github.flinkworkday.incremental.definition.Feed;
import io.github.flinkworkday.incremental.definition.LoadDefinition;
import io.github.flinkworkday.incremental.job.FlinkSql;
import io.github.flinkworkday.incremental.job.Jobs;
import io.github.flinkworkday.incremental.job.TextCheck;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalTypeRoot;
import org.apache.flink.table.types.logical.RowType;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

import static java.util.stream.Collectors.joining;

/** A feed's query in Flink SQL, for a scratch table that has the column {@link Feed#POSITION}. */
@Internal
public final class FeedQuery {
    final Feed feed;
    private final UnaryOperator<String> valueOf;
    private final String from;

    /**
     * @param valueOf the expression for each of the other columns, by name
     * @param from all that follows FROM
     */
    public FeedQuery(Feed feed, UnaryOperator<String> valueOf, String from) {
        this.feed = feed;
        this.valueOf = valueOf;
        this.from = from;
    }

    String sql(LoadDefinition load, RowType type) {
        return select(values(load, type));
    }

    /** For a job, whose functions and connectors can give text that no warehouse holds. */
    String sqlThatChecksText(LoadDefinition load, RowType type, Jobs jobs) {
        Map<String, String> values = values(load, type);
        if (TextCheck.hasText(type)) {
            List<RowType.RowField> fields = new ArrayList<>(type.getFields());
            fields.removeIf(
                    field ->
                            !load.key.contains(field.getName())
                                    && !TextCheck.hasText(field.getType()));
            RowType checked = new RowType(fields);
            jobs.define(
                    TextCheck.NAME,
                    new TextCheck(
                            checked,
                            checked.getFieldNames().containsAll(load.key) ? load.key : List.of()));
            String arguments =
                    checked.getFieldNames().stream().map(values::get).collect(joining(", "));
            values.put(
                    Feed.POSITION,
                    String.format(
                            "%s(%s, %s)", TextCheck.NAME, values.get(Feed.POSITION), arguments));
        }
        return select(values);
    }

    private Map<String, String> values(LoadDefinition load, RowType type) {
        Map<String, String> values = new LinkedHashMap<>();
        for (RowType.RowField field : type.getFields()) {
            String value =
                    field.getName().equals(Feed.POSITION)
                            ? String.valueOf(load.feeds.indexOf(feed))
                            : valueOf.apply(field.getName());
            // The planner would cut a TIME(3) that is cast to one.
            values.put(
                    field.getName(),
                    field.getType().is(LogicalTypeRoot.TIME_WITHOUT_TIME_ZONE)
                            ? value
                            : FlinkSql.cast(value, field.getType()));
        }
        return values;
    }

    private String select(Map<String, String> values) {
        return "SELECT " + String.join(", ", values.values()) + " FROM " + from;
    }
}
