package io.github.flinkworkday.cli.pipeline;

import io.github.flinkworkday.cli.Cli;
import io.github.flinkworkday.simulator.Fault;
import io.github.flinkworkday.simulator.Prompt;
import io.github.flinkworkday.simulator.Raw;
import io.github.flinkworkday.simulator.SignIn;

import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.FutureTask;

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
        assertStops(1, "Amount", "n/a");

        journal.update("B", "Amount", 1).hideColumn("Line_ID");
        assertStops(1, "no value for the key column", "Line_ID");

        journal.showAll();
        journal.changePrompt("From", Prompt::ignored);
        put("early 01-02 1");
        assertStops(1, "2026-01-02", "seems to ignore", "From");

        journal.putPrompt(Prompt.value("Company", "Memo").required());
        assertStops(1, "400", "Company");
        assertThat(reportRequests()).hasSize(1);
    }

    @Test
    void whatIsNoReportIsWorthTryingAgain() {
        incremental("http.max-retries: 1", "http.maintenance-timeout: 1 ms");

        answerWith(Fault.maintenancePage(200));
        assertStops(75, "200", "text/html");
        answerWith(Fault.emptyBody());
        assertStops(75, "200");
        answerWith(Fault.status(200).body("application/json", "{\"error\":\"busy\"}"));
        assertStops(75, "200", "application/json");
        answerWith(Fault.status(503));
        assertStops(75, "503");
        answerWith(Fault.tooManyRequests(Duration.ofDays(1)));
        assertStops(75, "429", "http.max-retry-after");
    }

    @Test
    void aBrokenResponseAddsNoRow() {
        tenant.faults()
                .when(request -> !request.isSchema(), 1, Fault.cutBetweenRows())
                .when(request -> !request.isSchema(), 1, Fault.cutBetweenRows().cleanly());

        assertThat(summary(run(), "read", "inserted")).isEqualTo("3 2");
        assertThat(reportRequests()).hasSize(3);
        assertThat(rows()).isEqualTo(ALL);
    }

    @Test
    void aWindowIsHalvedUntilItFitsAndADayThatDoesNotIsNamed() {
        tenant.limits().maxRows(1, 406);
        put("C 03-09 1");
        assertStops(1, "2026-03-09", "split.prompt");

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
        assertStops(1, "Cannot sign in");
        assertThat(reportRequests()).hasSize(2);

        tenant.faults().clear().when(request -> !request.isSchema(), 1, Fault.status(401));
        run();
        assertThat(rows()).isEqualTo(ALL);

        signIn.revokeRefreshToken();
        assertThat(command("run").expect(1).err()).contains("invalid_grant");
        assertThat(tenant.tokenRequests()).hasSize(1);
    }

    @ParameterizedTest
    @ValueSource(strings = {"run", "verify", "check", "describe"})
    void aCommandThatWaitsForASilentTenantCanBeInterrupted(String name) throws Exception {
        tenant.faults().always(Fault.stallBeforeHeaders());
        FutureTask<Cli.Result> command =
                new FutureTask<>(
                        () -> cli.run(name, name.equals("describe") ? journal.url() : "p.yml"));
        Thread thread = new Thread(command);
        thread.start();
        tenant.faults().awaitStalled(1);

        thread.interrupt();

        Cli.Result result = command.get().expect(130);
        assertThat(result.out() + result.err()).contains("Interrupted.");
    }

    private void answerWith(Fault fault) {
        tenant.faults().clear().when(request -> !request.isSchema(), fault);
    }

    private void assertStops(int status, String... words) {
        assertThat(command("run").expect(status).err()).contains(words);
        assertThat(rows()).containsExactly("first 03-02 1");
        assertThat(mark()).isEqualTo("03-02");
        assertThat(scratchTables()).isEmpty();
    }

    @Test
    void aFailedReportShowsItsRequests() {
        incremental("http.max-retries: 2");
        tenant.faults().when(request -> !request.isSchema(), Fault.status(503));

        assertThat(summary(command("run").expect(75), "result", "requests")).isEqualTo("failed 3");
    }
}
