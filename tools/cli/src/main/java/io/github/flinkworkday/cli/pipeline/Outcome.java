package io.github.flinkworkday.cli.pipeline;

import io.github.flinkworkday.incremental.log.RowCounts;

import javax.annotation.Nullable;

import java.util.Arrays;
import java.util.List;

/**
 * One line of the closing table. It is filled as the update goes, so a failure shows what was kept.
 */
public final class Outcome {
    public static final List<String> COLUMNS =
            List.of(
                    "table",
                    "update",
                    "result",
                    "range",
                    "requests",
                    "read",
                    "inserted",
                    "updated",
                    "deleted",
                    "mark_before",
                    "mark_after");

    private final String table;
    @Nullable String update;
    @Nullable String range;
    String result = "failed";
    long requests;
    RowCounts rows = RowCounts.NONE;
    @Nullable Object markBefore;
    @Nullable Object markAfter;

    Outcome(String table) {
        this.table = table;
    }

    public List<Object> values() {
        return Arrays.asList(
                table,
                update,
                result,
                range,
                requests,
                rows.read(),
                rows.inserted(),
                rows.updated(),
                rows.deleted(),
                markBefore,
                markAfter);
    }
}
