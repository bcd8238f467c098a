package io.github.flinkworkday.incremental.load;

import io.github.flinkworkday.incremental.destination.Identifiers;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.warehouse.Tables;

import org.apache.flink.table.api.Schema;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogView;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;

import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/** What the catalog knows of the tables and views that feed loads, without planning a query. */
final class Sources {
    private static final Pattern START = Pattern.compile("(?i)\\b" + Tables.START_AT + "\\b");

    final String catalogName;
    private final Catalog catalog;

    Sources(String catalogName, Catalog catalog) {
        this.catalogName = catalogName;
        this.catalog = catalog;
    }

    /** The feed's rows, with their cursor value as one more column. */
    String withCursor(Feed feed) {
        return "(SELECT *, "
                + expression(feed, cursorOf(feed))
                + " AS "
                + FlinkSql.name(Increment.CURSOR)
                + " FROM "
                + feed.sql(catalogName)
                + ")";
    }

    /** A column or expression that a person wrote for this feed's source. */
    String expression(Feed feed, String text) {
        return FlinkSql.expression(text, columnsOf(feed));
    }

    /** The feed's cursor. One on the start of versions must also move when a version ends. */
    String cursorOf(Feed feed) {
        Optional<String> end = feed.followsEnds ? atEnd(feed, feed.cursor) : Optional.empty();
        if (end.isEmpty()) {
            return feed.cursor;
        }
        // A history's load time is just that, and has an index.
        boolean stamped =
                START.matcher(Identifiers.unquote(feed.cursor)).matches()
                        && columnsOf(feed).contains(Tables.LOADED_AT)
                        && find(feed.source).filter(CatalogView.class::isInstance).isEmpty();
        return stamped
                ? Tables.LOADED_AT
                : String.format(
                        "COALESCE(%s, %s)",
                        expression(feed, end.get()), expression(feed, feed.cursor));
    }

    /** For an expression on the start of a history's versions, the same on their end. */
    Optional<String> atEnd(Feed feed, String text) {
        Matcher start = START.matcher(text);
        return start.find() && columnsOf(feed).contains(Tables.END_AT)
                ? Optional.of(start.replaceAll(Tables.END_AT))
                : Optional.empty();
    }

    private List<String> columnsOf(Feed feed) {
        return find(feed.source).stream()
                .flatMap(table -> table.getUnresolvedSchema().getColumns().stream())
                .map(Schema.UnresolvedColumn::getName)
                .collect(Collectors.toList());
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
