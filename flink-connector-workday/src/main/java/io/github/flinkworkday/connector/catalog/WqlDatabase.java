package io.github.flinkworkday.connector.catalog;

import io.github.flinkworkday.connector.config.WorkdayOptions;
import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.protocol.wql.DataSource;
import io.github.flinkworkday.connector.protocol.wql.WqlField;
import io.github.flinkworkday.connector.protocol.wql.WqlQuery;
import io.github.flinkworkday.connector.protocol.wql.WqlText;
import io.github.flinkworkday.connector.spec.DataSources;

import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.types.logical.RowType;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;

/**
 * The tenant's data sources. Each is a table of all its fields, of which a query fetches its own.
 */
final class WqlDatabase implements Database {
    static final String NAME = "wql";

    private static final String FILTER_OPTION = WorkdayOptions.PROMPT_PREFIX + "dataSourceFilter";

    private final Map<String, String> options;
    private final DataSources sources;

    WqlDatabase(Map<String, String> options) {
        this.options = options;
        this.sources = new DataSources(options);
    }

    @Override
    public List<String> tableNames() {
        return sources.list().stream()
                .map(source -> source.alias)
                .filter(WqlText::isName)
                .distinct()
                .sorted()
                .collect(Collectors.toList());
    }

    /** Names in Flink's SQL have one letter case. */
    @Override
    public Optional<CatalogTable> table(String name) {
        return Optional.of(name)
                .filter(WqlText::isName)
                .flatMap(sources::find)
                .filter(source -> source.alias.equals(name))
                .map(this::tableOf);
    }

    private CatalogTable tableOf(DataSource source) {
        Schema.Builder schema = Schema.newBuilder();
        List<WqlField> fields = new ArrayList<>();
        // A query can't select two names that differ only in letter case.
        Set<String> names = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);
        for (WqlField field : sources.fields(source)) {
            if (WqlText.isName(field.alias) && names.add(field.alias)) {
                fields.add(field);
            }
        }
        fields.forEach(field -> addColumns(field, names, schema));
        List<String> aliases =
                fields.stream().map(field -> field.alias).collect(Collectors.toList());
        if (aliases.isEmpty()) {
            throw Errors.report(
                    "Workday lists no fields of the data source %s. Read it by a table of your own, with its columns and 'wql.query'.",
                    source.alias);
        }
        Map<String, String> ofTable = new TreeMap<>(options);
        ofTable.put(WorkdayOptions.WQL_QUERY.key(), WqlQuery.of(source.alias, aliases).toString());
        if (source.needsFilter && source.filters.size() == 1) {
            ofTable.put(FILTER_OPTION, source.filters.get(0));
        }
        return Database.workdayTable(schema.build(), commentOn(source), ofTable);
    }

    /** The column for an amount's currency gives way to a field of its name. */
    private static void addColumns(WqlField field, Set<String> listed, Schema.Builder schema) {
        for (RowType.RowField column : field.columns()) {
            if (column.getName().equals(field.alias) || !listed.contains(column.getName())) {
                // Every row has its ID, and LIKE can put a key only on a column that says so.
                boolean isNullable = !column.getName().equals(WqlQuery.ID);
                schema.column(column.getName(), DataTypes.of(column.getType().copy(isNullable)))
                        .withComment(field.label);
            }
        }
    }

    private static String commentOn(DataSource source) {
        StringJoiner comment =
                new StringJoiner(" ")
                        .add(source.description.isEmpty() ? source.label : source.description);
        if (!source.filters.isEmpty()) {
            comment.add("Filters: " + String.join(", ", source.filters) + ".");
        }
        if (!source.requiredParameters.isEmpty()) {
            comment.add("Required prompts: " + String.join(", ", source.requiredParameters) + ".");
        }
        return comment.toString();
    }
}
