package io.github.flinkworkday.cli.demo;

import io.github.flinkworkday.cli.flink.RunningJobs;
import io.github.flinkworkday.simulator.SampleReport;

import org.apache.flink.core.execution.JobClient;
import org.apache.flink.core.execution.SavepointFormatType;

import java.time.LocalDate;

/** A polling job keeps a table current, and a savepoint rewinds it. */
final class PollingStory {
    private static final String TABLE = "journals";

    private final Demo demo;

    PollingStory(Demo demo) {
        this.demo = demo;
    }

    void tell() throws Exception {
        demo.step("A Flink SQL job loads the report into DuckDB, window by window.");
        demo.change(
                "CREATE TABLE "
                        + TABLE
                        + " (Journal_ID VARCHAR PRIMARY KEY, Journal_Date DATE, Amount DECIMAL(18, 2))");
        demo.runScript("polling.sql");
        String savepoint;
        JobClient job = start();
        try {
            settle(job, demo.lastDay);
            savepoint =
                    job.triggerSavepoint(
                                    demo.folder.toUri().toString(), SavepointFormatType.CANONICAL)
                            .get();
            demo.say("   Took a savepoint, with the mark at %s.", demo.lastDay);

            demo.step("The report changes. The job asks only from its mark.");
            edit();
            settle(job, demo.lastDay.plusDays(1));
        } finally {
            RunningJobs.cancel(job);
        }

        demo.step("Someone damages the table. Restoring the savepoint rewinds the job.");
        int lost =
                demo.change(
                        "DELETE FROM "
                                + TABLE
                                + " WHERE Journal_Date >= DATE '"
                                + demo.lastDay
                                + "'");
        demo.say(
                "   Deleted the %d rows from %s on, and restored at parallelism 3.",
                lost, demo.lastDay);
        demo.tenant.clearRequests();
        demo.sql
                .tables()
                .getConfig()
                .set("execution.state-recovery.path", savepoint)
                .set("parallelism.default", "3");
        job = start();
        try {
            settle(job, demo.lastDay.plusDays(1));
        } finally {
            RunningJobs.cancel(job);
        }
        demo.show("RESET");
        demo.tenant.clearRequests();
    }

    private void edit() {
        LocalDate newDay = demo.lastDay.plusDays(1);
        String edited = demo.lineOn(demo.lastDay);
        String moved = demo.lineOn(demo.lastDay.minusDays(40));
        demo.journal.atomically(
                () -> {
                    for (int line = 1; line <= 10; line++) {
                        demo.journal.add(
                                SampleReport.payrollJournal().row(Demo.ROWS + line, newDay));
                    }
                    demo.journal
                            .update(edited, "Amount", "1234.56")
                            .update(moved, "Journal_Date", newDay);
                });
        demo.say(
                "   A new day has 10 lines, %s is edited on the mark's own day, and %s moves 41 days on.",
                edited, moved);
    }

    private JobClient start() {
        return demo.sql
                .tables()
                .executeSql("INSERT INTO target SELECT * FROM report")
                .getJobClient()
                .orElseThrow();
    }

    /** Waits for the rows, and for the next poll, which shows where the mark has moved. */
    private void settle(JobClient job, LocalDate mark) throws Exception {
        demo.await(
                job,
                () ->
                        demo.equalsReport(TABLE)
                                && demo.finishedRuns()
                                        .anyMatch(
                                                request ->
                                                        mark.equals(request.date("Date_Start"))
                                                                && request.date("Date_End")
                                                                        .isAfter(mark)));
        demo.showRequests();
        demo.check(TABLE);
    }
}
