package io.github.flinkworkday.simulator;

import io.github.flinkworkday.simulator.WqlQuery.Aggregate;
import io.github.flinkworkday.simulator.WqlQuery.Term;

import javax.annotation.Nullable;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * The rows of a query with aggregates: one for each group, from which any aggregate can be read.
 */
record WqlGroups(List<WqlField> fields, List<String> groupBy, WqlValues values) {
    private static final List<String> MEMBERS = List.of("members");

    List<ReportRow> of(List<ReportRow> rows) {
        if (groupBy.isEmpty()) {
            return List.of(group(rows));
        }
        List<WqlField> keyFields =
                groupBy.stream().map(alias -> WqlField.find(fields, alias)).toList();
        Map<List<Object>, List<ReportRow>> groups = new LinkedHashMap<>();
        for (ReportRow row : rows) {
            List<Object> key =
                    keyFields.stream()
                            .map(field -> values.comparableOrNull(field.read(row)))
                            .toList();
            groups.computeIfAbsent(key, absent -> new ArrayList<>()).add(row);
        }
        return groups.values().stream().map(WqlGroups::group).toList();
    }

    /** A term as a field of the rows that {@link #of} gives. */
    WqlField field(Term term) {
        if (term.aggregate() == Aggregate.COUNT) {
            return new WqlField(
                    Column.decimal(term.name()),
                    group -> BigDecimal.valueOf(members(group).size()));
        }
        WqlField field = WqlField.find(fields, term.field());
        if (term.aggregate() == Aggregate.NONE) {
            if (!groupBy.contains(term.field())) {
                throw Refusal.invalidQuery("The field " + term.field() + " must be in GROUP BY.");
            }
            return new WqlField(field.column(), group -> field.read(members(group).get(0)));
        }
        boolean adds = term.aggregate() == Aggregate.SUM || term.aggregate() == Aggregate.AVG;
        if (adds
                && !List.of(Column.Type.DECIMAL, Column.Type.MONEY)
                        .contains(field.column().type())) {
            throw Refusal.invalidQuery(
                    term.aggregate() + " is not valid for " + term.field() + ".");
        }
        boolean numeric = adds || term.aggregate() == Aggregate.COUNT_DISTINCT;
        Column column = numeric ? Column.decimal(term.name()) : field.column().renamed(term.name());
        return new WqlField(column, group -> aggregate(term.aggregate(), field, members(group)));
    }

    @Nullable
    private Object aggregate(Aggregate aggregate, WqlField field, List<ReportRow> rows) {
        Stream<Object> present =
                rows.stream()
                        .map(field::read)
                        .filter(value -> value != null && !(value instanceof Raw));
        Comparator<Object> order = Comparator.comparing(values::comparable, values::compare);
        return switch (aggregate) {
            case COUNT_DISTINCT ->
                    BigDecimal.valueOf(present.map(values::comparable).distinct().count());
            case MIN -> present.min(order).orElse(null);
            case MAX -> present.max(order).orElse(null);
            case AVG -> average(present.toList());
            default -> sum(present);
        };
    }

    @Nullable
    private static BigDecimal average(List<Object> numbers) {
        return numbers.isEmpty()
                ? null
                : sum(numbers.stream())
                        .divide(BigDecimal.valueOf(numbers.size()), MathContext.DECIMAL64);
    }

    private static BigDecimal sum(Stream<Object> numbers) {
        return numbers.map(number -> (BigDecimal) TypedValues.plain(number))
                .reduce(BigDecimal.ZERO, BigDecimal::add);
    }

    private static ReportRow group(List<ReportRow> members) {
        return new ReportRow(MEMBERS, new Object[] {members});
    }

    @SuppressWarnings("unchecked")
    private static List<ReportRow> members(ReportRow group) {
        return (List<ReportRow>) group.values[0];
    }
}
