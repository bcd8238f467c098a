package io.github.flinkworkday.connector.table;

import io.github.flinkworkday.connector.config.WorkdayOptions;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.protocol.wql.WqlField;
import io.github.flinkworkday.connector.protocol.wql.WqlQuery;
import io.github.flinkworkday.connector.row.RowLayout;
import io.github.flinkworkday.connector.spec.DataSources;

import org.apache.flink.table.expressions.ResolvedExpression;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;

/**
 * Finds the columns of a WQL table that Workday may filter: those that hold a field's own value.
 */
final class ComparableFields {
    private static final Logger LOG = LoggerFactory.getLogger(ComparableFields.class);

    /** A plan must not wait out maintenance for what only spares rows. */
    private static final Map<String, String> IMPATIENT =
            Map.of(
                    WorkdayOptions.HTTP_MAX_RETRIES.key(),
                    "2",
                    WorkdayOptions.HTTP_MAINTENANCE_TIMEOUT.key(),
                    "0");

    private final DeclaredTable declared;
    private final RowLayout layout;
    private final WqlQuery query;

    ComparableFields(DeclaredTable declared) {
        this.declared = declared;
        this.layout = declared.table.layout;
        this.query = declared.table.wqlQuery().orElseThrow();
    }

    /**
     * Each with its field. It asks the tenant, since a column may be declared as another type than
     * that.
     */
    Map<String, WqlField> usedBy(List<ResolvedExpression> filters) {
        List<RowType.RowField> candidates =
                layout.fieldColumns().getFields().stream()
                        .filter(column -> uses(filters, column.getName()) && isCandidate(column))
                        .collect(Collectors.toList());
        Map<String, WqlField> comparable = new TreeMap<>();
        if (!candidates.isEmpty()) {
            Map<String, WqlField> listed =
                    listedFields(
                            candidates.stream().map(this::aliasOf).collect(Collectors.toSet()));
            for (RowType.RowField column : candidates) {
                WqlField field = listed.get(aliasOf(column));
                if (field != null && field.kind == kindOf(column.getType())) {
                    comparable.put(column.getName(), field);
                }
            }
        }
        return comparable;
    }

    private static boolean uses(List<ResolvedExpression> expressions, String column) {
        return expressions.stream()
                .anyMatch(
                        expression ->
                                Conditions.isColumn(expression, column)
                                        || uses(expression.getResolvedChildren(), column));
    }

    private boolean isCandidate(RowType.RowField column) {
        String name = column.getName();
        return query.takesConditions()
                && query.fieldOf(name).isPresent()
                && kindOf(column.getType()) != WqlField.Kind.OTHER
                && !layout.isHashed(name)
                && keepsVersionsTogether(name);
    }

    private String aliasOf(RowType.RowField column) {
        return query.fieldOf(column.getName()).orElseThrow();
    }

    /**
     * Rows may share a declared key. If a condition left out the one that wins, another would stand
     * in its place. No two rows share a Workday ID.
     */
    private boolean keepsVersionsTogether(String column) {
        return layout.key.isEmpty()
                || layout.key.contains(column)
                || query.columnOf(WqlQuery.ID).filter(layout.key::contains).isPresent();
    }

    /** The kind of field whose values a type holds unchanged. */
    private static WqlField.Kind kindOf(LogicalType type) {
        switch (type.getTypeRoot()) {
            case VARCHAR:
                return WqlField.Kind.TEXT;
            case BOOLEAN:
                return WqlField.Kind.BOOLEAN;
            case DATE:
                return WqlField.Kind.DATE;
            case TIMESTAMP_WITH_LOCAL_TIME_ZONE:
                return WqlField.Kind.MOMENT;
            default:
                return type.is(LogicalTypeFamily.EXACT_NUMERIC)
                        ? WqlField.Kind.NUMBER
                        : WqlField.Kind.OTHER;
        }
    }

    /** The client may lack the secrets or the network that the job has. */
    private Map<String, WqlField> listedFields(Set<String> aliases) {
        Map<String, String> options = new HashMap<>(declared.options);
        options.keySet().removeIf(LookupReloads::isOption);
        options.putAll(IMPATIENT);
        Map<String, WqlField> listed = new HashMap<>();
        try {
            DataSources sources = new DataSources(options);
            sources.find(query.dataSource())
                    .map(source -> sources.fields(source, aliases))
                    .orElse(List.of())
                    .forEach(field -> listed.put(field.alias, field));
        } catch (WorkdayException e) {
            LOG.warn(
                    "{}: Flink will filter all rows, since the types of the fields are not known: {}",
                    declared.name,
                    e.getMessage());
        }
        return listed;
    }
}
