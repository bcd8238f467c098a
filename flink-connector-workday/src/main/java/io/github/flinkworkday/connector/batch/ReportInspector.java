package io.github.flinkworkday.connector.batch;

import io.github.flinkworkday.connector.budget.Attempts;
import io.github.flinkworkday.connector.error.RequestFailure;
import io.github.flinkworkday.connector.http.Endpoint;
import io.github.flinkworkday.connector.protocol.BadRow;
import io.github.flinkworkday.connector.protocol.BadRows;
import io.github.flinkworkday.connector.protocol.ReportRow;
import io.github.flinkworkday.connector.protocol.SpooledResponse;
import io.github.flinkworkday.connector.protocol.raas.ReportSchema;
import io.github.flinkworkday.connector.protocol.raas.ResponseReader;
import io.github.flinkworkday.connector.row.FieldTree;
import io.github.flinkworkday.connector.row.IdColumns;
import io.github.flinkworkday.connector.row.decoder.ReportFormat;
import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.update.WindowRequest;
import io.github.flinkworkday.connector.update.WindowResult;
import io.github.flinkworkday.connector.upsert.OutputRows;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.RowData;
import org.apache.flink.types.RowKind;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * Asks a report about itself from the calling thread, with the table's retries and no Flink job.
 */
@Internal
public final class ReportInspector implements AutoCloseable {

    private final Endpoint endpoint;
    private final ResponseReader reader;
    private final ResponseReader.Traffic traffic = new ResponseReader.Traffic();

    private final BadRows badRows = new BadRows();

    public ReportInspector(Endpoint endpoint) {
        this.endpoint = endpoint;
        this.reader = new ResponseReader(endpoint);
    }

    /**
     * The report's XSD, or nothing if the server refuses it or sends something else. An outage is
     * an error.
     */
    public Optional<ReportSchema> schema() {
        return retrying("the schema", () -> reader.schema(reader.format(), traffic));
    }

    /**
     * The prompts that the XSD of {@code format=xml} lists, which is often none. Only that one
     * tells instances from text.
     */
    public Map<String, ReportSchema.PromptKind> promptTypes() {
        return retrying("the schema", () -> reader.schema(ReportFormat.XML, traffic))
                .map(ReportSchema::promptTypes)
                .orElse(Map.of());
    }

    /** The fields that any row of one response has. */
    public FieldTree survey(Map<String, String> prompts) {
        return survey(prompts, IdColumns.NONE);
    }

    public FieldTree survey(Map<String, String> prompts, IdColumns ids) {
        return retrying("the report", () -> reader.fields(prompts, ids, traffic));
    }

    /** The rows that {@link #read} has set aside so far. */
    public List<BadRow> badRows() {
        return badRows.toList();
    }

    /**
     * Makes one request with all checks of a real one, and hands over its rows if it passes them.
     *
     * @param canHalve whether the caller can ask for less. If so, it gets nothing where an update
     *     would halve the window.
     * @param seen gains every field that the response held, declared or not
     */
    public Optional<WindowResult> read(
            ReportTable table,
            WindowRequest request,
            boolean canHalve,
            Consumer<RowData> receiver,
            FieldTree seen) {
        return retrying(request.label, canHalve, () -> rows(table, request, receiver, seen));
    }

    /** The requests for the report and its schema so far, failed ones too. */
    public long requests() {
        return traffic.requests();
    }

    @Override
    public void close() {
        reader.close();
    }

    private WindowResult rows(
            ReportTable table, WindowRequest request, Consumer<RowData> receiver, FieldTree seen)
            throws RequestFailure {
        OutputRows output =
                new OutputRows(table, table.layout.type.getFieldNames(), List.of(), RowKind.INSERT);
        try (SpooledResponse response = reader.rows(table, request, 0, "", traffic)) {
            for (ReportRow row = response.next(); row != null; row = response.next()) {
                receiver.accept(output.convert(row));
            }
            seen.addAll(response.fields());
            badRows.addAll(response.badRows(), table);
            return response.result();
        }
    }

    private <T> T retrying(String subject, Attempts.Attempt<T> attempt) {
        return retrying(subject, false, attempt).orElseThrow();
    }

    private <T> Optional<T> retrying(
            String subject, boolean canHalve, Attempts.Attempt<T> attempt) {
        return Attempts.repeat(
                endpoint.retries, subject + " of " + endpoint.url, canHalve, attempt);
    }
}
