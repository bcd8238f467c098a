package io.github.flinkworkday.incremental.analysis;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.definition.Feed;
import io.github.flinkworkday.incremental.definition.LoadDefinition;
import io.github.flinkworkday.incremental.definition.LoadOptions;
import io.github.flinkworkday.incremental.definition.OptionReader;
import io.github.flinkworkday.incremental.destination.Bookkeeping;
import io.github.flinkworkday.incremental.destination.Identifiers;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.job.FlinkSql;
import io.github.flinkworkday.incremental.job.NameResolver;
import io.github.flinkworkday.incremental.job.SourceOffsets;
import io.github.flinkworkday.incremental.log.Marks;
import io.github.flinkworkday.incremental.warehouse.ChangeTracking;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.StoredTable;
import io.github.flinkworkday.incremental.warehouse.TableRecord;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.catalog.Catalog;
import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogView;
import org.apache.flink.table.catalog.ObjectPath;
import org.apache.flink.table.catalog.exceptions.TableNotExistException;
import org.apache.flink.util.TimeUtils;

import java.time.Duration;
import java.time.temporal.Temporal;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;
import static java.util.stream.Collectors.joining;

/** What the catalog knows of the tables and views that feed loads. It remembers its answers. */
@Internal
public final class Sources {
    private static final Pattern START = Pattern.compile("(?i)\\b" + Bookkeeping.START_AT + "\\b");

    /** The entry of a view's definition that lists the tables and views which its query names. */
    private static final String READS = "reads";

    final String catalogName;
    private final Catalog catalog;
    private final ClassLoader classLoader;
    private final Map<TableName, Set<TableName>> named = new HashMap<>();
    private final Session session;
    private final Map<TableName, Optional<CatalogBaseTable>> found = new HashMap<>();
    private final Map<TableName, Optional<StoredTable>> stored = new HashMap<>();

    public Sources(Session session, String catalogName, Catalog catalog, ClassLoader classLoader) {
        this.classLoader = classLoader;
        this.session = session;
        this.catalogName = catalogName;
        this.catalog = catalog;
    }

    /** The name in Flink SQL. */
    public String sql(TableName relation) {
        return FlinkSql.name(catalogName, relation);
    }

    /** The rows that tell a feed's changes, with their cursor value as one more column. */
    public String withCursor(Feed feed) {
        return String.format(
                "(SELECT *, %s AS %s FROM %s)",
                expression(feed.changes, cursorOf(feed)),
                FlinkSql.name(Increment.CURSOR),
                sql(feed.changes));
    }

    /** A column or expression that a person wrote for this table or view. */
    public String expression(TableName relation, String text) {
        return FlinkSql.expression(text, columnsOf(relation));
    }

    /** The feed's cursor. One on the start of versions must also move when a version ends. */
    public String cursorOf(Feed feed) {
        Optional<String> end = atEnd(feed, feed.cursor);
        if (end.isEmpty()) {
            return feed.cursor;
        }
        // A history's load time moves in both cases, and has an index.
        boolean stamped =
                START.matcher(Identifiers.unquote(feed.cursor)).matches()
                        && columnsOf(feed.source).contains(Bookkeeping.LOADED_AT)
                        && queryOf(feed.source).isEmpty();
        return stamped
                ? Bookkeeping.LOADED_AT
                : String.format(
                        "COALESCE(%s, %s)",
                        expression(feed.source, end.get()), expression(feed.source, feed.cursor));
    }

    /** For an expression on the start of a satellite's versions, the same on their end. */
    public Optional<String> atEnd(Feed feed, String text) {
        Matcher start = START.matcher(text);
        return feed.followsEnds
                        && start.find()
                        && columnsOf(feed.source).contains(Bookkeeping.END_AT)
                ? Optional.of(start.replaceAll(Bookkeeping.END_AT))
                : Optional.empty();
    }

    /**
     * The definition with the lookback of a source that reads again by itself, unless it has its
     * own.
     */
    public LoadDefinition withLookbackOfSource(LoadDefinition load, Marks marks) {
        if (load.lookback != null
                || load.isSnapshot()
                || load.dataflows().stream().map(marks::of).noneMatch(Temporal.class::isInstance)) {
            return load;
        }
        TreeMap<Duration, TableName> lookbacks = new TreeMap<>();
        for (TableName table : readThrough(load.inputs())) {
            Optional.ofNullable(optionsOf(table).get(SourceOffsets.LOOKBACK))
                    .map(TimeUtils::parseDuration)
                    .ifPresent(lookback -> lookbacks.put(lookback, table));
        }
        lookbacks.remove(Duration.ZERO);
        if (lookbacks.isEmpty()) {
            return load;
        } else if (!load.mayReadAgain()) {
            throw invalid(
                    "'%s' of %s reads rows again, and %s has no primary key to know them by. Nothing was changed. Give it one.",
                    SourceOffsets.LOOKBACK, lookbacks.lastEntry().getValue(), load.table);
        }
        return load.with(LoadOptions.LOOKBACK, lookbacks.lastKey().toMillis() + " ms");
    }

    Map<String, String> optionsOf(TableName relation) {
        return find(relation).map(CatalogBaseTable::getOptions).orElse(Map.of());
    }

    List<String> keyOf(TableName relation) {
        return find(relation)
                .flatMap(table -> table.getUnresolvedSchema().getPrimaryKey())
                .map(Schema.UnresolvedPrimaryKey::getColumnNames)
                .orElse(List.of());
    }

    /** The table that a plan names in full, if it is one of this catalog. */
    Optional<TableName> named(String identifier) {
        List<String> parts = Identifiers.split(identifier, '.');
        return parts.size() == 3 && parts.get(0).equals(catalogName)
                ? Optional.of(TableName.of(parts.get(1), parts.get(2)))
                : Optional.empty();
    }

    /** Whether it is the view {@code <table>_changes}. */
    boolean showsChanges(TableName relation) {
        return ChangeTracking.behind(session, relation).isPresent();
    }

    public List<String> columnsOf(TableName relation) {
        return find(relation).stream()
                .flatMap(table -> table.getUnresolvedSchema().getColumns().stream())
                .map(Schema.UnresolvedColumn::getName)
                .collect(Collectors.toList());
    }

    /** The query of a view that was made in Flink SQL, with every name in full. */
    public Optional<String> queryOf(TableName relation) {
        return find(relation)
                .filter(CatalogView.class::isInstance)
                .map(view -> ((CatalogView) view).getExpandedQuery());
    }

    /** The query of a view that a person made in the warehouse itself. */
    Optional<String> ownQueryOf(TableName relation) {
        return stored(relation)
                .filter(
                        table ->
                                table.isView()
                                        && ChangeTracking.behind(session, relation).isEmpty())
                .flatMap(view -> session.tables().queryOfView(view.name()));
    }

    /** These tables and views, and all that they read through views made in Flink SQL. */
    public Set<TableName> readThrough(Collection<TableName> relations) {
        Set<TableName> all = new LinkedHashSet<>();
        relations.forEach(relation -> collect(relation, all));
        return all;
    }

    /** All that a load reads. A view of a table's changes counts as that table too. */
    Set<TableName> readBy(LoadDefinition load) {
        Set<TableName> all = readThrough(load.inputs());
        for (TableName relation : List.copyOf(all)) {
            ChangeTracking.behind(session, relation).ifPresent(table -> all.add(table.name()));
        }
        return all;
    }

    public Optional<CatalogBaseTable> find(TableName relation) {
        return found.computeIfAbsent(
                relation,
                name -> {
                    try {
                        return Optional.of(
                                catalog.getTable(new ObjectPath(name.schema(), name.name())));
                    } catch (TableNotExistException e) {
                        return Optional.empty();
                    }
                });
    }

    /**
     * The warehouse's own table or view. Its columns hold, but later commits outdate its record.
     */
    public Optional<StoredTable> stored(TableName relation) {
        return stored.computeIfAbsent(relation, session.tables()::find);
    }

    /**
     * Entries to keep with a view's definition, which spare later calls the planner. There are none
     * if the view needs what only the user's session has.
     */
    public Map<String, String> entriesFor(TableName view, String query) {
        try {
            return Map.of(
                    READS,
                    resolve(view, query).stream()
                            .map(
                                    table ->
                                            FlinkSql.name(table.schema())
                                                    + "."
                                                    + FlinkSql.name(table.name()))
                            .collect(joining(";")));
        } catch (IncrementalLoadException e) {
            if (e.getKind() != IncrementalLoadException.Kind.INVALID) {
                throw e;
            }
            return Map.of();
        }
    }

    private void collect(TableName relation, Set<TableName> all) {
        if (all.add(relation) && queryOf(relation).isPresent()) {
            named.computeIfAbsent(relation, this::namedBy).forEach(table -> collect(table, all));
        }
    }

    private Set<TableName> namedBy(TableName view) {
        String kept = session.tables().record(view).section(TableRecord.Section.FLINK).get(READS);
        if (kept == null) {
            return resolve(view, queryOf(view).orElseThrow());
        }
        return OptionReader.list(kept).stream()
                .map(name -> TableName.parse(name, view.schema()))
                .collect(Collectors.toCollection(LinkedHashSet::new));
    }

    private Set<TableName> resolve(TableName view, String query) {
        return NameResolver.namedBy(view, query, catalogName, catalog, classLoader);
    }
}
