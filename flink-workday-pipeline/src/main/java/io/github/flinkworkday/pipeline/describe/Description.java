package io.github.flinkworkday.pipeline.describe;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.RowType;

import java.util.List;
import java.util.Map;

/**
 * A report as a table.
 *
 * @param name for the table
 * @param key only what the user gave, or the id of a query's rows
 * @param access connector options that reach the tenant, without any literal secret
 * @param options those that the user gave for this report alone
 * @param notes what the reader should look at
 */
@Internal
public record Description(
        String url,
        String name,
        RowType columns,
        List<String> key,
        Proposal shape,
        Map<String, String> access,
        Map<String, String> options,
        List<String> notes) {}
