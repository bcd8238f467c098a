package io.github.flinkworkday.lakehouse.format;

import io.github.flinkworkday.incremental.destination.Loopback;

import org.apache.flink.annotation.Internal;

import org.apache.iceberg.aws.s3.S3FileIOProperties;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.SupportsStorageCredentials;
import software.amazon.awssdk.awscore.endpoint.AwsClientEndpointProvider;

import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;

/** Refuses, before it connects, a catalog or a store that would be reached without TLS. */
@Internal
public final class Encryption {
    static final String ALLOW_INSECURE = "http.allow-insecure";

    /** A proxy is left out, since TLS passes through it. */
    private static final Pattern ENDPOINT_KEY =
            Pattern.compile(
                    "(?i)(?!header\\.|.*proxy)(.*(uri|url|endpoint|host)|adls\\.connection-string\\..*)");

    private static final Pattern PLAIN_HOST =
            Pattern.compile("(?i)\\s*http://(?:[^/?#]*@)?(\\[[^]]*]|[^:/?#]*)");
    private static final Pattern POSTGRES_HOST =
            Pattern.compile("jdbc:postgresql://(\\[[^]]*]|[^:/?]*)[^,]*");

    private final boolean required;

    /** Only the user can waive TLS. What a catalog sends has no say. */
    public Encryption(LakeAddress lake) {
        required = !Boolean.parseBoolean(lake.resolvedProperties().get(ALLOW_INSECURE));
    }

    /** Checks the endpoints among properties, and S3's if the location is in a bucket. */
    public void require(Map<String, String> properties, String location) {
        properties.forEach(this::requireOfProperty);
        if (location.matches("(?s)s3[an]?://.*")
                && !properties.containsKey(S3FileIOProperties.ENDPOINT)) {
            AwsClientEndpointProvider.builder()
                    .serviceEndpointOverrideEnvironmentVariable("AWS_ENDPOINT_URL_S3")
                    .serviceEndpointOverrideSystemProperty("aws.endpointUrlS3")
                    .serviceProfileProperty("s3")
                    .resolveFromOverrides()
                    .ifPresent(
                            url ->
                                    requireOfUrl(
                                            "AWS_ENDPOINT_URL, or the AWS profile's endpoint_url,",
                                            url.toString()));
        }
    }

    /** Checks a table's storage, whose settings a catalog may have sent with the table. */
    public void require(FileIO io, String location) {
        require(io.properties(), location);
        if (io instanceof SupportsStorageCredentials vended) {
            vended.credentials().stream()
                    .flatMap(credential -> credential.config().entrySet().stream())
                    .forEach(entry -> requireOfProperty(entry.getKey(), entry.getValue()));
        }
    }

    /** Whether a catalog's URI is that of a PostgreSQL which must not fall back to plain text. */
    public boolean isRequiredOfPostgres(String uri) {
        Matcher single = POSTGRES_HOST.matcher(uri);
        return required
                && uri.startsWith("jdbc:postgresql://")
                && !(single.matches() && Loopback.isHost(single.group(1)));
    }

    private void requireOfProperty(String key, String value) {
        if (ENDPOINT_KEY.matcher(key).matches()) {
            requireOfUrl("The lake's " + key, value);
        }
    }

    private void requireOfUrl(String source, String url) {
        Matcher plain = PLAIN_HOST.matcher(url);
        if (required && plain.lookingAt() && !Loopback.isHost(plain.group(1))) {
            throw invalid(
                    "%s would send credentials or rows to %s unencrypted. Use https, or set %s: true under the properties of the lake's entry in warehouses.",
                    source, plain.group(1), ALLOW_INSECURE);
        }
    }
}
