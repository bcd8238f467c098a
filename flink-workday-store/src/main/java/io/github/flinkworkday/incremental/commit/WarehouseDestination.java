package io.github.flinkworkday.incremental.commit;

import io.github.flinkworkday.incremental.address.WarehouseAddress;
import io.github.flinkworkday.incremental.destination.Address;
import io.github.flinkworkday.incremental.destination.Dataflow;
import io.github.flinkworkday.incremental.destination.Destination;
import io.github.flinkworkday.incremental.destination.Eraser;
import io.github.flinkworkday.incremental.destination.Feature;
import io.github.flinkworkday.incremental.destination.Ledger;
import io.github.flinkworkday.incremental.destination.LogEntries;
import io.github.flinkworkday.incremental.destination.Mark;
import io.github.flinkworkday.incremental.destination.OpenTable;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.destination.TableState;
import io.github.flinkworkday.incremental.duckdb.TemporaryWarehouse;
import io.github.flinkworkday.incremental.log.Dataflows;
import io.github.flinkworkday.incremental.log.IncrementLog;
import io.github.flinkworkday.incremental.log.LogEntry;
import io.github.flinkworkday.incremental.log.Marks;
import io.github.flinkworkday.incremental.log.Overrides;
import io.github.flinkworkday.incremental.sql.Column;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.Warehouse;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.RowType;

import javax.annotation.Nullable;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;
import static java.util.Objects.requireNonNull;

/**
 * A DuckDB file or a PostgreSQL database as a destination. Marks are in each table's increment log.
 */
@Internal
public final class WarehouseDestination implements Destination {
    private final Warehouse warehouse;
    private final @Nullable Path file;

    public WarehouseDestination(Address address) {
        String url = WarehouseAddress.urlOf(address);
        this.file = WarehouseAddress.fileOf(url).orElse(null);
        this.warehouse =
                file != null
                        ? Warehouses.of(url, null, null)
                        : Warehouses.of(url, address.username, address.password);
    }

    /** For a warehouse that is known to exist. */
    public WarehouseDestination(Warehouse warehouse) {
        this.warehouse = warehouse;
        this.file = null;
    }

    @Override
    public TableState state(TableName table) {
        if (!exists()) {
            return TableState.NONE;
        }
        try (OpenTable open = read(table)) {
            return open.state();
        }
    }

    @Override
    public WarehouseWriter open(TableName table, Clock clock) {
        requireFolder();
        return WarehouseWriter.begin(warehouse, table, clock);
    }

    @Override
    public OpenTable read(TableName table) {
        if (exists()) {
            return new WarehouseTable(warehouse.connect(), table);
        }
        requireFolder();
        // Connecting would create the file, so an empty database takes its part.
        TemporaryWarehouse empty = new TemporaryWarehouse();
        return new WarehouseTable(empty.session, table) {
            @Override
            public void close() {
                empty.close();
            }
        };
    }

    @Override
    public List<TableName> tables() {
        try (Session session = warehouse.connect()) {
            List<TableName> tables = new ArrayList<>(IncrementLog.tables(session));
            tables.sort(Comparator.comparing(TableName::toString));
            // Last, since asking for their marks fails, and says what is wrong with them.
            for (String schema : session.tables().schemas()) {
                tables.addAll(session.tables().withUnreadableRecords(schema));
            }
            return tables;
        }
    }

    @Override
    public List<Mark> marks(TableName table, @Nullable String dataflow) {
        try (Session session = warehouse.connect()) {
            Marks marks = IncrementLog.require(session, table).marks();
            List<Dataflow> known = Dataflows.declaredIn(session.tables().record(table));
            if (known.isEmpty()) {
                known = marks.dataflows().isEmpty() ? List.of(Dataflow.DEFAULT) : marks.dataflows();
            }
            return known.stream()
                    .filter(flow -> dataflow == null || flow.isNamed(dataflow))
                    .sorted(Comparator.comparing(Dataflow::toString))
                    .map(marks::describe)
                    .collect(Collectors.toList());
        }
    }

    @Override
    public LogEntries log(TableName table, @Nullable String dataflow, int limit) {
        try (Session session = warehouse.connect()) {
            IncrementLog log = IncrementLog.require(session, table);
            List<String> columns = Column.namesOf(log.columns());
            List<List<Object>> entries = new ArrayList<>();
            for (LogEntry entry : log.entries(dataflow, limit)) {
                entries.add(columns.stream().map(entry::get).collect(Collectors.toList()));
            }
            return new LogEntries(columns, entries);
        }
    }

    @Override
    public void setMark(
            TableName table, @Nullable String dataflow, @Nullable String value, ZoneId zone) {
        try (Session session = warehouse.connect()) {
            Overrides overrides = IncrementLog.require(session, table).overrides();
            if (value == null) {
                overrides.reset(dataflow);
            } else {
                overrides.rewind(dataflow, value, zone);
            }
        }
    }

    @Override
    public Ledger ledger(TableName name, RowType columns, int version) {
        return new WarehouseLedger(warehouse, this::exists, name, columns, version);
    }

    @Override
    public Eraser eraser(Clock clock) {
        return new WarehouseEraser(warehouse, clock);
    }

    public Warehouse warehouse() {
        return warehouse;
    }

    @Override
    public Set<Feature> features() {
        return Set.of(Feature.values());
    }

    @Override
    public String defaultSchema() {
        return warehouse.engine().defaultSchema();
    }

    @Override
    public String fold(String name) {
        return warehouse.engine().fold(name);
    }

    @Override
    public boolean takesColumnName(String name) {
        return warehouse.takesColumnName(name);
    }

    /** Connecting would create a DuckDB file that is missing. */
    @Override
    public boolean exists() {
        return file == null || Files.exists(file);
    }

    @Override
    public boolean isLocal() {
        return file != null;
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof WarehouseDestination
                && warehouse.equals(((WarehouseDestination) other).warehouse);
    }

    @Override
    public int hashCode() {
        return warehouse.hashCode();
    }

    @Override
    public String toString() {
        return file != null ? file.toString() : warehouse.toString();
    }

    private void requireFolder() {
        if (file != null
                && !exists()
                && !Files.isWritable(requireNonNull(file.toAbsolutePath().getParent()))) {
            throw invalid(
                    "Can't create %s: its folder is missing, or you may not write there.", file);
        }
    }
}
