package io.github.flinkworkday.e2e;

import io.github.flinkworkday.e2e.support.Cluster;
import io.github.flinkworkday.e2e.support.Flink;
import io.github.flinkworkday.e2e.support.Job;
import io.github.flinkworkday.e2e.support.PaimonSink;
import io.github.flinkworkday.e2e.support.Payroll;
import io.github.flinkworkday.e2e.support.PostgresSink;
import io.github.flinkworkday.e2e.support.Sink;
import io.github.flinkworkday.e2e.support.Wait;
import io.github.flinkworkday.simulator.Fault;
import io.github.flinkworkday.testing.TestPostgres;

import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import java.io.IOException;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * The life of two polling jobs on a real cluster: one feeds PostgreSQL with its state on the heap,
 * the other Paimon with its state in RocksDB. Each step needs the state that the last one left.
 * Then the same cluster plays {@link Outages}.
 */
@Tag("thorough")
class PollingJobITCase {
    private static final String[] WITH_MEMO = {"id", "posted", "amount", "memo"};

    @AutoClose private final Payroll payroll = new Payroll(20);
    @AutoClose private TestPostgres postgres;
    @AutoClose private Cluster cluster;

    private final Map<String, String> options = payroll.pollingOptions();
    private String schema = Payroll.SCHEMA;
    private String select = "id, posted, amount, CAST(NULL AS STRING)";
    private String[] columns = Payroll.COLUMNS;
    private List<Sink> sinks;
    private List<Job> jobs;

    @Tag("kills")
    @Test
    void tablesEqualTheReportWhateverHappensToTheJobs() throws Exception {
        start(Cluster.of(Flink.V2_2).with(PaimonSink.jars()));
        sinks =
                List.of(
                        new PostgresSink(postgres, "journal"),
                        new PaimonSink(cluster.home.resolve("lake")));

        loseATaskManagerDuringTheFirstLoad();
        loseTheClusterAndRestartFromRetainedCheckpoints();
        stopRescaleAndChangeTheQuery();
        addAColumnAndReadHistoryAgain();
        rewindToAnOlderSavepoint();
        for (Job job : jobs) {
            job.cancel();
        }
        new Outages(cluster, payroll, postgres).play();
    }

    @Tag("manual")
    @ParameterizedTest
    @EnumSource(names = {"V1_20", "V2_3"})
    void sinksEqualTheirQueriesOnOtherVersionsOfFlink(Flink flink) throws Exception {
        start(Cluster.of(flink));
        new Outages(cluster, payroll, postgres).play();
    }

    private void start(Cluster.Builder flink) throws Exception {
        postgres = TestPostgres.createDatabase();
        cluster =
                flink.withSqlJars()
                        .environment("WORKDAY_PASSWORD", payroll.tenant.signIn().password())
                        .start();
    }

    private void loseATaskManagerDuringTheFirstLoad() throws Exception {
        LocalDate midway = payroll.firstDay.plusDays(Payroll.DAYS / 2);
        payroll.tenant
                .faults()
                .when(
                        request ->
                                !request.isSchema()
                                        && !request.date("From").isAfter(midway)
                                        && !request.date("To").isBefore(midway),
                        Fault.stallMidBody());
        submit(List.of(2, 2), List.of("", ""));
        Wait.forIt("both jobs stalled")
                .until(
                        () ->
                                payroll.tenant.requests().stream()
                                                .filter(request -> request.fault() != null)
                                                .count()
                                        >= 2);
        payroll.tenant.faults().awaitStalled(2);
        awaitCheckpoints();
        payroll.edit();

        payroll.tenant.faults().clear();
        cluster.replaceTaskManager();
        payroll.tenant.faults().release();

        for (Job job : jobs) {
            job.await("a restore", () -> job.restores() > 0);
        }
        changeAndCompare();
    }

    private void loseTheClusterAndRestartFromRetainedCheckpoints() throws Exception {
        awaitCheckpoints();
        payroll.editAndDelete();
        cluster.kill();
        payroll.editAndDelete();
        List<String> checkpoints = new ArrayList<>();
        for (Job job : jobs) {
            checkpoints.add(cluster.retainedCheckpoint(job));
        }

        cluster.start();
        payroll.tenant.clearRequests();
        submit(List.of(2, 2), checkpoints);
        changeAndCompare();
        assertHistoryWasNotReadAgain();
    }

    private void stopRescaleAndChangeTheQuery() throws Exception {
        List<String> savepoints = stopWithSavepoints();
        payroll.editAndDelete();
        select = "id, posted, COALESCE(amount, 0), CAST(NULL AS STRING)";

        payroll.tenant.clearRequests();
        submit(List.of(3, 1), savepoints);
        assertThat(jobs.get(0).sourceParallelism()).isEqualTo(3);
        assertThat(jobs.get(1).sourceParallelism()).isEqualTo(1);
        changeAndCompare();
        assertHistoryWasNotReadAgain();
    }

    private void addAColumnAndReadHistoryAgain() throws Exception {
        List<String> savepoints = stopWithSavepoints();
        payroll.editAndDelete();
        schema = Payroll.SCHEMA_WITH_MEMO;
        select = "id, posted, amount, TRIM(memo)";
        columns = WITH_MEMO;
        options.put("cursor.rewind-to", payroll.firstDay.toString());

        submit(List.of(3, 1), savepoints);
        changeAndCompare();
    }

    /** The sinks are ahead of this state, and the report then returns to what the state holds. */
    private void rewindToAnOlderSavepoint() throws Exception {
        List<String> savepoints = new ArrayList<>();
        for (Job job : jobs) {
            savepoints.add(job.savepoint(cluster.home.resolve("savepoints")));
        }
        Object id =
                payroll.report.rows().stream()
                        .filter(row -> row.get("posted").equals(payroll.lastDay))
                        .findFirst()
                        .orElseThrow()
                        .get("id");
        Object amount = payroll.report.row(id).get("amount");
        payroll.report.update(id, "amount", -1);
        payroll.edit();
        compare();
        for (Job job : jobs) {
            job.cancel();
        }
        payroll.report.update(id, "amount", amount);

        payroll.tenant.clearRequests();
        submit(List.of(2, 2), savepoints);
        changeAndCompare();
        assertHistoryWasNotReadAgain();
    }

    private void submit(List<Integer> parallelism, List<String> states) throws IOException {
        StringBuilder script = new StringBuilder(Payroll.createTable("report", schema, options));
        script.append("SET 'execution.checkpointing.interval' = '1 s';\n");
        for (int i = 0; i < sinks.size(); i++) {
            script.append(sinks.get(i).declaration())
                    .append(set("parallelism.default", parallelism.get(i)))
                    .append(set("state.backend.type", i == 0 ? "hashmap" : "rocksdb"))
                    .append(
                            states.get(i).isEmpty()
                                    ? ""
                                    : set("execution.state-recovery.path", states.get(i)))
                    .append(
                            "INSERT INTO %s SELECT %s FROM report;\n"
                                    .formatted(sinks.get(i).name(), select));
        }
        jobs = cluster.submit(script.toString());
        assertThat(jobs).hasSameSizeAs(sinks);
        jobs.forEach(Job::awaitRunning);
    }

    private List<String> stopWithSavepoints() throws IOException {
        List<String> savepoints = new ArrayList<>();
        for (Job job : jobs) {
            savepoints.add(job.stopWithSavepoint(cluster.home.resolve("savepoints")));
        }
        return savepoints;
    }

    private void awaitCheckpoints() throws IOException {
        for (Job job : jobs) {
            job.awaitCheckpoint();
        }
    }

    private void changeAndCompare() {
        compare();
        payroll.editAndDelete();
        compare();
    }

    private void compare() {
        for (int i = 0; i < sinks.size(); i++) {
            sinks.get(i).awaitEqual(payroll, jobs.get(i), columns);
        }
    }

    private void assertHistoryWasNotReadAgain() {
        assertThat(payroll.tenant.requests())
                .filteredOn(request -> !request.isSchema())
                .isNotEmpty()
                .allMatch(request -> request.date("From").isAfter(payroll.lastDay.minusDays(20)));
    }

    static String set(String key, Object value) {
        return "SET '%s' = '%s';\n".formatted(key, value);
    }
}
