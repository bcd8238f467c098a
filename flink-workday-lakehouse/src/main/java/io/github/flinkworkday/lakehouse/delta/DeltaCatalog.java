package io.github.flinkworkday.lakehouse.delta;

import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.lakehouse.format.Encryption;
import io.github.flinkworkday.lakehouse.format.FolderIO;
import io.github.flinkworkday.lakehouse.format.LakeAddress;
import io.github.flinkworkday.lakehouse.format.LakeCatalog;
import io.github.flinkworkday.lakehouse.format.TableVersion;

import org.apache.flink.annotation.Internal;

import org.apache.iceberg.Schema;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.Map;

import static java.util.Objects.requireNonNull;

/**
 * Delta tables at {@code schema/table} below a folder or a path of a bucket, in lower case as
 * Databricks has them.
 */
@Internal
public final class DeltaCatalog implements LakeCatalog {
    private final String root;
    private final LogStore store;

    public DeltaCatalog(LakeAddress lake) {
        root = lake.folder().map(FolderIO::locationOf).orElse(requireNonNull(lake.root()));
        store = lake.folder().map(DeltaCatalog::inFolder).orElseGet(() -> inBucket(lake));
    }

    private static LogStore inFolder(Path folder) {
        return new FolderLogStore(new FolderIO(folder));
    }

    private static LogStore inBucket(LakeAddress lake) {
        String root = requireNonNull(lake.root());
        Map<String, String> properties = lake.resolvedProperties();
        new Encryption(lake).require(properties, root);
        return new S3LogStore(root, properties);
    }

    @Override
    public TableVersion newest(TableName table) {
        return new DeltaVersion(table, store, locationOf(table));
    }

    private String locationOf(TableName table) {
        return root + "/" + (table.schema() + "/" + table.name()).toLowerCase(Locale.ROOT);
    }

    @Override
    public List<String> schemas() throws IOException {
        return store.foldersIn(root);
    }

    @Override
    public List<TableName> namesIn(String schema) throws IOException {
        return store.foldersIn(root + "/" + schema).stream()
                .map(table -> TableName.of(schema, table))
                .toList();
    }

    @Override
    public void rehearseCreation(TableName table, Schema columns) {
        if (store instanceof S3LogStore bucket) {
            bucket.requireConditionalPuts(locationOf(table) + "/_delta_log/");
        }
    }

    @Override
    public void close() {
        store.io().close();
    }
}
