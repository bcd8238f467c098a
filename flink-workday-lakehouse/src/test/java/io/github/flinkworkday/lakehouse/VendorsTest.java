package io.github.flinkworkday.lakehouse;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.IncrementalLoadException.Kind;
import io.github.flinkworkday.incremental.destination.Address;
import io.github.flinkworkday.incremental.destination.Destination;
import io.github.flinkworkday.incremental.destination.Ledger;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.testing.Journal;
import io.github.flinkworkday.lakehouse.table.LakeDestination;
import io.github.flinkworkday.testing.CatalogVendor;
import io.github.flinkworkday.testing.Docs;
import io.github.flinkworkday.testing.TestRestCatalog;
import io.github.flinkworkday.testing.TestS3;

import org.apache.flink.types.Row;

import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

import static io.github.flinkworkday.incremental.testing.Journal.COLUMNS;
import static io.github.flinkworkday.incremental.testing.Journal.JOURNAL;
import static io.github.flinkworkday.incremental.testing.Journal.contents;
import static io.github.flinkworkday.incremental.testing.Journal.load;
import static io.github.flinkworkday.incremental.testing.Journal.markAt;
import static io.github.flinkworkday.incremental.testing.Journal.rows;
import static io.github.flinkworkday.incremental.testing.Journal.type;
import static io.github.flinkworkday.incremental.testing.Journal.upsert;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/** The manual's settings for hosted catalogs, against a local one with each vendor's rules. */
class VendorsTest {
    @TempDir private Path folder;
    @AutoClose private TestRestCatalog catalog;

    @BeforeEach
    void start() throws Exception {
        System.setProperty("aws.disableEc2Metadata", "true");
        catalog = new TestRestCatalog(folder);
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = "PLAIN")
    void thePrintedSettingsCreateAndLoadATableAndALedger(CatalogVendor vendor) {
        Destination lake = asPrinted(vendor);
        catalog.createNamespace("fin");
        rehearse(lake, JOURNAL);
        assertThat(catalog.contents()).containsExactly("fin");

        load(lake, 1, "A 1 1", "B 1 1");
        load(lake, 2, "B 2 2", "C 2 2");
        assertThat(contents(lake)).containsExactly("A 1 1", "B 2 2", "C 2 2");
        addToLedger(lake, 1);
        assertThat(addToLedger(lake, 2)).containsExactlyInAnyOrder(1, 2);

        assertThat(lake.tables()).containsExactly(JOURNAL);
        assertThat(catalog.contents())
                .containsExactlyInAnyOrder(
                        "fin",
                        "fin.journal",
                        vendor == CatalogVendor.S3_TABLES
                                ? "fin.flink_workday_runs"
                                : "fin._workday_runs");
    }

    @Test
    void aGlueDatabaseWithoutALocationIsRefusedByARehearsalAsByALoad() {
        Destination lake = asPrinted(CatalogVendor.GLUE);
        assertThatThrownBy(() -> rehearse(lake, JOURNAL))
                .hasMessageContaining("Give the namespace fin a location");
        assertThat(catalog.contents()).isEmpty();
        assertThatThrownBy(() -> load(lake, 1, "A 1 1"))
                .hasMessageContaining("Give the namespace fin a location");
    }

    @ParameterizedTest
    @CsvSource({"Fin, journal", "fin, Journal", "fin, _journal"})
    void aRehearsalFindsANameThatS3TablesRefuses(String schema, String table) {
        Destination lake = asPrinted(CatalogVendor.S3_TABLES);
        assertThatThrownBy(() -> rehearse(lake, TableName.of(schema, table)))
                .hasMessageContaining("name is not valid");
        assertThat(catalog.contents()).isEmpty();
    }

    @Test
    void aRehearsalFindsThatTablesMayNotBeCreated() {
        catalog.fail("POST .*/tables", 403);
        assertThatThrownBy(() -> rehearse(destination(catalog.properties()), JOURNAL))
                .hasMessageContaining("Forbidden");
        assertThat(catalog.contents()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource({
        "POST /token, 502, UNREACHABLE",
        "GET /v1/config, 504, UNREACHABLE",
        "GET .*/journal, 429, UNREACHABLE",
        "POST .*/namespaces, 504, UNREACHABLE",
        "POST .*/tables, 502, UNREACHABLE",
        "POST .*/journal, 429, UNREACHABLE",
        "POST .*/tables, 403, FAILED",
        "POST .*/tables, 422, FAILED"
    })
    void aBusyCatalogIsAPassingFault(String request, int status, Kind kind) {
        Destination lake = destination(catalog.properties());
        catalog.fail(request, status);
        assertThatThrownBy(() -> load(lake, 1, "A 1 1"))
                .isInstanceOfSatisfying(
                        IncrementalLoadException.class,
                        failure -> assertThat(failure.getKind()).as("%s", failure).isEqualTo(kind));

        catalog.fail("", 0);
        load(lake, 1, "A 1 1");
        assertThat(contents(lake)).containsExactly("A 1 1");
    }

    /** The SDK looks these up by name. */
    @ParameterizedTest
    @ValueSource(
            strings = {
                "sso.auth.SsoProfileCredentialsProviderFactory",
                "ssooidc.SsoOidcProfileTokenProviderFactory"
            })
    void theClassesForAnSsoProfileAreShipped(String name) throws Exception {
        Class<?> factory = Class.forName("software.amazon.awssdk.services." + name);
        assertThat(factory.getConstructor().newInstance()).isNotNull();
    }

    private static void rehearse(Destination lake, TableName table) {
        Journal.rehearse(lake, table, COLUMNS, upsert().build(), markAt(1), rows(COLUMNS, "A 1 1"));
    }

    private static List<Object> addToLedger(Destination lake, int id) {
        try (Ledger ledger = lake.ledger(JOURNAL.sibling("_workday_runs"), type("id INT"), 1)) {
            Row row = Row.withNames();
            row.setField("id", id);
            ledger.replace(List.of(), List.of(row));
            return ledger.newest(List.of("id"), "id").stream()
                    .map(found -> found.getField("id"))
                    .toList();
        }
    }

    /** Only the host and the secrets differ from the page, and for Google the way to sign in. */
    private Destination asPrinted(CatalogVendor vendor) {
        catalog.play(vendor);
        Map<String, String> properties = new HashMap<>();
        Docs.example("docs/lake-catalogs.md", vendor.name().toLowerCase(Locale.ROOT))
                .replaceAll("https://[^/]+", catalog.uri)
                .replace("${env:SNOWFLAKE_ACCESS_TOKEN}", TestRestCatalog.CLIENT_SECRET)
                .replace("${env:DATABRICKS_TOKEN}", TestRestCatalog.TOKEN)
                .lines()
                .filter(line -> line.startsWith("  "))
                .map(line -> line.strip().replace("'", "").split(": ", 2))
                .forEach(entry -> properties.put(entry[0], entry[1]));
        if (vendor == CatalogVendor.BIGLAKE) {
            properties.keySet().removeAll(List.of("rest.auth.type", "io-impl"));
            properties.put("token", TestRestCatalog.TOKEN);
        } else if (properties.containsKey("rest.signing-name")) {
            properties.put("rest.access-key-id", TestS3.KEY);
            properties.put("rest.secret-access-key", TestS3.SECRET);
        }
        return destination(properties);
    }

    private Destination destination(Map<String, String> given) {
        Map<String, String> properties = new HashMap<>(given);
        properties.put("rest.client.max-retries", "1");
        return new LakeDestination(new Address("iceberg:", folder, null, null, properties));
    }
}
