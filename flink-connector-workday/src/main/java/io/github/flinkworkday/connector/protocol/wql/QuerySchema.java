package io.github.flinkworkday.connector.protocol.wql;

import io.github.flinkworkday.connector.error.RequestFailure;
import io.github.flinkworkday.connector.protocol.SourceSchema;
import io.github.flinkworkday.connector.protocol.Traffic;
import io.github.flinkworkday.connector.protocol.wql.WqlField.Kind;
import io.github.flinkworkday.connector.row.FieldTree;
import io.github.flinkworkday.connector.row.IdColumns;

import org.apache.flink.table.types.logical.ArrayType;
import org.apache.flink.table.types.logical.BigIntType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A query's columns, with the types that discovery gives them. One that it does not list is text.
 */
final class QuerySchema implements SourceSchema {
    private final WqlQuery query;

    /** By the path of their columns. */
    private final Map<String, Kind> kinds = new HashMap<>();

    private final Map<String, PromptKind> prompts = new LinkedHashMap<>();

    QuerySchema(WqlQuery query, Discovery discovery, Traffic traffic) throws RequestFailure {
        this.query = query;
        DataSource source = discovery.requireSource(query.dataSource(), traffic);
        Set<String> aliases = new LinkedHashSet<>();
        query.items.stream()
                .map(item -> item.field)
                .filter(field -> !field.isEmpty())
                .forEach(aliases::add);
        List<WqlField> listed = discovery.fields(source, aliases, traffic);
        for (Selected item : query.items) {
            Optional<WqlField> field = note("", item, listed);
            if (field.isPresent() && !item.members.isEmpty()) {
                List<WqlField> related = discovery.relatedFields(source, field.get(), traffic);
                item.members.forEach(member -> note(item.name + ".", member, related));
            }
        }
        source.parameters.forEach(
                (alias, kind) -> {
                    if (kind == Kind.DATE || kind == Kind.MOMENT) {
                        prompts.put(
                                alias, kind == Kind.DATE ? PromptKind.DATE : PromptKind.DATE_TIME);
                    }
                });
    }

    private Optional<WqlField> note(String prefix, Selected item, List<WqlField> listed) {
        Optional<WqlField> field = Discovery.named(item.field, listed, one -> one.alias);
        field.ifPresent(found -> kinds.put(prefix + item.name, found.kind));
        return field;
    }

    /** The names in a query's rows. */
    static FieldTree treeOf(WqlQuery query) {
        FieldTree tree = new FieldTree();
        addTo(tree, query.items);
        return tree;
    }

    private static void addTo(FieldTree tree, List<Selected> items) {
        items.forEach(item -> addTo(tree.child(item.name), item.members));
    }

    @Override
    public RowType columns(IdColumns ids, LogicalType number) {
        return row("", query.items, ids, number);
    }

    private RowType row(String prefix, List<Selected> items, IdColumns ids, LogicalType number) {
        Map<String, RowType.RowField> columns = new LinkedHashMap<>();
        for (Selected item : items) {
            for (RowType.RowField column : columnsOf(prefix, item, ids, number)) {
                if (columns.put(column.getName(), column) != null) {
                    throw WqlParser.mistake(
                            "names a column "
                                    + column.getName()
                                    + ", as an amount's currency is named. Give it another name with AS");
                }
            }
        }
        return new RowType(new ArrayList<>(columns.values()));
    }

    private List<RowType.RowField> columnsOf(
            String prefix, Selected item, IdColumns ids, LogicalType number) {
        Kind kind = kinds.getOrDefault(prefix + item.name, Kind.OTHER);
        if (item.function.equals("COUNT")) {
            return List.of(new RowType.RowField(item.name, new BigIntType()));
        } else if (item.members.isEmpty()) {
            return WqlField.columns(kind, prefix, item.name, ids, number);
        }
        RowType member = row(prefix + item.name + ".", item.members, ids, number);
        return List.of(
                new RowType.RowField(
                        item.name, kind == Kind.INSTANCE ? member : new ArrayType(member)));
    }

    @Override
    public IdColumns idColumns(List<String> idTypes) {
        return new IdColumns(idTypes, treeOf(query).paths());
    }

    @Override
    public Map<String, PromptKind> promptTypes() {
        return prompts;
    }

    @Override
    public boolean listsAllPrompts() {
        return true;
    }
}
