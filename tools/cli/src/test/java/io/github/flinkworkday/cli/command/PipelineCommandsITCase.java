package io.github.flinkworkday.cli.command;

import io.github.flinkworkday.cli.Cli;
import io.github.flinkworkday.cli.CommandTestBase;
import io.github.flinkworkday.simulator.Column;
import io.github.flinkworkday.simulator.Fault;
import io.github.flinkworkday.simulator.Quirk;
import io.github.flinkworkday.simulator.ReportRow;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.FutureTask;

import static org.assertj.core.api.Assertions.assertThat;

/** What the commands add to the pipeline: flags, printed results, loops and exit codes. */
class PipelineCommandsITCase extends CommandTestBase {

    @Test
    void eachFlagOfARunReachesThePipelineAndItsResultsArePrinted() {
        incremental("deletes.sweep-range: all");
        put("old 02-10 1", "A 03-05 1");
        assertThat(summary(run("--dry-run", "--today", "2026-03-08"), "result", "range"))
                .isEqualTo("dry run 2026-03-01 to 2026-03-08");
        run();
        assertThat(run().lines())
                .containsExactly(
                        "table,update,result,range,requests,read,inserted,updated,deleted,mark_before,mark_after",
                        "fin.journal,increment,done,2026-03-05 to 2026-03-10,1,1,0,0,0,2026-03-05,2026-03-05");
        assertThat(summary(run("--from", "2026-02-01", "--to", "2026-02-28"), "update", "inserted"))
                .isEqualTo("backfill 1");

        journal.clear();
        assertThat(command("run", "--full-refresh").expect(1).err())
                .contains("Error: fin.journal: ", "--allow-deletes");
        assertThat(summary(run("--sweep", "--from", "2026-03-01"), "update", "deleted"))
                .isEqualTo("sweep 1");
        assertThat(summary(run("--full-refresh", "--allow-deletes"), "update", "deleted"))
                .isEqualTo("full refresh 1");
    }

    @Test
    void rowsThatAreSetAsideOrSupersededGetColumnsOfTheirOwn() {
        incremental("primary_keys: Amount", "on-bad-row: set-aside");
        put("A 03-02 1", "B 03-03 1", "C 03-04 0.1234567890123456789");
        assertThat(summary(run(), "inserted", "set_aside", "superseded")).isEqualTo("1 1 1");
    }

    @Test
    void theLogOfARunHasTheTimeAndHowManyTablesHaveEnded() {
        manyReports(2, "http.max-retries: 0");
        assertThat(run().err())
                .contains(
                        clock.instant().truncatedTo(ChronoUnit.SECONDS)
                                + " fin.r0: Reading the whole report.",
                        "(2 of 2)");

        tenant.faults().always(Fault.status(503));
        assertThat(command("run", "--table", "r1").expect(75).lines())
                .hasSize(2)
                .last()
                .asString()
                .startsWith("fin.r1,");
    }

    @Test
    void checkAndVerifyPrintTheirFindings() {
        put("gone 03-02 1", "edited 03-03 1");
        snapshot(
                "primary_keys: Line_ID",
                "partition.day.prompt: To",
                "partition.day.values: 2026-03-02;2026-03-03");
        assertThat(command("check").expect(0).out())
                .startsWith("table,check,result,detail\nfin.journal,warehouse,ok,");
        assertThat(command("check", "--warehouse", "no/such/folder.duckdb").expect(1).out())
                .contains("warehouse,failed");
        assertThat(summary(run("--partition", "day=2026-03-02"), "update", "inserted"))
                .isEqualTo("backfill 1");
        assertThat(command("verify", "--partition", "day=2026-03-02").expect(0).err())
                .contains("equals the report");

        snapshot("primary_keys: Line_ID");
        run("--full-refresh", "--allow-deletes");
        journal.delete("gone");
        put("edited 03-03 2");
        assertThat(command("verify").expect(3).lines())
                .containsExactly(
                        "table,difference,key,columns",
                        "fin.journal,extra,gone,\"\"",
                        "fin.journal,different,edited,Amount");
    }

    @Test
    void aWrongPasswordIsSentOnceForAllReportsAndEndsALoop() {
        pipeline(report(journal.url(), "one"), report(journal.url(), "two"));
        tenant.signIn().changePassword("another");

        Cli.Result result = command("run", "--every", "1ms").expect(1);

        assertThat(tenant.signIn().failedSignIns()).isOne();
        assertThat(result.err())
                .containsOnlyOnce(": Not tried")
                .doesNotContain("simulated-password");
    }

    @Test
    void aLoopGoesOnUntilItIsInterruptedWhichLosesNothing() throws Exception {
        incremental();
        put("A 03-08 1", "B 03-10 1");
        tenant.faults()
                .when(
                        request ->
                                "2026-03-10".equals(request.parameter("From"))
                                        && cli.outSoFar().contains("done"),
                        Fault.stallMidBody());
        FutureTask<Cli.Result> loop =
                new FutureTask<>(() -> cli.onTerminal().run("run", "p.yml", "--every", "1ms"));
        Thread thread = new Thread(loop);
        thread.start();
        tenant.faults().awaitStalled(1);

        thread.interrupt();

        assertThat(loop.get().expect(130).err())
                .contains("fin.journal [####################] 100%", "Interrupted.");
        assertThat(rows()).containsExactly("A 03-08 1", "B 03-10 1");
        assertThat(query("SELECT count(*) FROM fin.journal_inc")).containsExactly("1");
        assertThat(scratchTables()).isEmpty();
    }

    @Test
    void hashedAndExcludedValuesReachNeitherWarehouseNorLog() throws IOException {
        journal.addColumn(
                Column.group(
                        "Pay_group",
                        Column.text("Bank"),
                        Column.text("Account"),
                        Column.decimal("Salary")));
        put("A 03-09 987654321");
        journal.update("A", "Memo", "CANARY")
                .update(
                        "A",
                        "Pay_group",
                        List.of(
                                ReportRow.of(
                                        "Bank", "open", "Account", "CANARY", "Salary", 987654321)));
        String[] hiding = {
            "exclude_columns: [Memo, Pay_group.Account]",
            "hash-columns: [amount, Pay_group.Salary]",
            "hash-secret: CANARY-secret-of-some-length"
        };
        incremental(hiding);

        String log = run("--verbose").err();

        assertThat(columns()).doesNotContain("Memo");
        assertThat(
                        query(
                                "SELECT \"Amount\" = \"Pay_group\"[1].\"Salary\", \"Pay_group\"[1].\"Bank\" FROM fin.journal"))
                .containsExactly("true open");
        assertThat(
                        log
                                + new String(
                                        Files.readAllBytes(folder.resolve("warehouse.duckdb")),
                                        StandardCharsets.ISO_8859_1))
                .doesNotContain("CANARY", "987654321");

        incremental(hiding[0], hiding[1], hiding[2] + "2");
        assertThat(command("run").expect(1).err())
                .contains("hash-secret changed")
                .doesNotContain("CANARY");
        incremental("exclude_columns: [Mem0]");
        assertThat(command("run").expect(2).err())
                .contains("no column Mem0 to exclude or hash. Did you mean 'Memo'?");
        journal.enable(Quirk.NO_SCHEMA);
        assertThat(command("run", "--full-refresh").expect(2).err())
                .contains("Did you mean 'Memo'?");
    }

    @Test
    void aSnapshotHasNoMarkToRewind() {
        put("A 03-02 1");
        snapshot("primary_keys: [Line_ID]");
        run();

        assertThat(cli.run("rewind", "fin.journal", "2026-03-01").expect(2).err())
                .contains("fin.journal has no mark to set");
        assertThat(mark()).isEqualTo("null");
    }

    @Test
    void aLogOfANewerReleaseNeedsAPerson() {
        incremental();
        put("A 03-02 1");
        run();
        query("UPDATE fin._incremental_tables SET format_version = 2");

        assertThat(cli.run("log").expect(1).err()).contains("fin.", "version 2");
        assertThat(cli.run("reset", "fin.journal").expect(1).err()).contains("version 2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"run", "verify", "check", "describe"})
    void aCommandThatWaitsForASilentTenantCanBeInterrupted(String name) throws Exception {
        incremental();
        put("A 03-02 1");
        run();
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

    @Test
    void aSoftDeleteReachesAFact() {
        snapshot("primary_keys: Line_ID", "deletes.mode: soft");
        put("gone 03-09 1", "stays 03-09 1");
        run();
        cli.ok(
                "sql",
                "-e",
                """
                CREATE TABLE fin.fact (Line_ID STRING PRIMARY KEY NOT ENFORCED)
                WITH ('load.kind' = 'fact', 'load.from' = 'journal', 'load.cursor' = '_loaded_at',
                  'load.delete-when' = '_deleted_at IS NOT NULL');
                CALL sys.run_load('fin.fact');""");
        assertThat(query("SELECT \"Line_ID\" FROM fin.fact ORDER BY 1"))
                .containsExactly("gone", "stays");
        journal.delete("gone");
        run();

        cli.ok("sql", "-e", "CALL sys.run_load('fin.fact')");

        assertThat(query("SELECT \"Line_ID\" FROM fin.fact")).containsExactly("stays");
    }

    @Test
    void aUrlOrATargetChoosesWhatIsRun() {
        put("A 03-02 1");
        assertThat(summary(cli.ok("run", journal.url(), "--format", "csv"), "table", "inserted"))
                .isEqualTo("workday.Journal 1");

        pipeline(report(journal.url(), "${bundle.target}"));
        editFile("resources:", "targets: {dev: {default: true}, prod: {}}\nresources:");
        assertThat(summary(run("--dry-run", "--target", "prod"), "table")).isEqualTo("fin.prod");
    }
}
