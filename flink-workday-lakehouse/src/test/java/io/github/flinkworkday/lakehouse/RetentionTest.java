package io.github.flinkworkday.lakehouse;

import io.github.flinkworkday.incremental.destination.Scope;
import io.github.flinkworkday.incremental.destination.TableWriter;
import io.github.flinkworkday.lakehouse.testing.TestLake.Kind;

import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Clock;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import java.util.stream.Stream;

import static io.github.flinkworkday.incremental.testing.Journal.COLUMNS;
import static io.github.flinkworkday.incremental.testing.Journal.JOURNAL;
import static io.github.flinkworkday.incremental.testing.Journal.commit;
import static io.github.flinkworkday.incremental.testing.Journal.contents;
import static io.github.flinkworkday.incremental.testing.Journal.day;
import static io.github.flinkworkday.incremental.testing.Journal.load;
import static io.github.flinkworkday.incremental.testing.Journal.markAt;
import static io.github.flinkworkday.incremental.testing.Journal.upsert;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/** Which versions stay readable for other engines, and which files go. */
@Tag("thorough")
class RetentionTest extends LakeTestBase {
    private static final Duration YEAR = Duration.ofDays(365);

    @ParameterizedTest
    @CsvSource({
        "ICEBERG, history.expire.max-snapshot-age-ms=31536000000",
        "DELTA, delta.deletedFileRetentionDuration=interval 365 days",
        "DELTA, delta.logRetentionDuration=interval 365 days"
    })
    void theTablesRetentionHoldsUnlessAnotherIsGiven(Kind kind, String property) throws Exception {
        begin(kind);
        load(destination, 1, "A 1 1");
        lake.otherEngine.run("set", property);
        editDaily(2, 12);
        age(kind, Duration.ofDays(40));
        assertThat(destination.maintain(JOURNAL, null).orElseThrow().deletedFiles).isZero();
        assertThat(lake.otherEngine.run("at", "0").rows()).containsExactly("A 2026-03-01 1");

        destination.maintain(JOURNAL, Duration.ofDays(7));
        assertThat(dataFiles()).hasSize(1);
        assertThat(lake.otherEngine.read().rows()).containsExactly("A 2026-03-12 1");
    }

    @ParameterizedTest
    @EnumSource(names = {"ICEBERG", "DELTA"})
    void withoutAPropertyAWeekIsKept(Kind kind) throws Exception {
        begin(kind);
        editDaily(1, 2);
        age(kind, Duration.ofDays(2));
        editDaily(3, 3);
        age(kind, Duration.ofDays(6));
        destination.maintain(JOURNAL, null);
        assertThat(dataFiles()).hasSize(2);
    }

    @Test
    void anOldFileThatARestoreBroughtBackStaysWithItsVersion() throws Exception {
        begin(Kind.DELTA);
        editDaily(1, 3);
        age(Kind.DELTA, Duration.ofDays(10));
        editDaily(4, 4);
        lake.otherEngine.run("restore", "0");
        editDaily(5, 5);
        destination.maintain(JOURNAL, Duration.ofDays(7));
        assertThat(lake.otherEngine.run("at", "4").rows()).containsExactly("A 2026-03-01 1");
        assertThat(dataFiles()).as("all but the second day's").hasSize(4);
    }

    @Test
    void anOldSnapshotThatWasCurrentAMomentAgoStays() throws Exception {
        begin(Kind.ICEBERG);
        editDaily(1, 3);
        age(Kind.ICEBERG, Duration.ofDays(10));
        Table table = lake.icebergTable();
        long first = table.history().get(0).snapshotId();
        long last = table.currentSnapshot().snapshotId();
        table.manageSnapshots().rollbackTo(first).commit();
        table.manageSnapshots().setCurrentSnapshot(last).commit();
        destination.maintain(JOURNAL, Duration.ofDays(7));
        assertThat(lake.otherEngine.run("at", "0").rows()).containsExactly("A 2026-03-01 1");
    }

    @Test
    void aTableThatDoesNotOwnItsFilesIsOnlyJoined() throws Exception {
        begin(Kind.ICEBERG);
        load(destination, 1, "A 1 1");
        load(destination, 2, "B 2 1");
        lake.icebergTable().updateProperties().set("gc.enabled", "false").commit();
        assertThat(destination.maintain(JOURNAL, Duration.ZERO).orElseThrow().dataFilesAfter)
                .isEqualTo(1);
        assertThat(dataFiles()).hasSize(3);
    }

    @ParameterizedTest
    @CsvSource({
        "ICEBERG, data/0101/dead.parquet, data/inner/metadata/v1.metadata.json",
        "DELTA, ab/dead.parquet, data/inner/_delta_log/00000000000000000000.json",
        "DELTA, ab/deletion_vector_5c7f.bin, data/inner/_delta_log/00000000000000000000.json"
    })
    void deadFilesGoFromEveryFolderButNotThoseOfAWriteOrAnotherTable(
            Kind kind, String dead, String ofInnerTable) throws Exception {
        begin(kind);
        load(destination, 1, "A 1 1");
        Path deadFile = create(dead);
        List<Path> others =
                new ArrayList<>(List.of(create(ofInnerTable), create("data/inner/rows.parquet")));
        age(kind, Duration.ofDays(3));
        others.add(create("data/uncommitted.parquet"));
        others.add(create("uncommitted.parquet"));
        destination.maintain(JOURNAL, Duration.ZERO);
        assertThat(deadFile).doesNotExist();
        assertThat(others).allMatch(Files::exists);
        assertThat(contents(destination)).containsExactly("A 1 1");
    }

    @Test
    void aDeletionVectorOfAKeptVersionStays() throws Exception {
        begin(Kind.DELTA);
        load(destination, 1, "A 1 1");
        Path vector = create("ab/deletion_vector_d2c639aa-8816-431a-aaf6-d3fe2512ff61.bin");
        age(Kind.DELTA, YEAR);
        String file =
                """
            "path": "gone.parquet", "dataChange": true, "deletionVector": {"storageType": "u", "pathOrInlineDv": "ab^-aqEH.-t@S}K{vb[*k^", "offset": 1, "sizeInBytes": 40, "cardinality": 6}""";
        Files.writeString(
                create("_delta_log/%020d.json".formatted(1)),
                "{\"add\": {%s, \"partitionValues\": {}, \"size\": 1, \"modificationTime\": 0}}\n"
                        .formatted(file));
        Files.writeString(
                create("_delta_log/%020d.json".formatted(2)),
                "{\"remove\": {%s}}\n".formatted(file));
        destination.maintain(JOURNAL, null);
        assertThat(vector).exists();
        destination.maintain(JOURNAL, Duration.ZERO);
        assertThat(vector).doesNotExist();
    }

    @Test
    void loadsAloneKeepIcebergsMetadataBelowAMegabyteUnlessTheTableAsksForMore() throws Exception {
        begin(Kind.ICEBERG);
        // Large bookmarks make 150 snapshots weigh as much as some days of frequent runs.
        Map<String, String> large =
                Map.of("partitions", new Random(1).ints(850).boxed().toList().toString());
        try (TableWriter writer = destination.open(JOURNAL, Clock.systemUTC())) {
            for (int i = 0; i < 150; i++) {
                commit(writer, COLUMNS, upsert(), markAt(1, large), "A 1 " + i);
            }
            assertThat(Files.size(icebergMetadata())).isBetween(500_000L, 1_000_000L);
            long oldest = lake.icebergTable().history().get(0).snapshotId();
            lake.icebergTable()
                    .updateProperties()
                    .set("history.expire.max-snapshot-age-ms", String.valueOf(YEAR.toMillis()))
                    .commit();
            for (int i = 0; i < 25; i++) {
                commit(writer, COLUMNS, upsert(), markAt(1, large), "A 1 " + i);
            }
            assertThat(lake.icebergTable().snapshot(oldest)).isNotNull();
        }
    }

    @Test
    void loadsAloneCutDeltasLogAfterItsRetention() throws Exception {
        begin(Kind.DELTA);
        editDaily(1, 12);
        age(Kind.DELTA, Duration.ofDays(31));
        editDaily(13, 21);
        assertThat(lake.files(".json")).hasSize(11).first().isEqualTo("%020d.json".formatted(10));
        assertThat(lake.otherEngine.run("at", "11").rows()).containsExactly("A 2026-03-12 1");
    }

    @Test
    void aRollbackOfADeleteIsNoticedWhenTheHistoryIsGone() throws Exception {
        begin(Kind.ICEBERG);
        load(destination, 2, "A 1 1", "B 2 1");
        load(
                destination,
                COLUMNS,
                upsert().deleteMissing(Scope.between("posted", day(2), day(3))),
                markAt(3));
        replaceHistory();
        load(destination, 4);
        assertThat(contents(destination)).containsExactly("A 1 1");

        load(destination, 5, "B 2 1");
        long before = lake.icebergTable().currentSnapshot().snapshotId();
        load(
                destination,
                COLUMNS,
                upsert().deleteMissing(Scope.between("posted", day(2), day(3))),
                markAt(6));
        lake.icebergTable().manageSnapshots().rollbackTo(before).commit();
        replaceHistory();
        assertThatThrownBy(() -> load(destination, 7)).hasMessageContaining("ahead of its rows");
    }

    private void replaceHistory() {
        Table table = lake.icebergTable();
        table.newAppend().commit();
        table.expireSnapshots().expireOlderThan(Long.MAX_VALUE).commit();
    }

    private void editDaily(int first, int last) {
        IntStream.rangeClosed(first, last)
                .forEach(day -> load(destination, day, "A " + day + " 1"));
    }

    private List<String> dataFiles() throws IOException {
        return lake.files(".parquet").stream()
                .filter(name -> !name.contains("checkpoint"))
                .toList();
    }

    private Path create(String path) throws IOException {
        Path file = lake.folder.resolve("fin/journal").resolve(path);
        Files.createDirectories(file.getParent());
        return Files.createFile(file);
    }

    private Path icebergMetadata() {
        String location =
                ((HasTableOperations) lake.icebergTable())
                        .operations()
                        .current()
                        .metadataFileLocation();
        return Path.of(location.substring("file://".length()));
    }

    /** Moves all that has happened to the table into the past. */
    private void age(Kind kind, Duration time) throws IOException {
        if (kind == Kind.ICEBERG) {
            Files.writeString(
                    icebergMetadata(),
                    Pattern.compile("(?<=\"timestamp-ms\":)\\d+")
                            .matcher(Files.readString(icebergMetadata()))
                            .replaceAll(
                                    millis ->
                                            String.valueOf(
                                                    Long.parseLong(millis.group())
                                                            - time.toMillis())));
        }
        try (Stream<Path> files = Files.walk(lake.folder.resolve("fin/journal"))) {
            for (Path file : files.toList()) {
                Files.setLastModifiedTime(
                        file,
                        FileTime.from(Files.getLastModifiedTime(file).toInstant().minus(time)));
            }
        }
    }
}
