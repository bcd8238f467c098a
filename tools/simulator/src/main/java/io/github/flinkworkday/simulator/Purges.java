package io.github.flinkworkday.simulator;

import javax.annotation.Nullable;

import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** The purges that go on after they were ordered: a retention, and those of generated rows. */
final class Purges {
    private final List<Predicate<ReportRow>> ofGenerated = new ArrayList<>();
    @Nullable private String dateColumn;
    private int days;

    void keepForDays(String column, int count) {
        dateColumn = column;
        days = count;
    }

    /** Generated rows can't be deleted, so they are left out of each response. */
    void addForGenerated(Predicate<ReportRow> purged) {
        ofGenerated.add(purged);
    }

    Stream<ReportRow> leftOf(Stream<ReportRow> rows, LocalDate today) {
        return retainedOn(today).map(rows::filter).orElse(rows);
    }

    GeneratedRows leftOf(GeneratedRows rows, LocalDate today) {
        GeneratedRows left = retainedOn(today).map(rows::where).orElse(rows);
        for (Predicate<ReportRow> purged : ofGenerated) {
            left = left.where(purged.negate());
        }
        return left;
    }

    private Optional<Predicate<ReportRow>> retainedOn(LocalDate today) {
        String column = dateColumn;
        LocalDate firstKept = today.minusDays(days);
        return column == null
                ? Optional.empty()
                : Optional.of(row -> !Prompt.isBefore(row.get(column), firstKept));
    }
}
