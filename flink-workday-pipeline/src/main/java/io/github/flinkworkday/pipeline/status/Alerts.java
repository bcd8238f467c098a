package io.github.flinkworkday.pipeline.status;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.destination.Ledger;
import io.github.flinkworkday.incremental.destination.Scope;
import io.github.flinkworkday.pipeline.Host;
import io.github.flinkworkday.pipeline.error.Failures;
import io.github.flinkworkday.pipeline.settings.PipelineTable;
import io.github.flinkworkday.pipeline.state.Ledgers;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.types.Row;

import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Tells a webhook when a table fails, goes stale or recovers. What it was last told is kept in each
 * schema's {@code _workday_alerts}, so that a lasting failure is told once, and one that could not
 * be told is told next time.
 */
@Internal
public final class Alerts {
    public static final String LEDGER = "_workday_alerts";
    private static final String TABLE = "table_name";
    private static final String STATE = "state";
    private static final String TOLD_AT = "told_at";
    private static final int FORMAT_VERSION = 1;
    private static final RowType COLUMNS =
            RowType.of(
                    new LogicalType[] {
                        VarCharType.STRING_TYPE,
                        VarCharType.STRING_TYPE,
                        new LocalZonedTimestampType(6)
                    },
                    new String[] {TABLE, STATE, TOLD_AT});
    private static final String FINE = TableStatus.State.OK.toString();

    private final Webhook webhook;
    private final Host host;

    /**
     * Stands in for a ledger that can't be reached or written, as under {@code --every} in an
     * outage.
     */
    private final Map<PipelineTable, String> toldHere = new HashMap<>();

    public Alerts(Webhook webhook, Host host) {
        this.webhook = webhook;
        this.host = host;
    }

    /** Never fails: what goes wrong is a warning. */
    public void tell(List<TableStatus> statuses) {
        try (Ledgers ledgers = new Ledgers(LEDGER, COLUMNS, FORMAT_VERSION)) {
            Map<Ledger, List<Row>> told = new HashMap<>();
            List<TableStatus> changed =
                    statuses.stream()
                            .filter(
                                    status ->
                                            !wordFor(status)
                                                    .equals(
                                                            lastTold(
                                                                    status.table(),
                                                                    told.computeIfAbsent(
                                                                            ledgers.beside(
                                                                                    status.table()),
                                                                            Alerts::read))))
                            .toList();
            if (changed.isEmpty()) {
                return;
            }
            webhook.post(AlertText.json(changed, statuses));
            changed.forEach(status -> toldHere.put(status.table(), wordFor(status)));
            ledgers.group(changed.stream().map(TableStatus::table).toList())
                    .forEach(this::remember);
        } catch (RuntimeException e) {
            host.listener().warning("--notify", Failures.explain(e).getMessage());
        }
    }

    static String wordFor(TableStatus status) {
        return status.state() == TableStatus.State.FAILED && status.overdue()
                ? "failed and stale"
                : status.state().toString();
    }

    private String lastTold(PipelineTable table, List<Row> rows) {
        return toldHere.getOrDefault(
                table,
                rows.stream()
                        .filter(row -> table.tableName().name().equals(row.getField(TABLE)))
                        .map(row -> String.valueOf(row.getField(STATE)))
                        .findFirst()
                        .orElse(FINE));
    }

    private static List<Row> read(Ledger ledger) {
        try {
            return ledger.newest(List.of(TABLE), TOLD_AT);
        } catch (IncrementalLoadException e) {
            return List.of();
        }
    }

    private void remember(Ledger ledger, List<PipelineTable> tables) {
        List<Row> rows =
                tables.stream()
                        .map(
                                table -> {
                                    Row row = Row.withNames();
                                    row.setField(TABLE, table.tableName().name());
                                    row.setField(STATE, toldHere.get(table));
                                    row.setField(
                                            TOLD_AT,
                                            host.clock().instant().truncatedTo(ChronoUnit.MICROS));
                                    return row;
                                })
                        .toList();
        try {
            ledger.replace(
                    List.of(
                            Scope.among(
                                    List.of(TABLE),
                                    tables.stream()
                                            .map(table -> List.<Object>of(table.tableName().name()))
                                            .toList())),
                    rows);
            tables.forEach(toldHere::remove);
        } catch (IncrementalLoadException e) {
            host.listener()
                    .warning(
                            "--notify",
                            "The alert was sent, but may be repeated, since that could not be noted. "
                                    + e.getMessage());
        }
    }
}
