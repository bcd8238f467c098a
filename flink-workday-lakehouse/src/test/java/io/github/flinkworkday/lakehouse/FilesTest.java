package io.github.flinkworkday.lakehouse;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.destination.Address;
import io.github.flinkworkday.incremental.destination.Destination;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.destination.TableWriter;
import io.github.flinkworkday.incremental.destination.Upkeep;
import io.github.flinkworkday.incremental.destination.WriteMode;
import io.github.flinkworkday.incremental.testing.Journal;
import io.github.flinkworkday.lakehouse.table.LakeDestination;
import io.github.flinkworkday.lakehouse.testing.TestLake;
import io.github.flinkworkday.lakehouse.testing.TestLake.Kind;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.FileTime;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

import static io.github.flinkworkday.incremental.testing.Journal.BY_ID;
import static io.github.flinkworkday.incremental.testing.Journal.COLUMNS;
import static io.github.flinkworkday.incremental.testing.Journal.JOURNAL;
import static io.github.flinkworkday.incremental.testing.Journal.commit;
import static io.github.flinkworkday.incremental.testing.Journal.contents;
import static io.github.flinkworkday.incremental.testing.Journal.load;
import static io.github.flinkworkday.incremental.testing.Journal.markAt;
import static io.github.flinkworkday.incremental.testing.Journal.rows;
import static io.github.flinkworkday.incremental.testing.Journal.type;
import static io.github.flinkworkday.incremental.testing.Journal.upsert;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/** Which files a table writes, keeps and loses. */
class FilesTest {
    @TempDir Path folder;

    @ParameterizedTest
    @EnumSource(
            value = Kind.class,
            names = {"ICEBERG", "DELTA"})
    void anUpdateWritesLittleAndMaintenanceLeavesWhatIsNeeded(Kind kind) throws Exception {
        try (TestLake lake = new TestLake(kind, folder)) {
            Destination destination = lake.destination();
            try (TableWriter writer = destination.open(JOURNAL, Clock.systemUTC())) {
                commit(
                        writer,
                        COLUMNS,
                        upsert(),
                        markAt(4),
                        IntStream.range(0, 32)
                                .mapToObj(i -> "K" + i + " " + (1 + i % 4) + " 0")
                                .toArray(String[]::new));
                commit(writer, COLUMNS, upsert(), markAt(4), "K3 4 0");
                assertThat(lake.files(".parquet"))
                        .as("one for each day, and none for nothing new")
                        .hasSize(4);
                commit(writer, COLUMNS, upsert(), markAt(4), "K3 4 1", "K7 4 1", "K11 4 1");
                assertThat(lake.files(".parquet"))
                        .as("the rest of the last day, and the changed rows")
                        .hasSize(6);
                for (int i = 0; i < 10; i++) {
                    commit(writer, COLUMNS, upsert(), markAt(5), "L" + i + " 5 0");
                }
            }
            List<String> rows = contents(destination);
            Path data =
                    lake.folder.resolve(kind == Kind.DELTA ? "fin/journal" : "fin/journal/data");
            FileTime longAgo = FileTime.from(Instant.now().minus(Duration.ofDays(8)));
            Path ofADeadRun =
                    Files.setLastModifiedTime(
                            Files.createFile(data.resolve("dead.parquet")), longAgo);
            Path someones =
                    Files.setLastModifiedTime(
                            Files.createFile(data.resolve("README.txt")), longAgo);
            Path staged =
                    Files.createFile(
                            Files.createDirectory(lake.folder.resolve("fin/journal/_staging"))
                                    .resolve("rows"));

            Upkeep keepingAWeek = destination.maintain(JOURNAL, Duration.ofDays(7)).orElseThrow();
            assertThat(keepingAWeek.dataFilesBefore)
                    .as("small files are joined as they come")
                    .isLessThanOrEqualTo(8);
            assertThat(ofADeadRun).doesNotExist();
            assertThat(lake.files(".parquet")).hasSizeGreaterThanOrEqualTo(16);

            Upkeep keepingNothing = destination.maintain(JOURNAL, Duration.ZERO).orElseThrow();
            assertThat(lake.files(".parquet").stream().filter(name -> !name.contains("checkpoint")))
                    .hasSize(keepingNothing.dataFilesAfter);
            if (kind == Kind.DELTA) {
                assertThat(lake.files(".json")).hasSize(1);
            } else {
                assertThat(lake.icebergTable().snapshots()).hasSize(1);
            }
            assertThat(List.of(someones, staged)).allMatch(Files::exists);
            assertThat(contents(destination)).hasSize(42).isEqualTo(rows);
            assertThat(destination.log(JOURNAL, null, 99).entries).hasSize(12);
        }
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
        iceberg:s3://bucket/lake | journal    | id INT                  | they need a catalog
        iceberg:                 | journal    | id INT                  | they need a catalog
        delta:gs://bucket        | journal    | id INT                  | delta:s3://BUCKET/PATH
        delta:file/lake          | journal    | id INT                  | is no folder
        delta:lake               | ../journal | id INT                  | would name a folder
        delta:lake               | journal    | a ROW<`b c` INT>        | takes no space
        iceberg:lake             | journal    | id TIMESTAMP(9)         | has no type for TIMESTAMP(9)
        iceberg:lake             | journal    | file_row_number INT     | keeps the column name
        """)
    void whatALakeCannotTakeIsRefusedBeforeAFileIsMade(
            String location, String table, String columns, String message) throws IOException {
        Path file = Files.createFile(folder.resolve("file"));
        assertThatThrownBy(
                        () ->
                                Journal.rehearse(
                                        new LakeDestination(
                                                new Address(location, folder, null, null)),
                                        JOURNAL.sibling(table),
                                        type(columns),
                                        Merge.of(WriteMode.APPEND, List.of()).build(),
                                        markAt(1),
                                        List.of()))
                .isInstanceOf(IncrementalLoadException.class)
                .hasMessageContaining(message);
        assertThat(folder.toFile().listFiles()).containsExactly(file.toFile());
    }

    @Test
    void viewsBesideATableAreRefusedByName() {
        Destination lake = new LakeDestination(new Address("delta:lake", folder, null, null));
        assertThatThrownBy(
                        () ->
                                load(
                                        lake,
                                        COLUMNS,
                                        Merge.into(
                                                BY_ID.withChildViews(
                                                        Map.of("lines", "journal__lines"))),
                                        markAt(1)))
                .hasMessageStartingWith("child-views");
        assertThatThrownBy(
                        () ->
                                load(
                                        lake,
                                        COLUMNS,
                                        Merge.into(BY_ID.trackingChangesFor(Duration.ofDays(1))),
                                        markAt(1)))
                .hasMessageStartingWith("track-changes");
        assertThat(lake.exists()).isFalse();
    }
}
