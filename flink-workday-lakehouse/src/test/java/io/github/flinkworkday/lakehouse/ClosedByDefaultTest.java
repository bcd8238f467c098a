package io.github.flinkworkday.lakehouse;

import io.github.flinkworkday.incremental.destination.Address;
import io.github.flinkworkday.incremental.destination.Destination;
import io.github.flinkworkday.lakehouse.format.Encryption;
import io.github.flinkworkday.lakehouse.format.Format;
import io.github.flinkworkday.lakehouse.format.LakeAddress;
import io.github.flinkworkday.lakehouse.table.LakeDestination;
import io.github.flinkworkday.testing.TestRestCatalog;
import io.github.flinkworkday.testing.TestS3;

import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Isolated;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.HashMap;
import java.util.Map;

import static io.github.flinkworkday.incremental.testing.Journal.JOURNAL;
import static io.github.flinkworkday.incremental.testing.Journal.contents;
import static io.github.flinkworkday.incremental.testing.Journal.load;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/** Who can read a lake's files, its traffic and its secrets. */
@Isolated("It sets the AWS SDK's system properties.")
class ClosedByDefaultTest {
    private static final String REMEDY = "unencrypted. Use https, or set http.allow-insecure: true";

    @TempDir private Path folder;
    @AutoClose private TestRestCatalog catalog;
    private final Map<String, String> properties = new HashMap<>();

    /** The test's own catalog, by an address whose text does not count as loopback. */
    private String elsewhere;

    @BeforeEach
    void start() throws Exception {
        System.setProperty("aws.disableEc2Metadata", "true");
        catalog = new TestRestCatalog(folder);
        properties.put("rest.client.max-retries", "1");
        elsewhere = catalog.uri.replace("127.0.0.1", "[::ffff:127.0.0.1]");
    }

    @ParameterizedTest
    @ValueSource(strings = {"iceberg:", "delta:"})
    void aNewFolderGivesOthersNothingAndAnOldOneKeepsItsMode(String format) throws IOException {
        load(lake(format + "new"), 1, "A 1 1");
        assertThat(modeOf("new")).endsWith("---");
        Files.createDirectory(folder.resolve("plain"));
        assertThat(modeOf("new/fin")).isEqualTo(modeOf("plain"));

        Files.setPosixFilePermissions(
                folder.resolve("plain"), PosixFilePermissions.fromString("rwxr-xr-x"));
        load(lake(format + "plain"), 1, "A 1 1");
        assertThat(modeOf("plain")).isEqualTo("rwxr-xr-x");
    }

    @ParameterizedTest
    @ValueSource(strings = {"uri", "oauth2-server-uri", "s3.endpoint", "s3.signer.uri"})
    void aPlainEndpointIsRefusedBeforeAnyRequest(String key) {
        properties.putAll(catalog.properties());
        properties.put(key, elsewhere);
        assertThatThrownBy(() -> lake("iceberg:").state(JOURNAL))
                .hasMessageContainingAll(key, REMEDY);
        assertThat(catalog.requests()).isZero();
    }

    @Test
    void theUserMayAllowPlainHttpAndTheCatalogMayNot() {
        properties.putAll(catalog.properties());
        catalog.override("uri", elsewhere);
        assertThatThrownBy(() -> lake("iceberg:").state(JOURNAL)).hasMessageContaining(REMEDY);

        catalog.override("http.allow-insecure", "true");
        catalog.vendEndpoint(elsewhere);
        assertThatThrownBy(() -> load(lake("iceberg:"), 1, "A 1 1"))
                .hasMessageContainingAll("s3.endpoint", REMEDY);

        properties.put("http.allow-insecure", "true");
        properties.put("uri", elsewhere);
        load(lake("iceberg:"), 1, "A 1 1");
        assertThat(contents(lake("iceberg:"))).containsExactly("A 1 1");
    }

    @Test
    void aPlainStoreIsRefusedWhereverItIsNamed() {
        properties.putAll(
                Map.of(
                        "s3.access-key-id", TestS3.KEY,
                        "s3.secret-access-key", TestS3.SECRET,
                        "s3.path-style-access", "true",
                        "client.region", TestS3.REGION,
                        "s3.endpoint", elsewhere));
        assertThatThrownBy(() -> lake("delta:s3://lake").state(JOURNAL))
                .hasMessageContainingAll("s3.endpoint", REMEDY);

        properties.remove("s3.endpoint");
        System.setProperty("aws.endpointUrlS3", elsewhere);
        try {
            assertThatThrownBy(() -> lake("delta:s3://lake").state(JOURNAL))
                    .hasMessageContainingAll("AWS_ENDPOINT_URL", REMEDY);
        } finally {
            System.clearProperty("aws.endpointUrlS3");
        }
        assertThat(catalog.requests()).isZero();
    }

    @ParameterizedTest
    @CsvSource({
        "jdbc:postgresql://db.example/catalog, true",
        "'jdbc:postgresql://localhost:1,db.example:2/catalog', true",
        "jdbc:postgresql://localhost:5432/catalog, false",
        "jdbc:sqlite:catalog.db, false"
    })
    void aCatalogInPostgresNeedsTlsBeyondLoopback(String uri, boolean needed) {
        Encryption encryption = new Encryption(new LakeAddress(Format.ICEBERG, null, Map.of()));
        assertThat(encryption.isRequiredOfPostgres(uri)).isEqualTo(needed);
    }

    @ParameterizedTest
    @CsvSource({
        "credential, loader:hunter22, true",
        "token, hunter22, true",
        "s3.secret-access-key, hunter22, true",
        "s3.session-token, hunter22, true",
        "jdbc.password, hunter22, true",
        "header.Authorization, Bearer hunter22, true",
        "header.x-api-key, hunter22, true",
        "adls.sas-token.account, hunter22, true",
        "uri, jdbc:postgresql://db.example/catalog?password=hunter22, true",
        "credential, loader:${env:SECRET}, false",
        "header.Authorization, Bearer ${file:/run/token}, false",
        "s3.access-key-id, AKIAEXAMPLE, false",
        "s3.sse.key, alias/lake, false",
        "token-refresh-enabled, false, false",
        "oauth2-server-uri, https://catalog.example/token, false",
        "header.X-Iceberg-Access-Delegation, vended-credentials, false"
    })
    void aSecretThatIsWrittenOutIsKeptFromACluster(String key, String value, boolean isSecret) {
        LakeAddress address = new LakeAddress(Format.ICEBERG, null, Map.of(key, value));
        assertThat(address.spelledOutSecret().orElse("none"))
                .isEqualTo(isSecret ? "The lake's property " + key : "none");
    }

    private Destination lake(String location) {
        return new LakeDestination(new Address(location, folder, null, null, properties));
    }

    private String modeOf(String path) throws IOException {
        return PosixFilePermissions.toString(Files.getPosixFilePermissions(folder.resolve(path)));
    }
}
