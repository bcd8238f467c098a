package io.github.flinkworkday.pipeline.describe;

import io.github.flinkworkday.connector.batch.PlannedUpdate;
import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.update.UpdatePlan;

import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Runs a report as its URL has it, or with other values for some prompts.
 *
 * @param table has each column outside groups, as text
 */
record Trials(ReportTable table, UpdatePlan asPasted, List<String> key) {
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

        Response response = noRows();
        boolean canAskForLess = ifTooLarge == IfTooLarge.GIVE_NOTHING;
        return PlannedUpdate.sample(
                        table, asPasted.sending(prompts), canAskForLess, response::add, null)
                .map(result -> response);
    }
}
