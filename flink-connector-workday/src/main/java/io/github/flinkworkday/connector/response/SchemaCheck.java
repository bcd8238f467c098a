package io.github.flinkworkday.connector.response;

import io.github.flinkworkday.connector.error.RequestFailure;
import io.github.flinkworkday.connector.protocol.Connection;
import io.github.flinkworkday.connector.protocol.SourceSchema;
import io.github.flinkworkday.connector.protocol.SourceSchema.PromptKind;
import io.github.flinkworkday.connector.protocol.Traffic;
import io.github.flinkworkday.connector.row.FieldTree;
import io.github.flinkworkday.connector.spec.ListedPrompts;
import io.github.flinkworkday.connector.spec.ReportTable;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.RowType;

import javax.annotation.Nullable;

import java.time.Duration;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * Holds a table of SQL or DataStream against the report's XSD: its prompts before a request, and
 * its columns before a response's rows are emitted. Safe for several threads.
 *
 * <p>The XSD is asked for again after an hour, and when a response has a field that is new to it,
 * since a job outlives changes to its report. A query needs none of this: it names its fields, and
 * Workday refuses a wrong one.
 */
@Internal
public final class SchemaCheck {
    public static final Duration SCHEMA_LIFE = Duration.ofHours(1);

    private final ReportTable table;
    private final Connection connection;
    private final ListedColumns columns;
    private final Set<String> fieldsMet = new HashSet<>();
    private Map<String, PromptKind> prompts = Map.of();
    @Nullable private RowType fields;
    private long expiresAtMillis = Long.MIN_VALUE;

    /** What it means that a response lacks a column, where there is no XSD to ask. */
    @Internal
    public enum Evidence {
        /** Any undeclared field may be the one that is meant. */
        FIRST_LOAD,
        /** These rows may be few, and the column may have had values in others. */
        LATER_ROWS
    }

    public SchemaCheck(ReportTable table, Connection connection) {
        this.table = table;
        this.connection = connection;
        this.columns = new ListedColumns(table);
    }

    public synchronized void beforeRequest(long nowMillis) throws RequestFailure {
        if (table.isQuery()) {
            return;
        }
        if (nowMillis >= expiresAtMillis) {
            fetch();
            expiresAtMillis = nowMillis + SCHEMA_LIFE.toMillis();
        }
        ListedPrompts.check(table, prompts);
    }

    public synchronized void beforeEmitting(FieldTree shown, Evidence evidence)
            throws RequestFailure {
        if (table.isQuery() || shown.children().isEmpty()) {
            return;
        }
        Set<String> paths = shown.paths();
        if (fields != null
                && !fieldsMet.isEmpty()
                && !fieldsMet.containsAll(paths)
                && hasUnlisted(paths, fields)) {
            fetch();
        }
        fieldsMet.addAll(paths);
        columns.check(fields, shown, evidence);
    }

    private boolean hasUnlisted(Set<String> paths, RowType listed) {
        Set<String> known = FieldTree.of(listed).paths();
        return paths.stream().anyMatch(path -> !fieldsMet.contains(path) && !known.contains(path));
    }

    /** It runs no report, and so is not counted as a request. */
    private void fetch() throws RequestFailure {
        Optional<SourceSchema> schema = connection.describePrompts(new Traffic());
        prompts = schema.map(SourceSchema::promptTypes).orElse(Map.of());
        fields = schema.map(SourceSchema::columns).orElse(null);
    }
}
