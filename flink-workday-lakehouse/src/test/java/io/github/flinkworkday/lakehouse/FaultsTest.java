package io.github.flinkworkday.lakehouse;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.destination.Destination;
import io.github.flinkworkday.incremental.destination.RowCounts;
import io.github.flinkworkday.incremental.destination.TableWriter;
import io.github.flinkworkday.lakehouse.format.Format;
import io.github.flinkworkday.lakehouse.format.LakeAddress;
import io.github.flinkworkday.lakehouse.format.Libraries;
import io.github.flinkworkday.lakehouse.testing.TestLake;
import io.github.flinkworkday.lakehouse.testing.TestLake.Kind;
import io.github.flinkworkday.testing.Relay;
import io.github.flinkworkday.testing.TestS3;

import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.util.ExceptionUtils;

import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.ZoneOffset;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.Random;
import java.util.function.Supplier;
import java.util.stream.IntStream;

import static io.github.flinkworkday.incremental.testing.Journal.COLUMNS;
import static io.github.flinkworkday.incremental.testing.Journal.JOURNAL;
import static io.github.flinkworkday.incremental.testing.Journal.commit;
import static io.github.flinkworkday.incremental.testing.Journal.contents;
import static io.github.flinkworkday.incremental.testing.Journal.day;
import static io.github.flinkworkday.incremental.testing.Journal.load;
import static io.github.flinkworkday.incremental.testing.Journal.markAt;
import static io.github.flinkworkday.incremental.testing.Journal.rows;
import static io.github.flinkworkday.incremental.testing.Journal.type;
import static io.github.flinkworkday.incremental.testing.Journal.upsert;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/** Whatever fails, a table is one whole version, and its mark is that of its rows. */
class FaultsTest {
    private static final List<String> BEFORE = List.of("A 1 1");
    private static final List<String> AFTER = List.of("A 2 2", "B 2 2");

    @TempDir Path folder;
    @AutoClose private TestLake lake;
    @AutoClose private Relay relay;
    private Destination direct;

    private void begin(Kind kind) throws Exception {
        lake = new TestLake(kind, folder);
        direct = lake.destination();
        load(direct, 1, "A 1 1");
    }

    @ParameterizedTest
    @EnumSource(
            value = Kind.class,
            names = {"REST", "DELTA_ON_S3"})
    void aCommitWhoseAnswerIsLostIsFoundInTheTable(Kind kind) throws Exception {
        begin(kind);
        Destination relayed = relayCommits(kind);
        String commit = commitRequest(kind);
        relay.stumbleAt(commit, true);
        assertThat(load(relayed, 2, "A 2 2", "B 2 2").rows())
                .isEqualTo(new RowCounts(2, 1, 1, 0, 0));
        assertThat(relay.hasStumbled()).isTrue();
        assertThat(direct.log(JOURNAL, null, 9).entries).hasSize(2);
        assertTable(AFTER, 2);

        relay.goAwayAt(commit, false);
        assertUnreachable(() -> load(relayed, 3, "C 3 3"));
        assertTable(AFTER, 2);

        relay.comeBack();
        relay.goAwayAt(commit, true);
        assertUnreachable(() -> load(relayed, 3, "C 3 3"));
        assertTable(List.of("A 2 2", "B 2 2", "C 3 3"), 3);
    }

    @ParameterizedTest
    @EnumSource(
            value = Kind.class,
            names = {"REST_ON_S3", "DELTA_ON_S3"})
    void aStoreThatFailsMidUploadChangesNothing(Kind kind) throws Exception {
        begin(kind);
        lake.properties.put("s3.endpoint", TestS3.shared().endpoint);
        Destination relayed = relay("s3.endpoint");
        if (lake.rest != null) {
            lake.rest.vendEndpoint(relay.url());
        }
        relay.goAwayAt("PUT [^\\n]*\\.parquet .*PAR1", false);
        assertUnreachable(() -> load(relayed, 2, "A 2 2", "B 2 2"));
        relay.comeBack();
        assertTable(BEFORE, 1);
        relay.stumbleAt("PUT [^\\n]*\\.parquet .*PAR1", false);
        load(relayed, 2, "A 2 2", "B 2 2");
        assertThat(relay.hasStumbled()).isTrue();
        assertTable(AFTER, 2);
    }

    @ParameterizedTest
    @EnumSource
    void aRivalJustBeforeTheCommitWinsUnlessItOnlyTidied(Kind kind) throws Exception {
        begin(kind);
        loadWith(() -> direct.maintain(JOURNAL, Duration.ZERO), "A 2 2", "B 2 2");
        assertTable(AFTER, 2);
        assertThatThrownBy(() -> loadWith(() -> load(direct, 3), "C 2 2"))
                .hasMessageContaining("Someone else has loaded");
        assertTable(AFTER, 3);
    }

    @ParameterizedTest
    @EnumSource(
            value = Kind.class,
            names = {"REST", "DELTA_ON_S3"})
    void aRivalJustAfterOneCommitStopsTheNext(Kind kind) throws Exception {
        begin(kind);
        Destination relayed = relayCommits(kind);
        relay.holdAnswerTo(commitRequest(kind), () -> load(direct, 5, "B 2 2"));
        try (TableWriter writer = relayed.open(JOURNAL, Clock.systemUTC())) {
            commit(writer, COLUMNS, upsert(), markAt(2), "A 2 2");
            assertThatThrownBy(() -> commit(writer, COLUMNS, upsert(), markAt(3), "B 1 1"))
                    .hasMessageContaining("Someone else has loaded");
        }
        assertTable(AFTER, 5);
    }

    /** A commit looks at its clock after it has read the table for the last time. */
    private void loadWith(Runnable rival, String... rows) {
        Queue<Runnable> due = new ArrayDeque<>();
        Clock clock =
                ((InstantSource)
                                () -> {
                                    Optional.ofNullable(due.poll()).ifPresent(Runnable::run);
                                    return Instant.now();
                                })
                        .withZone(ZoneOffset.UTC);
        try (TableWriter writer = direct.open(JOURNAL, clock)) {
            due.add(rival);
            commit(writer, COLUMNS, upsert(), markAt(2), rows);
            assertThat(due).isEmpty();
        }
    }

    @Test
    void aCatalogTakesOAuthOrSigV4AndAWrongSecretIsNotShown() throws Exception {
        begin(Kind.REST);
        lake.properties.put(
                "credential",
                "${file:%s}"
                        .formatted(
                                Files.writeString(
                                        folder.resolve("secret"), "client:a-wrong-secret\n")));
        assertThatThrownBy(() -> lake.destination().state(JOURNAL))
                .hasMessageContainingAll(lake.rest.uri, "Unknown secret ***")
                .satisfies(
                        e ->
                                assertThat(ExceptionUtils.stringifyException(e))
                                        .doesNotContain("a-wrong-secret"));

        System.setProperty("aws.disableEc2Metadata", "true");
        lake.properties.keySet().removeAll(List.of("credential", "oauth2-server-uri"));
        assertThatThrownBy(() -> lake.destination().state(JOURNAL)).hasMessageContaining("refused");
        lake.properties.putAll(
                Map.of(
                        "rest.auth.type",
                        "sigv4",
                        "rest.signing-name",
                        "glue",
                        "rest.signing-region",
                        TestS3.REGION,
                        "rest.access-key-id",
                        TestS3.KEY,
                        "rest.secret-access-key",
                        TestS3.SECRET));
        load(lake.destination(), 2, "A 2 2", "B 2 2");
        assertTable(AFTER, 2);
    }

    @Test
    void aSecretThatIsPartOfAPropertyIsNotShown() throws IOException {
        String token = "${file:%s}".formatted(Files.writeString(folder.resolve("a"), "a-token"));
        String key =
                "${file:%s}".formatted(Files.writeString(folder.resolve("b"), "a-token-and-more"));
        LakeAddress address =
                new LakeAddress(
                        Format.ICEBERG,
                        null,
                        Map.of(
                                "header.Authorization",
                                "Bearer " + token,
                                "uri",
                                "https://catalog.example/?key=" + key));
        assertThat(
                        Libraries.explain(
                                address,
                                new IOException("Neither a-token nor a-token-and-more is valid.")))
                .hasMessageEndingWith("Neither *** nor *** is valid.");
    }

    @Test
    void ofARemoteFileOnlyTheKeysAreFetchedUntilItIsHit() throws Exception {
        lake = new TestLake(Kind.DELTA_ON_S3, folder);
        lake.properties.remove("flink-workday.rows-per-file");
        direct = lake.destination();
        RowType wide = type("before STRING, id STRING, after STRING");
        Random random = new Random(1);
        Supplier<String> noise =
                () -> random.longs(10).mapToObj(Long::toHexString).collect(joining());
        String[] rows =
                IntStream.range(0, 20_000)
                        .mapToObj(i -> noise.get() + " K" + i + " " + noise.get())
                        .toArray(String[]::new);
        load(direct, wide, upsert(), markAt(1), rows);
        Destination relayed = relay("s3.endpoint");
        load(relayed, wide, upsert(), markAt(2), "a new row");
        long forKeys = relay.bytesAnswered();
        assertThat(load(relayed, wide, upsert(), markAt(3), rows[7], "x K9 y").rows())
                .isEqualTo(new RowCounts(2, 0, 1, 1, 0));
        assertThat(forKeys).isLessThan(relay.bytesAnswered() / 8);
        assertThat(contents(direct))
                .hasSize(rows.length + 1)
                .contains(rows[0], rows[19_999], "x K9 y");
    }

    private static String commitRequest(Kind kind) {
        return kind == Kind.REST
                ? "POST [^\\n]*/journal .*add-snapshot"
                : "PUT [^\\n]*\\d\\.json .*commitInfo";
    }

    private Destination relayCommits(Kind kind) throws IOException {
        return relay(kind == Kind.REST ? "uri" : "s3.endpoint");
    }

    private Destination relay(String property) throws IOException {
        relay = new Relay(lake.properties.get(property));
        lake.properties.putAll(
                Map.of(
                        property,
                        relay.url(),
                        "s3.retry.num-retries",
                        "1",
                        "s3.retry.min-wait-ms",
                        "1",
                        "rest.client.max-retries",
                        "1"));
        return lake.destination();
    }

    private void assertTable(List<String> rows, int mark) {
        assertThat(contents(direct)).isEqualTo(rows);
        assertThat(direct.state(JOURNAL).mark()).isEqualTo(day(mark));
    }

    private void assertUnreachable(Runnable load) {
        assertThatThrownBy(load::run)
                .hasMessageContaining("Cannot reach")
                .isInstanceOfSatisfying(
                        IncrementalLoadException.class,
                        e -> assertThat(e.getKind().isTransient()).isTrue());
        assertThat(relay.isAway()).isTrue();
    }
}
