package io.github.flinkworkday.lakehouse.delta;

import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.lakehouse.format.FolderIO;
import io.github.flinkworkday.lakehouse.format.LakeAddress;
import io.github.flinkworkday.lakehouse.format.LakeCatalog;
import io.github.flinkworkday.lakehouse.format.TableVersion;

import org.apache.flink.annotation.Internal;

import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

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
        store =
                lake.folder().isPresent()
                        ? new FolderLogStore(new FolderIO())
                        : new S3LogStore(root, lake.resolvedProperties());
    }

    @Override
    public TableVersion newest(TableName table) {
        return new DeltaVersion(
                table,
                store,
                root + "/" + (table.schema() + "/" + table.name()).toLowerCase(Locale.ROOT));
    }

    @Override
    public List<TableName> names() throws IOException {
        List<TableName> names = new ArrayList<>();
        for (String schema : store.foldersIn(root)) {
            store.foldersIn(root + "/" + schema)
                    .forEach(table -> names.add(TableName.of(schema, table)));
        }
        return names;
    }

    @Override
    public void close() {
        store.io().close();
    }
}
