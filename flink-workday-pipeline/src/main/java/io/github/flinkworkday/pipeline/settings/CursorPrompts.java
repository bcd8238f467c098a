package io.github.flinkworkday.pipeline.settings;

import io.github.flinkworkday.connector.spec.Specification;
import io.github.flinkworkday.pipeline.file.Report;
import io.github.flinkworkday.pipeline.file.Setting;

import javax.annotation.Nullable;

import java.time.ZonedDateTime;
import java.time.temporal.ChronoUnit;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

import static java.util.stream.Collectors.joining;

/**
 * The two prompts that bound an incremental update. A pipeline file doesn't say which they are, so
 * they are told by their values.
 */
record CursorPrompts(String start, @Nullable String end) {
    /** A prompt with a date in it. */
    record Dated(String prompt, Specification source) {
        /** Those of the prompts that have one, in their order. */
        static List<Dated> among(
                Collection<String> prompts, Specification source, ZonedDateTime now) {
            return prompts.stream()
                    .filter(prompt -> source.dateIn(prompt, now).isPresent())
                    .map(prompt -> new Dated(prompt, source))
                    .toList();
        }

        ZonedDateTime at(ZonedDateTime now) {
            return source.dateIn(prompt, now).orElseThrow();
        }

        boolean movesAfter(ZonedDateTime now) {
            return !at(now).equals(at(now.plusYears(1)));
        }

        private boolean followsMark() {
            return source.followsMark(prompt);
        }
    }

    boolean has(String prompt) {
        return prompt.equals(start) || prompt.equals(end);
    }

    /** Empty for a snapshot. */
    static Optional<CursorPrompts> among(
            List<Dated> all, Report report, boolean hasCursorColumn, ZonedDateTime now) {
        // Of two on one day, the start is the one that will be earlier from now on.
        List<Dated> dated =
                all.stream()
                        .filter(each -> each.source().isDateAlone(each.prompt()))
                        .sorted(
                                Comparator.comparing((Dated each) -> !each.followsMark())
                                        .thenComparing(each -> each.at(now).toLocalDate())
                                        .thenComparing(each -> each.at(now.plusYears(1))))
                        .toList();
        boolean followsMark = !dated.isEmpty() && dated.get(0).followsMark();
        Boolean declared = report.table().incremental();
        if (Boolean.FALSE.equals(declared)) {
            if (followsMark) {
                throw report.place()
                        .error(
                                dated.get(0).prompt()
                                        + " uses current_offset(), but incremental is false. Remove one of the two.");
            }
            return Optional.empty();
        } else if (declared == null
                && !followsMark
                && !(hasCursorColumn && formsRange(dated, now))) {
            return Optional.empty();
        } else if (dated.isEmpty()) {
            throw report.place()
                    .error(
                            "incremental is true, but no parameter is a date. Set the report's start prompt to"
                                    + " { coalesce(current_offset(), date(\"2025-01-01\")) }.");
        } else if (dated.size() > 2) {
            throw report.place()
                    .error(
                            "Several parameters are dates ("
                                    + dated.stream().map(Dated::prompt).collect(joining(", "))
                                    + "). Name those that bound the cursor under options, as cursor.start-prompt and cursor.end-prompt.");
        }
        return Optional.of(
                new CursorPrompts(
                        dated.get(0).prompt(), dated.size() == 2 ? dated.get(1).prompt() : null));
    }

    /**
     * A lone date that trails today is the start of a rolling window. Taken for a snapshot, it
     * would delete each row as it ages; a lone fixed date, or today, is an "as of".
     */
    private static boolean formsRange(List<Dated> dated, ZonedDateTime now) {
        if (dated.size() != 1) {
            return dated.size() > 1;
        }
        // Judged at midnight, so that the answer is the same at every hour.
        ZonedDateTime midnight = now.truncatedTo(ChronoUnit.DAYS);
        return dated.get(0).at(midnight).isBefore(midnight) && dated.get(0).movesAfter(midnight);
    }

    /**
     * A prompt of a snapshot that follows today as a start does, so that rows leave the report as
     * they age.
     */
    static Optional<String> rollingStart(List<Dated> dated, ZonedDateTime now) {
        return dated.stream()
                .min(Comparator.comparing(each -> each.at(now.plusYears(1))))
                .filter(start -> formsRange(dated, now) && start.movesAfter(now))
                .map(Dated::prompt);
    }

    /** Refuses a value that looks like a date's, and would not be sent as one. */
    static void requireMeant(String prompt, Setting setting, Specification source) {
        if (source.followsMark(prompt) && !source.isDateAlone(prompt)) {
            throw setting.place()
                    .error(
                            prompt
                                    + " has text around current_offset(). Leave only the expression; for a prompt"
                                    + " that takes a time, set cursor.prompt-type: date-time under options.");
        } else if (setting.value().matches("(?is).*\\bcurrent_(offset|date|timestamp)\\s*\\(.*")
                && !setting.value().contains("{")) {
            throw setting.place()
                    .error(
                            "The value of "
                                    + prompt
                                    + " would be sent as it stands. Put an expression in braces: '{ ... }'.");
        }
    }
}
