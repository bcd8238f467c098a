package io.github.flinkworkday.pipeline.state;

import io.github.flinkworkday.incremental.destination.Destination;
import io.github.flinkworkday.incremental.destination.Ledger;
import io.github.flinkworkday.pipeline.settings.PipelineTable;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.RowType;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;

/** One of the product's own tables in each schema that a pipeline writes. */
@Internal
public final class Ledgers implements AutoCloseable {
    private final String name;
    private final RowType columns;
    private final int version;
    private final Map<List<Object>, Ledger> open = new HashMap<>();

    public Ledgers(String name, RowType columns, int version) {
        this.name = name;
        this.columns = columns;
        this.version = version;
    }

    public synchronized Ledger beside(PipelineTable table) {
        Destination destination = table.destination();
        return open.computeIfAbsent(
                List.of(destination, destination.fold(table.tableName().schema())),
                place -> destination.ledger(table.tableName().sibling(name), columns, version));
    }

    /** The tables by the ledger that they share, in their order. */
    public Map<Ledger, List<PipelineTable>> group(List<PipelineTable> tables) {
        return tables.stream()
                .collect(
                        Collectors.groupingBy(
                                this::beside, LinkedHashMap::new, Collectors.toList()));
    }

    @Override
    public synchronized void close() {
        open.values().forEach(Ledger::close);
    }
}
