package io.github.flinkworkday.connector.table;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.response.ReportRow;
import io.github.flinkworkday.connector.row.RowLayout;
import io.github.flinkworkday.connector.source.ReportSource;
import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.update.Shape;
import io.github.flinkworkday.connector.upsert.Metadata;
import io.github.flinkworkday.connector.upsert.OutputRows;
import io.github.flinkworkday.connector.upsert.Topology;

import org.apache.flink.api.common.typeinfo.TypeInformation;
import org.apache.flink.streaming.api.datastream.DataStream;
import org.apache.flink.streaming.api.environment.StreamExecutionEnvironment;
import org.apache.flink.table.connector.ChangelogMode;
import org.apache.flink.table.connector.ProviderContext;
import org.apache.flink.table.connector.source.DataStreamScanProvider;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.connector.source.LookupTableSource;
import org.apache.flink.table.connector.source.ScanTableSource;
import org.apache.flink.table.connector.source.SourceProvider;
import org.apache.flink.table.connector.source.abilities.SupportsReadingMetadata;
import org.apache.flink.table.connector.source.lookup.PartialCachingLookupProvider;
import org.apache.flink.table.data.GenericRowData;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.DataType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.types.RowKind;
import org.apache.flink.util.function.SerializableFunction;

import javax.annotation.Nullable;

import java.time.Instant;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;

/**
 * A scan that takes no push-down, so that the state of a polling table outlives changes to the
 * query.
 */
class WorkdayTableSource implements ScanTableSource, LookupTableSource, SupportsReadingMetadata {
    private static final List<Metadata> READABLE =
            List.of(Metadata.WINDOW_START, Metadata.WINDOW_END, Metadata.FETCHED_AT, Metadata.RAW);

    final DeclaredTable definition;
    List<String> columns;
    List<Metadata> metadata = List.of();
    DataType producedType;
    Narrowing narrowing = Narrowing.NONE;
    WqlPushDown wql = WqlPushDown.NONE;

    /** Whether each row is given as a partial count of 1. */
    boolean givesCounts;

    WorkdayTableSource(DeclaredTable definition) {
        this.definition = definition;
        this.columns = definition.table.layout.type.getFieldNames();
        this.producedType = definition.schema.toPhysicalRowDataType();
    }

    @Override
    public ChangelogMode getChangelogMode() {
        if (retracts()) {
            return ChangelogMode.all();
        }
        return upserts()
                ? ChangelogMode.newBuilder()
                        .addContainedKind(RowKind.UPDATE_AFTER)
                        .addContainedKind(RowKind.DELETE)
                        .build()
                : ChangelogMode.insertOnly();
    }

    @Override
    public ScanRuntimeProvider getScanRuntimeProvider(ScanContext context) {
        definition.refuseLosingWatermark();
        ReportTable table = narrowedTable(wql);
        OutputRows rows =
                new OutputRows(
                        table,
                        columns,
                        metadata,
                        upserts() ? RowKind.UPDATE_AFTER : RowKind.INSERT);
        SerializableFunction<ReportRow, RowData> convert =
                givesCounts ? row -> GenericRowData.of(1L) : rows::convert;
        TypeInformation<RowData> type = context.createTypeInformation(producedType);
        String name = definition.name;
        if (table.layout.key.isEmpty()) {
            return SourceProvider.of(
                    new ReportSource<>(
                            name,
                            table,
                            definition.calendar,
                            (row, output) -> output.collect(convert.apply(row)),
                            type),
                    table.parallelism);
        }
        return new DataStreamScanProvider() {
            @Override
            public DataStream<RowData> produceDataStream(
                    ProviderContext provider, StreamExecutionEnvironment env) {
                Topology topology = new Topology(name, table, uids(provider, env));
                // Lineage gets the name that the planner gives it for a table without a key.
                return topology.records(
                        topology.winners(
                                topology.rows(env, definition.calendar, name),
                                definition.batch,
                                retracts()),
                        convert::apply,
                        type);
            }

            @Override
            public Optional<Integer> getParallelism() {
                // The planner would shuffle upserts by where the key stood before a projection.
                boolean mayBeProjected = upserts() && !table.schedule.polls();
                return mayBeProjected ? Optional.empty() : Optional.ofNullable(table.parallelism);
            }

            @Override
            public boolean isBounded() {
                return !table.schedule.polls();
            }
        };
    }

    @Override
    public LookupRuntimeProvider getLookupRuntimeProvider(LookupContext context) {
        if (definition.table.layout.key.isEmpty()) {
            throw definition.refusal(
                    Errors.settings(
                            "A lookup join needs a table with a key. Declare its PRIMARY KEY."));
        }
        RowData.FieldGetter[] joinColumns =
                Arrays.stream(context.getKeys())
                        .map(this::joinColumn)
                        .toArray(RowData.FieldGetter[]::new);
        // The guard of a reload would take rows that leave a condition for deleted ones.
        ReportTable table = DeclaredTable.makingOneUpdate(narrowedTable(WqlPushDown.NONE));
        ReportCache cache = new ReportCache(definition, table, columns, metadata, joinColumns);
        return PartialCachingLookupProvider.of(cache.asFunction(), cache);
    }

    @Override
    public Map<String, DataType> listReadableMetadata() {
        Map<String, DataType> types = new LinkedHashMap<>();
        READABLE.forEach(each -> types.put(each.key(), each.type(definition.table)));
        return types;
    }

    @Override
    public void applyReadableMetadata(List<String> keys, DataType withMetadata) {
        metadata =
                keys.stream()
                        .map(key -> Metadata.valueOf(key.toUpperCase(Locale.ROOT)))
                        .collect(Collectors.toList());
        producedType = withMetadata;
    }

    @Override
    public boolean supportsMetadataProjection() {
        return !definition.table.schedule.polls();
    }

    @Override
    public DynamicTableSource copy() {
        WorkdayTableSource copy = definition.newSource();
        copy.columns = columns;
        copy.metadata = metadata;
        copy.producedType = producedType;
        copy.narrowing = narrowing;
        copy.wql = wql;
        copy.givesCounts = givesCounts;
        return copy;
    }

    @Override
    public String asSummaryString() {
        return "Workday";
    }

    @Override
    public final boolean equals(@Nullable Object other) {
        return other instanceof WorkdayTableSource
                && ((WorkdayTableSource) other).comparedFields().equals(comparedFields());
    }

    @Override
    public final int hashCode() {
        return comparedFields().hashCode();
    }

    private List<Object> comparedFields() {
        return List.of(
                definition.name,
                definition.options,
                definition.batch,
                definition.table.layout.key,
                columns,
                metadata,
                producedType,
                narrowing,
                wql,
                givesCounts);
    }

    /** A scan that ends has no fixed uids, as differently filtered ones of one table are common. */
    private Function<String, Optional<String>> uids(
            ProviderContext provider, StreamExecutionEnvironment env) {
        return definition.table.schedule.polls()
                ? Topology.uidsFrom(ScanNames.next(definition.name, env))
                : provider::generateUid;
    }

    private RowData.FieldGetter joinColumn(int[] path) {
        RowType.RowField column =
                ((RowType) producedType.getLogicalType()).getFields().get(path[0]);
        if (column.getType()
                .isAnyOf(LogicalTypeFamily.CONSTRUCTED, LogicalTypeFamily.BINARY_STRING)) {
            throw definition.refusal(
                    Errors.settings(
                            "A lookup join cannot match on %s, which is %s. Join on a column with a single value.",
                            column.getName(), column.getType().asSummaryString()));
        }
        return RowData.createFieldGetter(column.getType().copy(/* isNullable= */ true), path[0]);
    }

    /**
     * Only whole responses show whether a prompt is ignored. With a key, an ignored split prompt
     * does no harm.
     */
    final boolean needsWholeResponses() {
        ReportTable table = definition.table;
        return table.shape.kind() == Shape.Kind.PARTITIONED
                || (table.shape.splitPrompt().isPresent() && table.layout.key.isEmpty());
    }

    private ReportTable narrowedTable(WqlPushDown pushDown) {
        ReportTable table = definition.table;
        RowLayout layout =
                table.layout.reading(
                        needsWholeResponses() ? table.layout.type.getFieldNames() : columns,
                        metadata.contains(Metadata.RAW));
        ReportTable reading = table.with(layout, table.schedule);
        if (table.schedule.polls()) {
            return reading;
        }
        Instant now = definition.calendar.instant();
        try {
            narrowing.compareWithStart(definition.name, table, now);
        } catch (WorkdayException e) {
            throw definition.refusal(e);
        }
        return pushDown.applyTo(narrowing.applyTo(reading, now));
    }

    private boolean upserts() {
        return !definition.batch && !definition.table.layout.key.isEmpty();
    }

    /**
     * Flink follows upserts with a ChangelogNormalize, before 2.2 always and since then for all but
     * a copy. That drops the rows that a rewind must repeat. A full changelog needs none. But state
     * cannot retract the metadata that a row was emitted with, since it keeps the latest.
     */
    private boolean retracts() {
        return upserts()
                && definition.table.schedule.polls()
                && metadata.stream().allMatch(Metadata.RAW::equals)
                && definition.table.retracts;
    }
}
