package io.github.flinkworkday.lakehouse.testing;

import io.github.flinkworkday.incremental.destination.Address;
import io.github.flinkworkday.incremental.destination.Destination;
import io.github.flinkworkday.lakehouse.format.FolderIO;
import io.github.flinkworkday.lakehouse.table.LakeDestination;
import io.github.flinkworkday.testing.OtherEngine;
import io.github.flinkworkday.testing.TestRestCatalog;
import io.github.flinkworkday.testing.TestS3;

import org.apache.flink.util.IOUtils;

import org.apache.iceberg.Table;
import org.apache.iceberg.catalog.TableIdentifier;
import org.apache.iceberg.jdbc.JdbcCatalog;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Stream;

/** An empty lake, whose files hold so few rows that small tests have several. */
public final class TestLake implements AutoCloseable {
    /** The last two need the programs that CI installs. */
    public enum Kind {
        ICEBERG,
        DELTA,
        REST,
        REST_ON_S3,
        DELTA_ON_S3
    }

    public final Path folder;
    public final Map<String, String> properties =
            new HashMap<>(Map.of("flink-workday.rows-per-file", "8"));
    public final OtherEngine otherEngine;
    public final TestRestCatalog rest;
    private final String location;
    private JdbcCatalog catalog;

    public TestLake(Kind kind, Path parent) throws Exception {
        folder = parent.resolve("a lake");
        rest =
                kind == Kind.REST
                        ? new TestRestCatalog(parent)
                        : kind == Kind.REST_ON_S3
                                ? new TestRestCatalog(parent, TestS3.shared())
                                : null;
        if (rest != null) {
            location = "iceberg:";
            properties.putAll(rest.properties());
            otherEngine = OtherEngine.icebergAt(rest.properties());
        } else if (kind == Kind.DELTA_ON_S3) {
            String root = TestS3.shared().newRoot();
            location = "delta:" + root;
            properties.putAll(TestS3.shared().properties());
            otherEngine = OtherEngine.deltaAt(TestS3.shared(), root);
        } else {
            location = kind.name().toLowerCase(Locale.ROOT) + ":" + folder;
            otherEngine = OtherEngine.inFolder(kind.name().toLowerCase(Locale.ROOT), folder);
        }
    }

    public Address address() {
        return new Address(location, folder, null, null, properties);
    }

    public Destination destination() {
        return new LakeDestination(address());
    }

    /** The journal in a folder, as an engine that uses Iceberg's Java library has it. */
    public Table icebergTable() {
        return icebergCatalog().loadTable(TableIdentifier.of("fin", "journal"));
    }

    public JdbcCatalog icebergCatalog() {
        if (catalog == null) {
            catalog = new JdbcCatalog(unused -> new FolderIO(), null, false);
            catalog.initialize(
                    "default",
                    Map.of(
                            "uri",
                            "jdbc:sqlite:" + folder.resolve("catalog.db"),
                            "warehouse",
                            folder.toString()));
        }
        return catalog;
    }

    /** The names of the journal's files in a folder, whether or not it still needs them. */
    public List<String> files(String ending) throws IOException {
        try (Stream<Path> all = Files.walk(folder.resolve("fin/journal"))) {
            return all.filter(Files::isRegularFile)
                    .map(file -> file.getFileName().toString())
                    .filter(name -> name.endsWith(ending))
                    .sorted()
                    .toList();
        }
    }

    @Override
    public void close() throws Exception {
        IOUtils.closeAll(rest, catalog);
    }
}
