package io.github.flinkworkday.pipeline.describe;

import io.github.flinkworkday.connector.row.FieldTree;
import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.update.WindowRequest;
import io.github.flinkworkday.pipeline.read.InterruptibleInspector;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Runs a report as its URL has it, or with other values for some prompts.
 *
 * @param table has each column outside groups, as text
 */
record Trials(
        InterruptibleInspector inspector,
        ReportTable table,
        WindowRequest asPasted,
        List<String> key) {
    private enum IfTooLarge {
        FAIL,
        GIVE_NOTHING
    }

    Response run(Map<String, String> prompts) {
        return run(prompts, IfTooLarge.FAIL).orElseThrow();
    }

    Optional<Response> runUnlessTooLarge(Map<String, String> prompts) {
        return run(prompts, IfTooLarge.GIVE_NOTHING);
    }

    Response noRows() {
        return new Response(table.layout.type.getFieldNames(), key, table.shape.zone);
    }

    private Optional<Response> run(Map<String, String> prompts, IfTooLarge ifTooLarge) {
        Map<String, String> sent = new LinkedHashMap<>(asPasted.prompts);
        sent.putAll(prompts);
        WindowRequest request =
                new WindowRequest(
                        asPasted.label,
                        sent,
                        asPasted.partition,
                        asPasted.asked,
                        asPasted.kept,
                        asPasted.covered,
                        asPasted.keepsUndated,
                        asPasted.emitsRows);
        Response response = noRows();
        boolean canAskForLess = ifTooLarge == IfTooLarge.GIVE_NOTHING;
        return inspector
                .read(table, request, canAskForLess, response::add, new FieldTree())
                .map(result -> response);
    }
}
