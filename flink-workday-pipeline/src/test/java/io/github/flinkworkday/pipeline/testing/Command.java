package io.github.flinkworkday.pipeline.testing;

import io.github.flinkworkday.incremental.commit.WarehouseDestination;
import io.github.flinkworkday.incremental.destination.Address;
import io.github.flinkworkday.incremental.destination.Destination;
import io.github.flinkworkday.lakehouse.table.LakeDestination;
import io.github.flinkworkday.pipeline.Host;
import io.github.flinkworkday.pipeline.Surroundings;
import io.github.flinkworkday.pipeline.check.Checkup;
import io.github.flinkworkday.pipeline.check.Finding;
import io.github.flinkworkday.pipeline.check.Verification;
import io.github.flinkworkday.pipeline.error.Failures;
import io.github.flinkworkday.pipeline.file.PipelineFile;
import io.github.flinkworkday.pipeline.file.Report;
import io.github.flinkworkday.pipeline.run.Outcome;
import io.github.flinkworkday.pipeline.run.PipelineRun;
import io.github.flinkworkday.pipeline.settings.ConcernedTables;
import io.github.flinkworkday.pipeline.settings.PipelineTable;
import io.github.flinkworkday.pipeline.settings.PipelineTables;
import io.github.flinkworkday.pipeline.status.Statuses;
import io.github.flinkworkday.pipeline.status.TableStatus;
import io.github.flinkworkday.pipeline.status.Watchers;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;

/** One call of an entry point, as the command line makes it, with its results in a transcript. */
final class Command {
    private final Arguments given;
    private final Address warehouse;
    private final Surroundings surroundings;
    private final Transcript transcript;
    private final Host host;
    private final Watchers watchers;

    Command(Arguments given, Address warehouse, Surroundings surroundings, Transcript transcript) {
        this.given = given;
        this.warehouse = warehouse;
        this.surroundings = surroundings;
        this.transcript = transcript;
        this.host =
                new Host(
                        surroundings.clock(), new SharedCluster.Jobs(given.jobsAtOnce), transcript);
        Path metrics =
                given.metricsFile == null ? null : surroundings.resolve(Path.of(given.metricsFile));
        this.watchers = new Watchers(given.webhook, metrics, host);
    }

    static Destination destinationAt(Address address) {
        return Failures.blamingInput(
                () ->
                        address.isLake()
                                ? new LakeDestination(address)
                                : new WarehouseDestination(address));
    }

    void run() {
        List<PipelineTable> tables = tablesToRead();
        List<Outcome> outcomes = new PipelineRun(host, given.runSettings()).update(tables);
        for (Outcome outcome : outcomes) {
            transcript.outcomes.add(outcome);
            transcript.lines.add(Fact.summary(outcome, Fact.TABLE, Fact.UPDATE, Fact.RESULT));
            transcript.count(outcome.status());
        }
        watchers.tellOfRun(tables, outcomes);
    }

    void check() {
        for (Finding finding : Checkup.of(tablesToRead(), given.period(), host)) {
            transcript.lines.add(
                    "%s %s: %s".formatted(finding.check(), finding.result(), finding.detail()));
            transcript.count(finding.status());
        }
        transcript.forgetFailures();
    }

    void verify() {
        Verification verification = new Verification(host, given.period(), this::note);
        for (Verification.Verdict verdict : verification.verify(tablesToRead())) {
            verdict.sentence().ifPresent(transcript::say);
            transcript.count(verdict.status());
        }
    }

    void status() {
        List<TableStatus> statuses = Statuses.of(tables(), List.of(), host, failure -> {});
        for (TableStatus status : statuses) {
            String error = status.error() == null ? "" : ": " + status.error();
            transcript.lines.add(status.table().name() + " " + status.state() + error);
            transcript.count(status.exitStatus());
        }
        watchers.tell(statuses);
    }

    List<PipelineTable> tables() {
        return allOf(file()).named(given.tables);
    }

    private List<PipelineTable> tablesToRead() {
        PipelineTables all = allOf(file());
        all.requireReadable(host.jobs());
        return ConcernedTables.among(all.named(given.tables), given.period(), transcript::say);
    }

    private PipelineFile file() {
        return given.url == null
                ? PipelineFile.read(surroundings, Path.of(given.file), given.target, Map.of())
                : new PipelineFile(
                        surroundings.workingDirectory(),
                        List.of(Report.snapshotOf(given.url)),
                        List.of());
    }

    private PipelineTables allOf(PipelineFile file) {
        return new PipelineTables(file, this::destinationOf, surroundings, given.period());
    }

    private Destination destinationOf(Report report) {
        return Weighted.of(
                destinationAt(
                        report.warehouse() == null ? warehouse : report.warehouse().address()),
                given.rowWeight);
    }

    private void note(Verification.Mismatch row) {
        String key = String.join(",", row.key());
        transcript.lines.add(
                String.join(" ", row.table(), row.kind(), key, String.join(",", row.columns()))
                        .strip());
    }
}
