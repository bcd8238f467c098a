package io.github.flinkworkday.e2e;

import io.github.flinkworkday.e2e.support.Cluster;
import io.github.flinkworkday.e2e.support.Job;
import io.github.flinkworkday.e2e.support.Payroll;
import io.github.flinkworkday.e2e.support.Queries;
import io.github.flinkworkday.simulator.ReportRow;
import io.github.flinkworkday.testing.TestPostgres;

import java.io.IOException;
import java.math.BigDecimal;
import java.sql.SQLException;
import java.time.LocalDate;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

import static org.assertj.core.api.Assertions.assertThat;

/**
 * Seeded edits reach the sinks of four {@link Queries}, the job goes down, and while it is down the
 * edits are undone and others made. The system properties {@code e2e.seed} and {@code e2e.kills}
 * give other and longer runs.
 */
final class Outages {
    private static final int KILLS = Integer.getInteger("e2e.kills", 2);
    private static final int SWEPT_DAYS = 10;

    private final Random random = new Random(Long.getLong("e2e.seed", 1));
    private final Cluster cluster;
    private final Payroll payroll;
    private final Queries queries;
    private final Map<String, String> options;
    private final Deque<Runnable> undoing = new ArrayDeque<>();
    private Job job;
    private int added;

    Outages(Cluster cluster, Payroll payroll, TestPostgres postgres) throws SQLException {
        this.cluster = cluster;
        this.payroll = payroll;
        this.queries = new Queries(payroll, postgres);
        this.options = payroll.pollingOptions();
    }

    void play() throws Exception {
        submit(2, "");
        for (int kill = 0; kill < KILLS; kill++) {
            loseATaskManager(kill);
        }
        loseTheClusterAndRescale();
        rewindToAnOlderSavepoint();
        rewindIntoEmptiedSinks();
    }

    /** Every other kill comes as soon as the sinks have the edits, and the rest at any request. */
    private void loseATaskManager(int kill) throws IOException {
        int restores = job.restores();
        editFreely();
        if (kill % 2 == 0) {
            queries.awaitEqual(job);
        } else {
            int requests = payroll.tenant.requests().size() + 1 + random.nextInt(15);
            job.await("more requests", () -> payroll.tenant.requests().size() >= requests);
        }
        cluster.replaceTaskManager();
        undoAndEditAgain();
        job.await("a restore", () -> job.restores() > restores);
        job.awaitRunning();
        queries.awaitEqual(job);
    }

    private void loseTheClusterAndRescale() throws IOException {
        editFreely();
        queries.awaitEqual(job);
        cluster.kill();
        undoAndEditAgain();
        String checkpoint = cluster.retainedCheckpoint(job);
        cluster.start();
        submit(3, checkpoint);
    }

    /**
     * No sink gets a key here that it lacked at the savepoint, since no source could take that
     * back.
     */
    private void rewindToAnOlderSavepoint() throws IOException {
        job.awaitCheckpoint();
        String savepoint = job.savepoint(cluster.home.resolve("savepoints"));
        editWithinTheSinksKeys();
        queries.awaitEqual(job);
        job.cancel();
        undoAndEditAgain();
        submit(1, savepoint);
    }

    private void rewindIntoEmptiedSinks() throws Exception {
        String savepoint = job.stopWithSavepoint(cluster.home.resolve("savepoints"));
        queries.emptyTheSinks();
        editFreely();
        LocalDate beyondSweeps = payroll.firstDay.plusDays(30);
        payroll.report.deleteWhere(line -> line.get("posted").equals(beyondSweeps));
        options.put("cursor.rewind-to", payroll.firstDay.toString());
        submit(2, savepoint);
    }

    private void submit(int parallelism, String state) throws IOException {
        String settings =
                PollingJobITCase.set("execution.checkpointing.interval", "2 s")
                        + PollingJobITCase.set("parallelism.default", parallelism)
                        + PollingJobITCase.set("state.backend.type", "rocksdb")
                        + (state.isEmpty()
                                ? ""
                                : PollingJobITCase.set("execution.state-recovery.path", state));
        job = cluster.submit(settings + queries.script(options)).get(0);
        job.awaitRunning();
        assertThat(job.sourceParallelism()).isEqualTo(parallelism);
        queries.awaitEqual(job);
    }

    private void undoAndEditAgain() {
        payroll.report.atomically(() -> undoing.forEach(Runnable::run));
        editFreely();
    }

    private void editFreely() {
        editWithinTheSinksKeys();
        change(
                line -> !Queries.passesFilter(line),
                line -> line.with("amount", new BigDecimal("999999.00")));
        String id = "N" + ++added;
        payroll.report.add(
                ReportRow.of(
                        "id",
                        id,
                        "posted",
                        recentDay(),
                        "amount",
                        Queries.LIMIT.add(BigDecimal.ONE)));
        undoing.push(() -> payroll.report.delete(id));
    }

    private void editWithinTheSinksKeys() {
        undoing.clear();
        change(Queries::passesFilter, line -> line.with("amount", BigDecimal.ONE));
        change(
                Queries::passesFilter,
                line -> line.with("amount", BigDecimal.valueOf(6000 + random.nextInt(1000))));
        change(line -> true, line -> line.with("posted", recentDay()));
        ReportRow deleted = anyRecent(Queries::passesFilter);
        payroll.report.delete(deleted.get("id"));
        undoing.push(() -> payroll.report.add(deleted));
        ReportRow day = queries.days.row(recentDay().toString());
        queries.days.put(day.with("name", "closed " + random.nextInt(1000)));
        undoing.push(() -> queries.days.put(day));
    }

    private void change(Predicate<ReportRow> condition, UnaryOperator<ReportRow> edit) {
        ReportRow before = anyRecent(condition);
        payroll.report.put(edit.apply(before));
        undoing.push(() -> payroll.report.put(before));
    }

    private ReportRow anyRecent(Predicate<ReportRow> condition) {
        LocalDate unswept = payroll.lastDay.minusDays(SWEPT_DAYS);
        List<ReportRow> lines =
                payroll.report.rows().stream()
                        .filter(line -> line.get("posted", LocalDate.class).isAfter(unswept))
                        .filter(condition)
                        .toList();
        return lines.get(random.nextInt(lines.size()));
    }

    private LocalDate recentDay() {
        return payroll.lastDay.minusDays(random.nextInt(SWEPT_DAYS));
    }
}
