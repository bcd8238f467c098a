package io.github.flinkworkday.lakehouse.iceberg;

import io.github.flinkworkday.incremental.destination.PrivateFiles;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.lakehouse.format.Encryption;
import io.github.flinkworkday.lakehouse.format.FolderIO;
import io.github.flinkworkday.lakehouse.format.LakeAddress;
import io.github.flinkworkday.lakehouse.format.LakeCatalog;
import io.github.flinkworkday.lakehouse.format.Libraries;
import io.github.flinkworkday.lakehouse.format.Storage;
import io.github.flinkworkday.lakehouse.format.TableVersion;

import org.apache.flink.annotation.Internal;

import org.apache.hadoop.conf.Configuration;
import org.apache.iceberg.CatalogProperties;
import org.apache.iceberg.CatalogUtil;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableUtil;
import org.apache.iceberg.catalog.Catalog;
import org.apache.iceberg.catalog.Namespace;
import org.apache.iceberg.catalog.SupportsNamespaces;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.exceptions.NoSuchNamespaceException;
import org.apache.iceberg.exceptions.NoSuchTableException;
import org.apache.iceberg.jdbc.JdbcCatalog;
import org.apache.iceberg.rest.HTTPClient;
import org.apache.iceberg.rest.RESTCatalog;
import org.apache.iceberg.rest.RESTClient;
import org.apache.iceberg.rest.RESTUtil;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import javax.annotation.Nullable;

import java.io.Closeable;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Iterator;
import java.util.List;
import java.util.Map;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;

/**
 * Any catalog that Iceberg's library has, or in a folder its JDBC catalog on SQLite. A schema is a
 * namespace.
 */
@Internal
public final class IcebergCatalog implements LakeCatalog {
    /** Marks a table that we made. Until its first snapshot it counts as none. */
    static final String CREATED = "flink-workday.created";

    private static final Logger LOG = LoggerFactory.getLogger(IcebergCatalog.class);
    private static final String NAME = "default";
    private static final String FILE = "catalog.db";

    /** Ends the name of a trial table. It is fixed, so that killed trials leave one at most. */
    private static final String TRIAL = "_flink_workday_check";

    private final LakeAddress lake;
    private final TableNames names;
    private final Encryption encryption;
    private @Nullable Catalog catalog;

    public IcebergCatalog(LakeAddress lake) {
        this.lake = lake;
        this.names = new TableNames(lake);
        this.encryption = new Encryption(lake);
    }

    /** Whether there is a catalog, as far as that is known without connecting. */
    public static boolean exists(LakeAddress lake) {
        return lake.folder().map(folder -> Files.exists(folder.resolve(FILE))).orElse(true);
    }

    @Override
    public TableVersion newest(TableName table) {
        return new IcebergVersion(this, table, exists(lake) ? find(table) : null);
    }

    private @Nullable Table find(TableName table) {
        Catalog open = catalog();
        Iterator<TableIdentifier> spellings = names.identifiers(table).iterator();
        while (spellings.hasNext()) {
            TableIdentifier name = spellings.next();
            try {
                return checked(open.loadTable(name));
            } catch (NoSuchTableException | NoSuchNamespaceException e) {
                LOG.debug("There is no table {}.", name);
            } catch (RuntimeException e) {
                // A catalog may refuse even to look for a name that it would not create.
                if (!NewTable.isMalformed(e) || !spellings.hasNext()) {
                    throw e;
                }
            }
        }
        return null;
    }

    private Table checked(Table table) {
        encryption.require(table.io(), table.location());
        return table;
    }

    @Override
    public List<String> schemas() {
        return !exists(lake)
                ? List.of()
                : ((SupportsNamespaces) catalog())
                        .listNamespaces().stream().map(namespace -> namespace.level(0)).toList();
    }

    @Override
    public List<TableName> namesIn(String schema) {
        return catalog().listTables(Namespace.of(schema)).stream().map(names::nameOf).toList();
    }

    @Override
    public void rehearseCreation(TableName table, Schema columns) throws IOException {
        if (lake.folder().isPresent()) {
            return;
        }
        Namespace namespace = names.namespace(table.schema());
        TableIdentifier trial = TableIdentifier.of(namespace, table.name() + TRIAL);
        NewTable creation = new NewTable(catalog(), namespace);
        boolean madeNamespace = creation.createNamespace();
        try {
            Table made = creation.create(List.of(trial), columns);
            try {
                new Storage(checked(made).io(), made.location().replaceAll("/+$", ""))
                        .requireWritable();
            } finally {
                drop(trial, made);
            }
        } finally {
            if (madeNamespace) {
                Libraries.tryTo(
                        lake,
                        "drop the namespace of a trial",
                        () -> ((SupportsNamespaces) catalog()).dropNamespace(namespace));
            }
        }
    }

    /** S3 Tables drops a table only with its files, and Glue only without them. */
    private void drop(TableIdentifier trial, Table made) {
        try {
            catalog().dropTable(trial, /* purge= */ true);
        } catch (RuntimeException refused) {
            dropWithoutPurge(trial, made);
        }
    }

    private void dropWithoutPurge(TableIdentifier trial, Table made) {
        try {
            catalog().dropTable(trial, /* purge= */ false);
        } catch (RuntimeException e) {
            LOG.warn(
                    "The empty trial table {} stays until you drop it. {}",
                    trial,
                    Libraries.explain(lake, e).getMessage());
            return;
        }
        String metadata = TableUtil.metadataFileLocation(made);
        Libraries.tryTo(
                lake, "delete the file of a trial", () -> checked(made).io().deleteFile(metadata));
    }

    @Override
    public void close() throws IOException {
        if (catalog instanceof Closeable open) {
            open.close();
        }
    }

    /** Creates an empty table, or finds that a rival has. */
    Table create(TableName table, Schema columns) {
        NewTable creation = new NewTable(catalog(), names.namespace(table.schema()));
        creation.createNamespace();
        return checked(creation.create(names.identifiers(table), columns));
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

    private Catalog catalog() {
        if (catalog == null) {
            catalog = lake.folder().map(this::inFolder).orElseGet(this::fromProperties);
        }
        return catalog;
    }

    private Catalog fromProperties() {
        Map<String, String> properties = lake.resolvedProperties();
        requireEncryption(properties);
        if (isRest(properties)) {
            RESTCatalog rest = new RESTCatalog(this::restClient);
            rest.setConf(new Configuration());
            rest.initialize(NAME, properties);
            return rest;
        }
        if (encryption.isRequiredOfPostgres(properties.getOrDefault(CatalogProperties.URI, ""))) {
            // The driver prefers an sslmode of the URL.
            properties.putIfAbsent("jdbc.sslmode", "require");
        }
        return CatalogUtil.buildIcebergCatalog(NAME, properties, new Configuration());
    }

    private static boolean isRest(Map<String, String> properties) {
        String rest = CatalogUtil.ICEBERG_CATALOG_TYPE_REST;
        String implementation = properties.get(CatalogProperties.CATALOG_IMPL);
        return implementation == null
                ? rest.equalsIgnoreCase(
                        properties.getOrDefault(CatalogUtil.ICEBERG_CATALOG_TYPE, rest))
                : implementation.equals(RESTCatalog.class.getName());
    }

    /** The library asks for a second client once the catalog has sent settings of its own. */
    private RESTClient restClient(Map<String, String> settings) {
        requireEncryption(settings);
        return HTTPClient.builder(settings)
                .uri(settings.get(CatalogProperties.URI))
                .withHeaders(RESTUtil.configHeaders(settings))
                .build();
    }

    private void requireEncryption(Map<String, String> settings) {
        encryption.require(
                settings, settings.getOrDefault(CatalogProperties.WAREHOUSE_LOCATION, ""));
    }

    private Catalog inFolder(Path folder) {
        Path file = folder.resolve(FILE);
        try {
            if (!Files.exists(file)) {
                PrivateFiles.createFolder(folder);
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

    /** PyIceberg cuts a URI at these signs and decodes no escapes, but takes a bare path whole. */
    private static String warehouseIn(Path folder) {
        return folder.toString().matches("(?s).*[#?].*")
                ? folder.toString()
                : FolderIO.locationOf(folder);
    }

    private JdbcCatalog onSqlite(Path file, Path folder) {
        Map<String, String> properties = lake.resolvedProperties();
        properties.putAll(
                Map.of(
                        CatalogProperties.URI,
                        org.sqlite.JDBC.PREFIX + file.toUri(),
                        CatalogProperties.WAREHOUSE_LOCATION,
                        warehouseIn(folder),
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
