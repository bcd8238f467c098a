package io.github.flinkworkday.incremental.catalog;

import io.github.flinkworkday.incremental.analysis.LoadGraph;
import io.github.flinkworkday.incremental.analysis.Sources;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.TableRecord;
import io.github.flinkworkday.incremental.warehouse.Warehouse;

import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.Configuration;

import java.util.ArrayDeque;
import java.util.Deque;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** Finds the tables that may hold copies of a table's values. */
@Internal
public final class DownstreamLoads {
    private DownstreamLoads() {}

    /** The tables of the loads that read it, its child views, or any of those tables in turn. */
    public static List<TableName> of(Warehouse warehouse, String catalogName, TableName table) {
        IncrementalCatalog catalog =
                new IncrementalCatalog(
                        catalogName,
                        warehouse.engine().defaultSchema(),
                        warehouse,
                        new Configuration(),
                        DownstreamLoads.class.getClassLoader());
        try (Session session = warehouse.connect()) {
            LoadGraph graph =
                    new LoadGraph(
                            session,
                            new Sources(
                                    session,
                                    catalogName,
                                    catalog,
                                    DownstreamLoads.class.getClassLoader()));
            graph.requireKnownSources();
            Deque<TableName> sources = new ArrayDeque<>(List.of(table));
            session.tables()
                    .record(table)
                    .section(TableRecord.Section.VIEW)
                    .keySet()
                    .forEach(view -> sources.add(table.sibling(view)));
            Set<TableName> found = new LinkedHashSet<>();
            while (!sources.isEmpty()) {
                graph.readersOf(sources.remove()).stream().filter(found::add).forEach(sources::add);
            }
            found.removeIf(load -> !session.tables().exists(load));
            return List.copyOf(found);
        } finally {
            catalog.close();
        }
    }
}
