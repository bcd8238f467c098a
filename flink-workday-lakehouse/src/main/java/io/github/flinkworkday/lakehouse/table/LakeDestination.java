package io.github.flinkworkday.lakehouse.table;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.destination.Address;
import io.github.flinkworkday.incremental.destination.Destination;
import io.github.flinkworkday.incremental.destination.Eraser;
import io.github.flinkworkday.incremental.destination.Feature;
import io.github.flinkworkday.incremental.destination.Ledger;
import io.github.flinkworkday.incremental.destination.LogEntries;
import io.github.flinkworkday.incremental.destination.Mark;
import io.github.flinkworkday.incremental.destination.OpenTable;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.destination.TableState;
import io.github.flinkworkday.incremental.destination.TableWriter;
import io.github.flinkworkday.incremental.destination.Upkeep;
import io.github.flinkworkday.incremental.mirror.Mirror;
import io.github.flinkworkday.lakehouse.format.Format;
import io.github.flinkworkday.lakehouse.format.LakeAddress;
import io.github.flinkworkday.lakehouse.format.LakeCatalog;
import io.github.flinkworkday.lakehouse.format.Libraries;
import io.github.flinkworkday.lakehouse.iceberg.IcebergCatalog;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.RowType;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import javax.annotation.Nullable;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;
import static java.util.stream.Collectors.joining;

/** Iceberg or Delta Lake tables as a destination. Each table holds all of its own state. */
@Internal
public final class LakeDestination implements Destination {
    private static final Logger LOG = LoggerFactory.getLogger(LakeDestination.class);

    /** A lake has no views. */
    static final Set<Feature> FEATURES = Set.of();

    private final LakeAddress address;

    public LakeDestination(Address address) {
        this.address = LakeAddress.of(address);
    }

    @Override
    public TableState state(TableName table) {
        return LakeTable.with(
                address,
                table,
                lake ->
                        new LakeWriter(lake, Clock.systemUTC(), LakeWriter.Purpose.READING)
                                .state());
    }

    @Override
    public TableWriter open(TableName table, Clock clock) {
        requireFolder(address);
        return writer(table, clock, LakeWriter.Purpose.WRITING);
    }

    @Override
    public OpenTable read(TableName table) {
        if (!exists()) {
            requireFolder(address);
        }
        return writer(table, Clock.systemUTC(), LakeWriter.Purpose.READING);
    }

    private LakeWriter writer(TableName table, Clock clock, LakeWriter.Purpose purpose) {

        return Libraries.call(
                address,
                () -> {
                    LakeTable lake = LakeTable.open(address, table);
                    try {
                        return new LakeWriter(lake, clock, purpose);
                    } catch (IOException | RuntimeException e) {
                        lake.close();
                        throw e;
                    }
                });
    }

    @Override
    public List<TableName> tables() {
        return Libraries.call(
                address,
                () -> {
                    List<TableName> tables = new ArrayList<>();
                    try (LakeCatalog catalog = LakeTable.catalogOf(address)) {
                        for (TableName name : catalog.names()) {
                            if (!name.name().startsWith("_workday_") && isOurs(catalog, name)) {
                                tables.add(name);
                            }
                        }
                    }
                    tables.sort(Comparator.comparing(TableName::toString));
                    return tables;
                });
    }

    /** Others' tables may be closed to us, or of a kind that the library can't read. */
    private boolean isOurs(LakeCatalog catalog, TableName name) {
        try {
            return Libraries.call(
                    address,
                    () -> Notes.unpack(name, catalog.newest(name).notes()).markType() != null);
        } catch (IncrementalLoadException e) {
            if (e.getKind().isTransient()) {
                throw e;
            }
            LOG.warn("Passing over {}. {}", name, e.getMessage());
            return false;
        }
    }

    @Override
    public List<Mark> marks(TableName table, @Nullable String dataflow) {
        return LakeTable.with(address, table, lake -> logOf(lake).marks(table, dataflow));
    }

    @Override
    public LogEntries log(TableName table, @Nullable String dataflow, int limit) {
        return LakeTable.with(address, table, lake -> logOf(lake).log(table, dataflow, limit));
    }

    @Override
    public void setMark(
            TableName table, @Nullable String dataflow, @Nullable String value, ZoneId zone) {
        LakeTable.with(
                address,
                table,
                lake ->
                        lake.commit(
                                Rewrite.Rules.inOrderOf(lake.notes.order()),
                                () -> {
                                    lake.requireOwnNotes();
                                    logOf(lake).setMark(table, dataflow, value, zone);
                                    return true;
                                }));
    }

    /** A warehouse that has the table's log, and none of its rows. */
    private Destination logOf(LakeTable lake) {
        if (lake.notes.markType() == null) {
            String logged = tables().stream().map(TableName::toString).collect(joining(", "));
            throw invalid(
                    "%s has no increment log. %s",
                    lake.name,
                    logged.isEmpty()
                            ? "No table of this lake has one yet."
                            : "These tables have one: " + logged + ".");
        }
        StoredRows.part(lake);
        return lake.mirror.destination();
    }

    @Override
    public Ledger ledger(TableName name, RowType columns, int version) {
        return new LakeLedger(address, name, columns, version);
    }

    @Override
    public Optional<Upkeep> maintain(TableName table, @Nullable Duration kept) {
        return LakeTable.with(
                address,
                table,
                lake ->
                        lake.version.notes() == null
                                ? Optional.empty()
                                : Optional.of(Maintenance.run(lake, kept)));
    }

    @Override
    public Eraser eraser(Clock clock) {
        return new LakeEraser(address, clock);
    }

    @Override
    public Set<Feature> features() {
        return FEATURES;
    }

    @Override
    public String defaultSchema() {
        return "default";
    }

    @Override
    public String fold(String name) {
        return Mirror.fold(name);
    }

    @Override
    public boolean takesColumnName(String name) {
        return Mirror.takesColumnName(name)
                && !LakeWriter.isReserved(name)
                && address.format().takesFieldName(name);
    }

    @Override
    public boolean exists() {
        return address.format() == Format.ICEBERG
                ? IcebergCatalog.exists(address)
                : address.folder().map(Files::isDirectory).orElse(true);
    }

    @Override
    public boolean isLocal() {
        return address.folder().isPresent();
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof LakeDestination lake && address.equals(lake.address);
    }

    @Override
    public int hashCode() {
        return address.hashCode();
    }

    @Override
    public String toString() {
        return address.toString();
    }

    static void requireFolder(LakeAddress address) {
        address.folder()
                .flatMap(
                        folder ->
                                Stream.iterate(folder, Objects::nonNull, Path::getParent)
                                        .filter(Files::exists)
                                        .findFirst())
                .filter(nearest -> !Files.isDirectory(nearest) || !Files.isWritable(nearest))
                .ifPresent(
                        nearest -> {
                            throw invalid(
                                    "Can't write to %s: %s is no folder, or you may not write there.",
                                    address, nearest);
                        });
    }
}
