package io.github.flinkworkday.incremental.log;

import io.github.flinkworkday.incremental.destination.Dataflow;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.warehouse.TableRecord;

import org.apache.flink.annotation.Internal;

import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;
import static java.util.stream.Collectors.joining;

/** The dataflows that a table's load is defined with, and the names that people give for them. */
@Internal
public final class Dataflows {
    private Dataflows() {}

    /** Whether or not the log names them. None for a table that a pipeline loads. */
    public static List<Dataflow> declaredIn(TableRecord record) {
        List<Dataflow> flows = new ArrayList<>();
        record.section(TableRecord.Section.DATAFLOW)
                .forEach(
                        (key, set) ->
                                flows.add(
                                        new Dataflow(
                                                key.substring(0, key.length() - set.length() - 1),
                                                set)));
        return flows;
    }

    public static TableRecord declare(TableRecord record, List<Dataflow> flows) {
        return record.with(
                TableRecord.Section.DATAFLOW,
                flows.stream().collect(Collectors.toMap(Dataflow::toString, Dataflow::set)));
    }

    /** The log's columns that say {@code name} or {@code name.set}, with their values. */
    static Map<String, String> named(String text, Collection<Dataflow> known, TableName table) {
        for (Dataflow flow : known) {
            if (flow.name().equals(text)) {
                return Map.of(IncrementLog.DATAFLOW, flow.name());
            } else if (flow.toString().equals(text)) {
                return Map.of(
                        IncrementLog.DATAFLOW, flow.name(), IncrementLog.DATAFLOW_SET, flow.set());
            }
        }
        throw invalid(
                "%s has no dataflow '%s'. It has: %s.",
                table, text, known.isEmpty() ? Dataflow.DEFAULT : listed(known));
    }

    static String listed(Collection<Dataflow> flows) {
        return flows.stream().map(Dataflow::toString).distinct().collect(joining(", "));
    }
}
