package io.github.flinkworkday.pipeline.run;

import io.github.flinkworkday.pipeline.error.ExitStatus;
import io.github.flinkworkday.pipeline.testing.PipelineTestBase;
import io.github.flinkworkday.simulator.Fault;
import io.github.flinkworkday.simulator.Prompt;
import io.github.flinkworkday.simulator.Raw;
import io.github.flinkworkday.simulator.SignIn;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

import java.time.Duration;
import java.util.List;

import static io.github.flinkworkday.pipeline.error.ExitStatus.NEEDS_A_PERSON;
import static io.github.flinkworkday.pipeline.error.ExitStatus.TRY_AGAIN;
import static io.github.flinkworkday.pipeline.testing.Fact.INSERTED;
import static io.github.flinkworkday.pipeline.testing.Fact.READ;
import static io.github.flinkworkday.pipeline.testing.Fact.REQUESTS;
import static io.github.flinkworkday.pipeline.testing.Fact.RESULT;
import static org.assertj.core.api.Assertions.assertThat;

/** What Workday does wrong ends in the right exit status, with table and mark as they were. */
class FaultsITCase extends PipelineTestBase {
    private static final List<String> ALL = List.of("A 03-05 1", "B 03-09 1", "first 03-02 1");

    @BeforeEach
    void loadOneRowAndAddTwo() {
        incremental();
        put("first 03-02 1");
        run();
        put("A 03-05 1", "B 03-09 1");
    }

    @Test
    void aReportThatCannotBeTrustedNeedsAPerson() {
        journal.update("B", "Amount", Raw.text("n/a"));
        assertStops(NEEDS_A_PERSON, "Amount", "n/a");

        journal.update("B", "Amount", 1).hideColumn("Line_ID");
        assertStops(NEEDS_A_PERSON, "no value for the key column", "Line_ID");

        journal.showAll();
        journal.changePrompt("From", Prompt::ignored);
        put("early 01-02 1");
        assertStops(NEEDS_A_PERSON, "2026-01-02", "seems to ignore", "From");

        journal.putPrompt(Prompt.value("Company", "Memo").required());
        assertStops(NEEDS_A_PERSON, "400", "Company");
        assertThat(reportRequests()).hasSize(1);
    }

    @Test
    void whatIsNoReportIsWorthTryingAgain() {
        incremental("http.max-retries: 1", "http.maintenance-timeout: 1 ms");

        answerWith(Fault.maintenancePage(200));
        assertStops(TRY_AGAIN, "200", "text/html");
        answerWith(Fault.emptyBody());
        assertStops(TRY_AGAIN, "200");
        answerWith(Fault.status(200).body("application/json", "{\"error\":\"busy\"}"));
        assertStops(TRY_AGAIN, "200", "application/json");
        answerWith(Fault.status(503));
        assertStops(TRY_AGAIN, "503");
        answerWith(Fault.tooManyRequests(Duration.ofDays(1)));
        assertStops(TRY_AGAIN, "429", "http.max-retry-after");
    }

    @Test
    void aBrokenResponseAddsNoRow() {
        tenant.faults()
                .when(request -> !request.isSchema(), 1, Fault.cutBetweenRows())
                .when(request -> !request.isSchema(), 1, Fault.cutBetweenRows().cleanly());

        assertThat(run().summary(READ, INSERTED)).isEqualTo("3 2");
        assertThat(reportRequests()).hasSize(3);
        assertThat(rows()).isEqualTo(ALL);
    }

    @Test
    void aWindowIsHalvedUntilItFitsAndADayThatDoesNotIsNamed() {
        tenant.limits().maxRows(1, 406);
        put("C 03-09 1");
        assertStops(NEEDS_A_PERSON, "2026-03-09", "split.prompt");

        journal.delete("C");
        run();
        assertThat(rows()).isEqualTo(ALL);
    }

    @Test
    void aRefusedTokenIsRenewedOnceAndARevokedGrantNeedsAPerson() {
        SignIn signIn = tenant.signIn().omitExpiresIn();
        incremental(
                "oauth.client-id: " + signIn.clientId(),
                "oauth.client-secret: " + signIn.clientSecret(),
                "oauth.refresh-token: " + signIn.refreshToken());
        answerWith(Fault.status(401));
        assertStops(NEEDS_A_PERSON, "Cannot sign in");
        assertThat(reportRequests()).hasSize(2);

        tenant.faults().clear().when(request -> !request.isSchema(), 1, Fault.status(401));
        run();
        assertThat(rows()).isEqualTo(ALL);

        signIn.revokeRefreshToken();
        assertThat(tryRun().expect(NEEDS_A_PERSON).messages()).contains("invalid_grant");
        assertThat(tenant.tokenRequests()).hasSize(1);
    }

    @Test
    void aFailedReportShowsItsRequests() {
        pipeline(report(journal.url(), "whole", "http.max-retries: 2"));
        tenant.faults().when(request -> !request.isSchema(), Fault.status(503));

        assertThat(tryRun().expect(TRY_AGAIN).summary(RESULT, REQUESTS)).isEqualTo("failed 3");
    }

    private void answerWith(Fault fault) {
        tenant.faults().clear().when(request -> !request.isSchema(), fault);
    }

    private void assertStops(ExitStatus status, String... words) {
        assertThat(tryRun().expect(status).messages()).contains(words);
        assertThat(rows()).containsExactly("first 03-02 1");
        assertThat(mark()).isEqualTo("03-02");
        assertThat(scratchTables()).isEmpty();
    }
}
