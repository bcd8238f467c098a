package io.github.flinkworkday.connector.spec;

import io.github.flinkworkday.connector.protocol.SourceSchema.PromptKind;
import io.github.flinkworkday.connector.testing.Tables;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

class ListedPromptsTest {
    private static final Map<String, PromptKind> LISTED =
            Map.of(
                    "From",
                    PromptKind.DATE,
                    "To",
                    PromptKind.DATE,
                    "Since",
                    PromptKind.DATE_TIME,
                    "Until",
                    PromptKind.DATE_TIME,
                    "Company",
                    PromptKind.INSTANCE);

    @ParameterizedTest
    @CsvSource({
        "cursor.start-prompt, Frm, Frm, From",
        "cursor.end-prompt, to, to, To",
        "prompt.Compny!WID, a, Compny, Company",
        "url, " + Tables.URL + "?Compny=a, Compny, Company"
    })
    void aPromptThatTheXsdLacksStopsAndNamesTheNearest(
            String option, String value, String wrong, String nearest) {
        assertThatThrownBy(() -> ListedPrompts.fit(Tables.journal(option, value), LISTED))
                .hasMessageContainingAll(
                        "no prompt '" + wrong + "'",
                        "Did you mean '" + nearest + "'?",
                        "'xsd.unlisted'");

        ListedPrompts.check(Tables.journal(option, value, "xsd.unlisted", wrong), LISTED);
        ListedPrompts.check(Tables.journal(option, value), Map.of());
    }

    @Test
    void thePromptsOfPartitionsAndSplitsAreJudgedToo() {
        assertThatThrownBy(
                        () ->
                                ListedPrompts.check(
                                        Tables.journal(
                                                "split.prompt", "Firm!WID", "split.values", "a"),
                                        LISTED))
                .hasMessageContainingAll("no prompt 'Firm'");
        assertThatThrownBy(() -> ListedPrompts.check(monthEnds("Form"), LISTED))
                .hasMessageContaining("no prompt 'Form'");
        assertThatThrownBy(() -> ListedPrompts.check(monthEnds("Since"), LISTED))
                .hasMessageContainingAll("Since takes a time", "'partition.Day.values'");

        ListedPrompts.check(monthEnds("From"), LISTED);
        ListedPrompts.check(
                Tables.journal("url", Tables.URL + "?format=csv&bom=true&Company!WID=a"), LISTED);
    }

    @Test
    void theCursorTakesItsPromptsTypeFromTheXsdUnlessTheUserSetOne() {
        ReportTable hidden = bySince("cursor.column", null);
        ReportTable byDays = Tables.journal("cursor.column", "Changed");

        assertThat(ListedPrompts.fit(hidden, LISTED).shape.cursor().timeline)
                .usingRecursiveComparison()
                .isEqualTo(
                        bySince("cursor.column", null, "cursor.prompt-type", "date-time")
                                .shape
                                .cursor()
                                .timeline);
        assertThat(ListedPrompts.fit(byDays, LISTED).shape.cursor().timeline)
                .usingRecursiveComparison()
                .isEqualTo(
                        Tables.journal("cursor.column", "Changed", "cursor.prompt-type", "date")
                                .shape
                                .cursor()
                                .timeline);
        assertThatThrownBy(() -> ListedPrompts.check(hidden, LISTED))
                .hasMessageEndingWith("Set 'cursor.prompt-type' to 'date-time'.");
        assertThatThrownBy(() -> ListedPrompts.check(byDays, LISTED))
                .hasMessageEndingWith("Set 'cursor.prompt-type' to 'date'.");
        assertThatThrownBy(
                        () ->
                                ListedPrompts.fit(
                                        bySince(
                                                "cursor.column",
                                                "Changed",
                                                "cursor.prompt-type",
                                                "date"),
                                        LISTED))
                .hasMessageEndingWith("Set 'cursor.prompt-type' to 'date-time'.");
    }

    @Test
    void promptsThatCannotFilterTheCursorStop() {
        assertThatThrownBy(() -> ListedPrompts.fit(bySince(), LISTED))
                .hasMessageContaining("the cursor column Posted is a DATE");
        assertThatThrownBy(
                        () ->
                                ListedPrompts.fit(
                                        Tables.journal("cursor.end-prompt", "Until"), LISTED))
                .hasMessageContaining("one takes a date and the other a time");
    }

    @ParameterizedTest
    @CsvSource({
        "prompt.Since, 2026-03-01-08:00",
        "prompt.Since, {current_date()}",
        "prompt.Since, {current_offset()}",
        "url, " + Tables.URL + "?Since=2026-03-01"
    })
    void noOtherPromptThatTakesATimeIsSentADate(String option, String value) {
        assertThatThrownBy(() -> ListedPrompts.fit(Tables.journal(option, value), LISTED))
                .hasMessageContaining("Since takes a time");

        ListedPrompts.check(
                Tables.journal(option, value, "prompt.Since", "{timestamp(current_date())}"),
                LISTED);
    }

    private static ReportTable bySince(String... options) {
        Stream<String> prompts =
                Stream.of("cursor.start-prompt", "Since", "cursor.end-prompt", "Until");
        return Tables.journal(Stream.concat(prompts, Stream.of(options)).toArray(String[]::new));
    }

    private static ReportTable monthEnds(String prompt) {
        return new ReportTable(
                Map.of(
                        "url",
                        Tables.URL,
                        "partition.Day.prompt",
                        prompt,
                        "partition.Day.from",
                        "2026-01-31",
                        "partition.Day.every",
                        "month-end"),
                Tables.columns("ID STRING"),
                List.of());
    }
}
