package io.github.flinkworkday.e2e;

import io.github.flinkworkday.e2e.support.Child;
import io.github.flinkworkday.e2e.support.Payroll;
import io.github.flinkworkday.e2e.support.Pipeline;
import io.github.flinkworkday.e2e.support.Rows;
import io.github.flinkworkday.e2e.support.Wait;
import io.github.flinkworkday.e2e.support.Warehouse;
import io.github.flinkworkday.simulator.Fault;
import io.github.flinkworkday.testing.TestPostgres;

import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

import java.io.IOException;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.LocalDate;
import java.util.List;

import static org.assertj.core.api.Assertions.assertThat;

/** Ctrl-C and SIGTERM end a run while what it waits for is still blocked, and lose nothing. */
@Tag("thorough")
class SignalsITCase {
    /** A build that was started in the background would pass SIGINT on as ignored. */
    private static final List<String> WITH_CTRL_C = List.of("env", "--default-signal=INT");

    @AutoClose private final Payroll payroll = new Payroll(5, LocalDate.now().minusDays(30));
    @AutoClose private Pipeline pipeline;

    private final List<String> firstLoad = payroll.expected(Payroll.COLUMNS);

    @Test
    void inTheMiddleOfAResponse() throws Exception {
        pipeline = new Pipeline(payroll, Warehouse.Kind.DUCKDB);
        pipeline.runAndCompare();
        payroll.addDay(500);

        stopMidResponse("INT", 130);
        stopMidResponse("TERM", 143);

        assertNothingIsLost();
    }

    @Test
    void inTheMiddleOfACommit() throws Exception {
        pipeline = new Pipeline(payroll, Warehouse.Kind.POSTGRESQL);
        pipeline.runAndCompare();
        payroll.addDay(500);
        try (Connection other =
                        DriverManager.getConnection(
                                pipeline.warehouse.location,
                                TestPostgres.USERNAME,
                                TestPostgres.PASSWORD);
                Statement statement = other.createStatement()) {
            other.setAutoCommit(false);
            statement.execute("LOCK TABLE fin.journal IN SHARE MODE");
            Child run = pipeline.start("run");
            Wait.forIt("the commit to wait").until(() -> hasSession("wait_event_type = 'Lock'"));

            stop(run, "TERM", 143);

            assertThat(run.err()).contains("Error: Interrupted.", "whole or absent");
        }
        Wait.forIt("the run's session to end").until(() -> !hasSession("pid <> pg_backend_pid()"));
        assertNothingIsLost();
    }

    private void stopMidResponse(String signal, int status) throws IOException, SQLException {
        payroll.tenant
                .clearRequests()
                .faults()
                .when(request -> !request.isSchema(), Fault.stallMidBody());
        Child run = pipeline.startUnder(WITH_CTRL_C, "run");
        Wait.forIt("a stalled response")
                .until(
                        () ->
                                payroll.tenant.requests().stream()
                                        .anyMatch(each -> each.fault() != null));

        stop(run, signal, status);

        assertThat(run.err()).contains("Error: fin.journal: Interrupted.", "the next run goes on");
        assertThat(run.out()).containsPattern("fin.journal +increment +failed");
        assertThat(pipeline.warehouse.tables("fin")).noneMatch(name -> name.contains("scratch"));
        payroll.tenant.faults().clear().release();
    }

    private void stop(Child run, String signal, int status) throws IOException {
        Child.run("bash", "-c", "kill -s " + signal + " " + run.pid());
        assertThat(run.awaitStatus(status).err()).doesNotContain("\tat ", "Exception", "Warning");
        assertThat(pipeline.temporary).isEmptyDirectory();
    }

    private boolean hasSession(String condition) throws SQLException {
        return !pipeline.warehouse
                .query(
                        "SELECT pid FROM pg_stat_activity WHERE datname = current_database() AND backend_type = 'client backend' AND "
                                + condition)
                .isEmpty();
    }

    private void assertNothingIsLost() throws IOException, SQLException {
        assertThat(pipeline.mark()).isEqualTo(payroll.lastDay.toString());
        Rows.assertEqual(pipeline.rows(), firstLoad);

        pipeline.runAndCompare();
        assertThat(pipeline.warehouse.tables("fin")).noneMatch(name -> name.contains("scratch"));
    }
}
