package io.github.flinkworkday.pipeline.settings;

import io.github.flinkworkday.incremental.destination.Destination;
import io.github.flinkworkday.pipeline.JobRunner;
import io.github.flinkworkday.pipeline.Surroundings;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.error.Wording;
import io.github.flinkworkday.pipeline.file.PipelineFile;
import io.github.flinkworkday.pipeline.file.Report;

import org.apache.flink.annotation.Internal;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

import static java.util.stream.Collectors.joining;

/** The tables of one file, checked against each other before any report is asked. */
@Internal
public final class PipelineTables {
    private final List<PipelineTable> all;

    public PipelineTables(
            PipelineFile file,
            Function<Report, Destination> destinations,
            Surroundings surroundings,
            Period period) {
        this.all = new ArrayList<>();
        for (Report report : file.reports()) {
            ReportOptions options = new ReportOptions(report, surroundings, period);
            all.add(new PipelineTable(report, options, destinations.apply(report)));
        }
        refuseSharedNames();
        all.forEach(table -> table.findListsAmong(all));
        all.forEach(table -> refuseCircles(List.of(table)));
    }

    /** The tables with these names; with none, all. */
    public List<PipelineTable> named(List<String> names) {
        for (String name : names) {
            if (all.stream().noneMatch(table -> table.isNamed(name))) {
                throw ExplainedException.wrongInput(
                        "The file has no table "
                                + name
                                + "."
                                + Wording.hint(
                                        name, all.stream().map(PipelineTable::name).toList()));
            }
        }
        return all.stream()
                .filter(table -> names.isEmpty() || names.stream().anyMatch(table::isNamed))
                .toList();
    }

    /** Refuses what would keep any of the reports from being read. */
    public void requireReadable(JobRunner jobs) {
        for (PipelineTable table : all) {
            table.options().requireSignIn();
            if (table.destination().isLocal() && !jobs.isEmbedded()) {
                throw ExplainedException.wrongInput(
                        "A cluster can't write to %s, which is on this machine. Use PostgreSQL or a lake on shared storage, or leave out --cluster."
                                .formatted(table.destination()));
            }
        }
    }

    private void refuseSharedNames() {
        Map<String, PipelineTable> byName = new HashMap<>();
        for (PipelineTable table : all) {
            PipelineTable earlier = byName.put(identityOf(table), table);
            if (earlier != null) {
                throw table.report()
                        .place()
                        .error(
                                "The report in %s also writes %s in %s. Rename one table, or give each catalog a warehouse under warehouses."
                                        .formatted(
                                                earlier.report().place(),
                                                table.name(),
                                                table.destination()));
            }
        }
        for (PipelineTable table : all) {
            PipelineTable logged = byName.get(identityOf(table).replaceFirst("_inc$", ""));
            if (logged != null && logged != table) {
                throw table.report()
                        .place()
                        .error(
                                "%s is the name of the increment log of %s, in %s. Choose another destination_table."
                                        .formatted(
                                                table.name(),
                                                logged.name(),
                                                logged.report().place()));
            }
        }
    }

    private static void refuseCircles(List<PipelineTable> path) {
        for (PipelineTable next : path.get(path.size() - 1).runsAfter()) {
            List<PipelineTable> longer = Stream.concat(path.stream(), Stream.of(next)).toList();
            if (path.contains(next)) {
                String circle =
                        longer.stream().map(PipelineTable::name).collect(joining(" needs "));
                throw next.report()
                        .place()
                        .error(
                                "values-from goes round in a circle: %s. Take the values from another table."
                                        .formatted(circle));
            }
            refuseCircles(longer);
        }
    }

    private static String identityOf(PipelineTable table) {
        return table.destination() + " " + table.destination().fold(table.name());
    }
}
