package io.github.flinkworkday.incremental.load;

import io.github.flinkworkday.incremental.destination.TableName;

import org.apache.flink.table.api.Schema;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogView;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;

import java.util.LinkedHashSet;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** What the catalog knows of the tables and views that feed loads, without planning a query. */
final class Sources {
    final String catalogName;
    private final Catalog catalog;

    Sources(String catalogName, Catalog catalog) {
        this.catalogName = catalogName;
        this.catalog = catalog;
    }

    /** The feed's rows, with their cursor value as one more column. */
    String withCursor(Feed feed) {
        return "(SELECT *, "
                + expression(feed, feed.cursor)
                + " AS "
                + FlinkSql.name(Increment.CURSOR)
                + " FROM "
                + feed.sql(catalogName)
                + ")";
    }

    /** A column or expression that a person wrote for this feed's source. */
    String expression(Feed feed, String text) {
        Optional<CatalogBaseTable> source = find(feed.source);
        return FlinkSql.expression(
                text,
                source.stream()
                        .flatMap(table -> table.getUnresolvedSchema().getColumns().stream())
                        .map(Schema.UnresolvedColumn::getName)
                        .collect(Collectors.toList()));
    }

    /** The tables that a load reads, directly or through views, and those views. */
    Set<TableName> readBy(LoadDefinition load) {
        Set<TableName> found = new LinkedHashSet<>();
        load.feeds.forEach(feed -> collect(feed.source, found));
        return found;
    }

    Optional<CatalogBaseTable> find(TableName name) {
        try {
            return Optional.of(catalog.getTable(new ObjectPath(name.schema(), name.name())));
        } catch (TableNotExistException e) {
            return Optional.empty();
        }
    }

    private void collect(TableName name, Set<TableName> found) {
        if (found.add(name)) {
            find(name)
                    .filter(CatalogView.class::isInstance)
                    .ifPresent(
                            view ->
                                    FlinkSql.tablesIn(
                                                    ((CatalogView) view).getExpandedQuery(),
                                                    catalogName)
                                            .forEach(table -> collect(table, found)));
        }
    }
}
