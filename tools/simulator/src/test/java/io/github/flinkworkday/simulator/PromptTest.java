package io.github.flinkworkday.simulator;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.net.http.HttpResponse;
import java.time.LocalDate;
import java.util.List;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

class PromptTest extends TenantFixture {
    @Test
    void eachSideIsInclusiveOrExclusive() {
        String window = "&From=2025-03-08-08:00&To=2025-03-10";
        assertThat(ids("&From=2025-03-09&To=2025-03-09")).isEqualTo("B");
        assertThat(ids(window)).isEqualTo("ABC");
        journal.changePrompt("From", Prompt::exclusive);
        assertThat(ids(window)).isEqualTo("BC");
        journal.changePrompt("To", Prompt::exclusive);
        assertThat(ids(window)).isEqualTo("B");
    }

    @Test
    void promptsCanBeIgnoredRemovedOrMiswired() {
        assertThat(ids("&from=2025-03-10")).isEqualTo("ABC");
        journal.addColumn(Column.date("Due"))
                .updateWhere(
                        row -> true,
                        row -> row.with("Due", row.get("Day", LocalDate.class).plusDays(1)));
        journal.changePrompt("From", prompt -> prompt.wiredTo("Due"));
        assertThat(ids("&From=2025-03-10")).isEqualTo("BC");
        journal.changePrompt("From", Prompt::ignored).removePrompt("To");
        assertThat(ids("&From=2025-03-10&To=2025-01-01")).isEqualTo("ABC");
    }

    @Test
    void aPromptThatCouldNotFilterItsColumnIsRefused() {
        assertThatThrownBy(() -> journal.changePrompt("From", prompt -> prompt.wiredTo("ID")))
                .hasMessageContainingAll("From can't filter column ID TEXT", "[DATE, DATE_TIME]");
        assertThatThrownBy(() -> journal.putPrompt(Prompt.instance("Org", "ID")))
                .hasMessageContaining("[INSTANCE, MULTI_INSTANCE]");
        assertThat(ids("&From=2025-03-10")).isEqualTo("C");
    }

    @Test
    void emptyDatesAreInEveryWindowOrNone() {
        journal.update("A", "Day", null);
        assertThat(ids("&From=2025-03-10")).isEqualTo("AC");
        journal.enable(Quirk.WINDOWS_SKIP_EMPTY_DATES);
        assertThat(ids("&From=2025-03-10")).isEqualTo("C");
        assertThat(ids("")).isEqualTo("ABC");
    }

    @Test
    void momentsCompareAsInstantsAndDaysArePacific() {
        journal.addColumn(Column.dateTime("At"))
                .update("A", "At", "2026-11-01T01:30:00-07:00")
                .update("B", "At", "2026-11-01T01:10:00-08:00")
                .update("C", "At", "2026-11-02T07:59:59Z")
                .putPrompt(Prompt.momentFrom("Since", "At"))
                .putPrompt(Prompt.momentTo("Until", "At").exclusive())
                .putPrompt(Prompt.dateTo("To", "At"));
        assertThat(ids("&Since=2026-11-01T10:10:00%2B01:00")).isEqualTo("BC");
        assertThat(ids("&Until=2026-11-01T09:10:00Z")).isEqualTo("A");
        assertThat(ids("&To=2026-11-01")).isEqualTo("ABC");
        assertThat(status("&Since=2026-11-01T10:10:00+01:00")).isEqualTo(400);
    }

    @Test
    void instancesAndValuesFilter() {
        Instance north = Instance.of("R&D + North").withId("Code", "N");
        journal.addColumn(Column.multiInstance("Org"))
                .update("A", "Org", List.of(north, Instance.of("South", "s")))
                .update("B", "Org", Instance.of("West", "w"))
                .putPrompt(Prompt.instance("Org", "Org"))
                .putPrompt(Prompt.value("Name", "Org"))
                .putPrompt(Prompt.value("Sum", "Amount"));
        assertThat(ids("&Org!WID=" + north.wid())).isEqualTo("A");
        assertThat(ids("&Org%21WID=s!w")).isEqualTo("AB");
        assertThat(ids("&Org!Code=N")).isEqualTo("A");
        assertThat(ids("&Name=R%26D%20%2B%20North")).isEqualTo("A");
        assertThat(ids("&Sum=3.0")).isEqualTo("C");
        assertThat(status("&Org=West")).isEqualTo(400);
        assertThat(status("&Sum=many")).isEqualTo(400);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "''|From is required",
                "&From=|From is required",
                "&From=03/09/2025|Invalid value '03/09/2025' for report parameter From",
                "&From=2025-02-30|Invalid value",
                "&From=2025-03-09&From=2025-03-10|more than once",
                "&format=csv|more than once"
            })
    void badRequestsGet400(String query, String message) {
        journal.changePrompt("From", Prompt::required);
        HttpResponse<String> response = get(journal.url() + query);
        assertThat(response.statusCode()).isEqualTo(400);
        assertThat(response.body()).startsWith("400: Validation error occurred.").contains(message);
    }
}
