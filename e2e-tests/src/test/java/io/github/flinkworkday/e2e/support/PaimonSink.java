package io.github.flinkworkday.e2e.support;

import io.github.flinkworkday.testing.Docs;

import org.apache.paimon.catalog.Catalog;
import org.apache.paimon.catalog.CatalogContext;
import org.apache.paimon.catalog.CatalogFactory;
import org.apache.paimon.catalog.Identifier;
import org.apache.paimon.data.InternalRow;
import org.apache.paimon.options.Options;
import org.apache.paimon.table.source.ReadBuilder;

import java.io.File;
import java.nio.file.Path;
import java.time.LocalDate;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A Paimon table in a local folder. */
public final class PaimonSink implements Sink {
    private final String warehouse;

    public PaimonSink(Path folder) {
        this.warehouse = "file://" + folder;
    }

    /** What a cluster needs in lib/ for Paimon. */
    public static List<Path> jars() {
        return Stream.of(System.getProperty("java.class.path").split(File.pathSeparator))
                .map(Path::of)
                .filter(jar -> jar.toString().matches(".*/(paimon|hadoop|commons-logging)[^/]*jar"))
                .toList();
    }

    @Override
    public String declaration() {
        return """
                CREATE CATALOG lake WITH ('type' = 'paimon', 'warehouse' = '%s');
                CREATE TABLE IF NOT EXISTS %s (%s) WITH ('bucket' = '2', 'write-buffer-size' = '8 mb', %s);
                """
                .formatted(
                        warehouse,
                        name(),
                        Payroll.SCHEMA_WITH_MEMO,
                        Docs.example("docs/operations.md", "paimon").strip());
    }

    @Override
    public String name() {
        return "lake.`default`.journal";
    }

    @Override
    public List<String> rows(String... columns) throws Exception {
        Options options = Options.fromMap(Map.of("warehouse", warehouse, "cache-enabled", "false"));
        try (Catalog catalog = CatalogFactory.createCatalog(CatalogContext.create(options))) {
            ReadBuilder read =
                    catalog.getTable(Identifier.create("default", "journal")).newReadBuilder();
            List<List<Object>> rows = new ArrayList<>();
            read.newRead()
                    .createReader(read.newScan().plan())
                    .forEachRemaining(
                            row ->
                                    rows.add(
                                            Stream.of(columns)
                                                    .map(name -> field(row, name))
                                                    .toList()));
            return Rows.lines(rows);
        }
    }

    private static Object field(InternalRow row, String column) {
        return switch (column) {
            case "id" -> row.getString(0).toString();
            case "posted" -> LocalDate.ofEpochDay(row.getInt(1));
            case "amount" -> row.getDecimal(2, 18, 2).toBigDecimal();
            default -> row.isNullAt(3) ? null : row.getString(3).toString();
        };
    }
}
