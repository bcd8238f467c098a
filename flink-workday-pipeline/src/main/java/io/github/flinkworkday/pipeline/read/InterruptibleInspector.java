package io.github.flinkworkday.pipeline.read;

import io.github.flinkworkday.connector.batch.ReportInspector;
import io.github.flinkworkday.connector.http.Endpoint;
import io.github.flinkworkday.connector.protocol.BadRow;
import io.github.flinkworkday.connector.protocol.raas.ReportSchema;
import io.github.flinkworkday.connector.row.FieldTree;
import io.github.flinkworkday.connector.row.IdColumns;
import io.github.flinkworkday.connector.row.decoder.ReportFormat;
import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.update.WindowRequest;
import io.github.flinkworkday.connector.update.WindowResult;
import io.github.flinkworkday.pipeline.columns.Xsd;
import io.github.flinkworkday.pipeline.error.Failures;
import io.github.flinkworkday.pipeline.settings.ReportOptions;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.RowData;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.function.Consumer;

/**
 * A {@link ReportInspector} that Ctrl-C can stop. A blocked read ignores interrupts, so the caller
 * only waits for it, and closing aborts it.
 */
@Internal
public final class InterruptibleInspector implements AutoCloseable {
    private final ReportInspector inspector;

    public InterruptibleInspector(Endpoint endpoint) {
        this.inspector = new ReportInspector(endpoint);
    }

    public Optional<ReportSchema> schema() {
        return await(inspector::schema);
    }

    /** Only the XSD of XML lists prompts, so another format that sends some asks for that too. */
    public Xsd xsd(ReportOptions options) {
        Optional<ReportSchema> schema = schema();
        boolean asksAgain =
                schema.isPresent()
                        && options.sendsPrompts()
                        && options.format() != ReportFormat.XML;
        return new Xsd(
                schema,
                asksAgain ? promptTypes() : schema.map(ReportSchema::promptTypes).orElse(Map.of()));
    }

    public FieldTree survey(Map<String, String> prompts) {
        return await(() -> inspector.survey(prompts, IdColumns.NONE));
    }

    public Map<String, ReportSchema.PromptKind> promptTypes() {
        return await(inspector::promptTypes);
    }

    /** The rows that all reads so far have set aside. */
    public List<BadRow> badRows() {
        return inspector.badRows();
    }

    public Optional<WindowResult> read(
            ReportTable table,
            WindowRequest request,
            boolean canHalve,
            Consumer<RowData> receiver,
            FieldTree seen) {
        return await(() -> inspector.read(table, request, canHalve, receiver, seen));
    }

    @Override
    public void close() {
        inspector.close();
    }

    private static <T> T await(Callable<T> request) {
        FutureTask<T> answer = new FutureTask<>(request);
        new Thread(answer, "inspect-report").start();
        try {
            return answer.get();
        } catch (InterruptedException e) {
            answer.cancel(true);
            throw Failures.explain(e);
        } catch (ExecutionException e) {
            if (e.getCause() instanceof RuntimeException failure) {
                throw failure;
            }
            throw Failures.explain(e);
        }
    }
}
