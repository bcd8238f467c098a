package io.github.flinkworkday.pipeline.describe;

import io.github.flinkworkday.connector.spec.Specification;

import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;

import javax.annotation.Nullable;

import java.time.LocalDate;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** Chooses how a query of WQL is read. It needs no trials for that, since its bounds are ours. */
final class QueryChoice {
    private final Specification source;
    private final RowType columns;
    private final LocalDate today;
    private final List<String> notes;

    QueryChoice(Specification source, RowType columns, LocalDate today, List<String> notes) {
        this.source = source;
        this.columns = columns;
        this.today = today;
        this.notes = notes;
    }

    List<String> key() {
        if (source.idColumn().isEmpty()) {
            notes.add(
                    "The table has no key, so each run replaces it. For one, select workdayID or give --key.");
        }
        return source.idColumn().stream().toList();
    }

    /**
     * @param cursor the user's choice
     */
    Proposal choose(@Nullable String cursor, List<String> key) {
        Map<String, String> prompts = new LinkedHashMap<>();
        source.sentAsPasted()
                .forEach((parameter, date) -> prompts.put(parameter, meaningOf(parameter, date)));
        // A row changes with the date that it is read as of, and its stamp does not show that.
        boolean mayFollowChanges =
                !key.isEmpty()
                        && prompts.isEmpty()
                        && source.prompts().stream().noneMatch(source::isDateAlone)
                        && source.axes.isEmpty();
        Optional<String> chosen =
                Optional.ofNullable(cursor)
                        .or(
                                () ->
                                        source.changeStamp()
                                                .filter(
                                                        stamp ->
                                                                mayFollowChanges && isDate(stamp)));
        Map<String, String> options =
                chosen.map(column -> Map.of("cursor.column", column)).orElse(Map.of());
        return new Proposal(null, null, prompts, options, List.of());
    }

    /** Workday's converter writes the day on which it ran in place of "today". */
    private String meaningOf(String parameter, String date) {
        if (date.equals(today.toString())) {
            notes.add(
                    "The query has today's date for %s, so that moves on each day."
                            .formatted(parameter));
            return "{ current_date() }";
        }
        notes.add(
                "%s stays at %s. To follow today, set it to { current_date() }."
                        .formatted(parameter, date));
        return date;
    }

    private boolean isDate(String column) {
        return columns.getTypeAt(columns.getFieldIndex(column)).is(LogicalTypeFamily.DATETIME);
    }
}
