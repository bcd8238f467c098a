package io.github.flinkworkday.lakehouse.iceberg;

import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.lakehouse.format.FolderIO;
import io.github.flinkworkday.lakehouse.format.LakeAddress;
import io.github.flinkworkday.lakehouse.format.LakeCatalog;
import io.github.flinkworkday.lakehouse.format.TableVersion;

import org.apache.flink.annotation.Internal;

import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.jdbc.JdbcCatalog;

import javax.annotation.Nullable;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.UnaryOperator;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;

/**
 * Any catalog that Iceberg's library has, or in a folder its JDBC catalog on SQLite. A schema is a
 * namespace.
 */
@Internal
public final class IcebergCatalog implements LakeCatalog {
    /** Marks a table that we made. Until its first snapshot it counts as none. */
    static final String CREATED = "flink-workday.created";

    private static final String NAME = "default";
    private static final String FILE = "catalog.db";

    /** They keep the metadata of a table with many small commits small. */
    private static final Map<String, String> NEW_TABLE =
            Map.of(
                    CREATED,
                    "true",
                    TableProperties.FORMAT_VERSION,
                    "2",
                    TableProperties.MANIFEST_MIN_MERGE_COUNT,
                    "8",
                    TableProperties.METADATA_DELETE_AFTER_COMMIT_ENABLED,
                    "true",
                    TableProperties.METADATA_PREVIOUS_VERSIONS_MAX,
                    "10");

    private final LakeAddress lake;
    private @Nullable Catalog catalog;

    public IcebergCatalog(LakeAddress lake) {
        this.lake = lake;
    }

    /** Whether there is a catalog, as far as that is known without connecting. */
    public static boolean exists(LakeAddress lake) {
        return lake.folder().map(folder -> Files.exists(folder.resolve(FILE))).orElse(true);
    }

    @Override
    public TableVersion newest(TableName table) {
        try {
            return new IcebergVersion(
                    this, table, exists(lake) ? catalog().loadTable(identifier(table)) : null);
        } catch (NoSuchTableException | NoSuchNamespaceException e) {
            return new IcebergVersion(this, table, null);
        }
    }

    @Override
    public List<TableName> names() {
        return !exists(lake)
                ? List.of()
                : ((SupportsNamespaces) catalog())
                        .listNamespaces().stream()
                                .flatMap(namespace -> catalog().listTables(namespace).stream())
                                .map(
                                        table ->
                                                TableName.of(
                                                        table.namespace().level(0), table.name()))
                                .toList();
    }

    @Override
    public void close() throws IOException {
        if (catalog instanceof Closeable open) {
            open.close();
        }
    }

    /**
     * Creates an empty table, or finds that a rival has. Some catalogs take no rows with a new
     * table.
     */
    Table create(TableName table, Schema columns) {
        TableIdentifier identifier = identifier(table);
        if (catalog() instanceof SupportsNamespaces namespaces
                && !namespaces.namespaceExists(identifier.namespace())) {
            try {
                namespaces.createNamespace(identifier.namespace());
            } catch (RuntimeException e) {
                if (!namespaces.namespaceExists(identifier.namespace())) {
                    throw e;
                }
            }
        }
        try {
            return catalog().buildTable(identifier, columns).withProperties(NEW_TABLE).create();
        } catch (RuntimeException e) {
            if (!catalog().tableExists(identifier)) {
                throw e;
            }
            return catalog().loadTable(identifier);
        }
    }

    /**
     * A copied folder still names the original's files, which a commit or maintenance would delete.
     */
    void refuseCopy(TableName name, Table table) throws IOException {
        Path folder = lake.folder().orElse(null);
        Path place = FolderIO.pathOf(table.location()).orElse(null);
        if (folder == null || place == null || !table.properties().containsKey(CREATED)) {
            return;
        }
        for (Path above = place; above != null; above = above.getParent()) {
            if (Files.exists(above) && Files.isSameFile(above, folder)) {
                return;
            }
        }
        throw invalid(
                "%s is a copy of another lake, and its table %s is still the one in %s, since Iceberg records absolute paths. Nothing was changed. Use the original, or load into an empty folder.",
                lake, name, place);
    }

    /** Not every file system tells letter case apart. */
    private TableIdentifier identifier(TableName table) {
        UnaryOperator<String> spelling =
                name -> lake.folder().isPresent() ? name.toLowerCase(Locale.ROOT) : name;
        return TableIdentifier.of(
                Namespace.of(spelling.apply(table.schema())), spelling.apply(table.name()));
    }

    private Catalog catalog() {
        if (catalog == null) {
            catalog = lake.folder().map(this::inFolder).orElseGet(this::fromProperties);
        }
        return catalog;
    }

    private Catalog fromProperties() {
        Map<String, String> properties = lake.resolvedProperties();
        if (!properties.containsKey(CatalogProperties.CATALOG_IMPL)) {
            properties.putIfAbsent(
                    CatalogUtil.ICEBERG_CATALOG_TYPE, CatalogUtil.ICEBERG_CATALOG_TYPE_REST);
        }
        return CatalogUtil.buildIcebergCatalog(NAME, properties, new Configuration());
    }

    private Catalog inFolder(Path folder) {
        Path file = folder.resolve(FILE);
        try {
            if (!Files.exists(file)) {
                // Made aside, since two processes that set up one SQLite file trip over each other.
                Path fresh = FolderIO.temporaryBeside(file);
                try {
                    onSqlite(fresh, folder).close();
                    Files.createLink(file, fresh);
                } finally {
                    Files.deleteIfExists(fresh);
                }
            }
        } catch (IOException e) {
            if (!(e instanceof FileAlreadyExistsException && Files.exists(file))) {
                throw new UncheckedIOException(e);
            }
        }
        return onSqlite(file, folder);
    }

    private JdbcCatalog onSqlite(Path file, Path folder) {
        Map<String, String> properties = lake.resolvedProperties();
        properties.putAll(
                Map.of(
                        CatalogProperties.URI,
                        org.sqlite.JDBC.PREFIX + file.toUri(),
                        CatalogProperties.WAREHOUSE_LOCATION,
                        FolderIO.locationOf(folder),
                        "jdbc.schema-version",
                        "V1",
                        "jdbc.busy_timeout",
                        "60000"));
        // DriverManager finds only the drivers of the class path by itself.
        org.sqlite.JDBC.isValidURL(org.sqlite.JDBC.PREFIX);
        JdbcCatalog opened = new JdbcCatalog(unused -> new FolderIO(), null, true);
        opened.initialize(NAME, properties);
        return opened;
    }
}
