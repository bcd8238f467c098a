package io.github.flinkworkday.lakehouse;

import io.github.flinkworkday.lakehouse.testing.TestLake.Kind;

import org.apache.flink.table.types.logical.RowType;

import org.apache.iceberg.Snapshot;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.List;

import static io.github.flinkworkday.incremental.testing.Journal.JOURNAL;
import static io.github.flinkworkday.incremental.testing.Journal.commit;
import static io.github.flinkworkday.incremental.testing.Journal.day;
import static io.github.flinkworkday.incremental.testing.Journal.load;
import static io.github.flinkworkday.incremental.testing.Journal.many;
import static io.github.flinkworkday.incremental.testing.Journal.markAt;
import static io.github.flinkworkday.incremental.testing.Journal.type;
import static io.github.flinkworkday.incremental.testing.Journal.upsert;
import static org.assertj.core.api.Assertions.assertThat;

/** What PyIceberg and deltalake get with filters, incrementally, and from earlier versions. */
@Tag("thorough")
class OutsideReadersTest extends LakeTestBase {

    @ParameterizedTest
    @EnumSource(names = {"ICEBERG", "DELTA"})
    void everyFilterOnEveryTypeFindsItsRows(Kind kind) throws Exception {
        begin(kind);
        RowType type =
                type(
                        """
            id STRING, posted DATE, n INT, big BIGINT, amount DECIMAL(38, 18), rate DECIMAL(5, 2), share DOUBLE,
            `open` BOOLEAN, changed TIMESTAMP_LTZ(6), wall TIMESTAMP(6), starts TIME(3), memo STRING, `pay-grade` INT""");
        String longText = "é😀".repeat(3000);
        load(
                destination,
                type,
                upsert(),
                markAt(1),
                "A 1 -5 -9223372036854775807 -99999999999999999999.999999999999999999 -0.50 -1.5 true 0001-01-02T00:00:00.000001Z 1969-12-31T23:59:59.999999 00:00:00 a 1",
                "B 1 null null 0 null null null null null null null null");
        load(
                destination,
                type,
                upsert(),
                markAt(2),
                "C 2 101 9007199254740993 100.000000000000000001 999.99 NaN false 9999-12-31T23:59:59.999999Z 2026-03-01T00:00:00 23:59:59.999 "
                        + longText
                        + " 2",
                "D 2 null null -0.000000000000000001 null 2.5 null 2026-03-01T00:00:00.000500Z null null null null");
        load(destination, type("id STRING, posted DATE, later INT"), upsert(), markAt(3), "E 3 7");
        assertThat(lake.otherEngine.run("filters", "").rows()).isEmpty();
    }

    @Test
    void deltaFilesHaveBoundsForNumbersAndLateTimes() throws Exception {
        begin(Kind.DELTA);
        load(
                destination,
                type("id STRING, amount DECIMAL(9, 2), due TIMESTAMP_LTZ(3)"),
                upsert(),
                markAt(1),
                "A 100.25 9999-12-31T23:59:59.999Z");
        assertThat(deltaCommit(0).replace("\\", ""))
                .contains(
                        "\"maxValues\":{\"id\":\"A\",\"amount\":100.25,\"due\":\"9999-12-31T23:59:59.999Z\"");
    }

    @Test
    void deltaFilesWithGapsInTheirBoundsAreMendedByAnIdleLoad() throws Exception {
        begin(Kind.DELTA);
        load(destination, 2, "A 1 50", "B 2 150");
        // As release 0.2.0 wrote it.
        Files.writeString(
                deltaLog(0),
                deltaCommit(0)
                        .replaceAll(",\\\\\"amount\\\\\":1?50", "")
                        .replaceAll(
                                "\"(delta.dataSkippingStatsColumns|flink-workday.bounded-columns)\"",
                                "\"other.$1\""));
        assertThat(lake.otherEngine.run("filters", "").rows())
                .contains("arrow: amount > 50 finds 0 of 1");
        load(destination, 2, "B 2 150");
        assertThat(lake.otherEngine.run("filters", "").rows()).isEmpty();
    }

    @ParameterizedTest
    @ValueSource(strings = {"posted", "id,share"})
    void aPersonsChoiceOfDeltaStatisticsStays(String columns) throws Exception {
        begin(Kind.DELTA);
        RowType type = type("id STRING, posted DATE, share DOUBLE");
        load(destination, type, upsert(), markAt(1), "A 1 1");
        lake.otherEngine.run("set", "delta.dataSkippingStatsColumns=" + columns);
        load(destination, type, upsert(), markAt(2), "A 2 2", "B 2 3");
        assertThat(deltaCommit(2))
                .contains("\"delta.dataSkippingStatsColumns\":\"" + columns + "\"");
        assertThat(lake.otherEngine.run("filters", "").rows()).isEmpty();
    }

    @ParameterizedTest
    @EnumSource(names = {"ICEBERG", "DELTA"})
    void aReaderOfAppendsGetsEachInsertOnceThoughFilesAreJoined(Kind kind) throws Exception {
        begin(kind);
        lake.properties.remove("flink-workday.rows-per-file");
        destination = lake.destination();
        load(destination, 1, many(3, 1));
        for (int day = 2; day <= 10; day++) {
            load(destination, day, "K10 1 0", "L" + day + " " + day + " 0");
        }
        assertThat(destination.maintain(JOURNAL, null).orElseThrow().dataFilesBefore).isLessThan(5);
        assertThat(lake.otherEngine.run("appended", "").rows())
                .hasSize(12)
                .isEqualTo(lake.otherEngine.read().rows());
        assertThat(lake.otherEngine.run("at", "1").rows()).hasSize(4);
        if (kind == Kind.ICEBERG) {
            assertThat(lake.icebergTable().snapshots())
                    .extracting(Snapshot::operation)
                    .containsOnly("append", "replace");
        } else {
            List<String> commits = new ArrayList<>();
            for (int version = 0; Files.exists(deltaLog(version)); version++) {
                commits.add(deltaCommit(version));
            }
            assertThat(commits)
                    .filteredOn(commit -> commit.contains("\"remove\""))
                    .isNotEmpty()
                    .noneMatch(commit -> commit.contains("metaData"));
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"ICEBERG", "DELTA"})
    void anIdleLoadOrMaintenanceCommitsNothing(Kind kind) throws Exception {
        begin(kind);
        load(destination, 2, "A 1 1", "B 2 1");
        List<String> files = lake.files("");
        assertThat(load(destination, 2, "B 2 1").rows().unchanged()).isEqualTo(1);
        load(destination, 2);
        destination.maintain(JOURNAL, null);
        assertThat(lake.files("")).isEqualTo(files);

        load(destination, 3);
        assertThat(destination.state(JOURNAL).mark()).isEqualTo(day(3));
        destination.setMark(JOURNAL, null, "2026-03-03", ZoneOffset.UTC);
        load(destination, 3);
        assertThat(destination.log(JOURNAL, null, 9).entries).hasSize(4);
    }

    private Path deltaLog(int version) {
        return lake.folder.resolve("fin/journal/_delta_log/%020d.json".formatted(version));
    }

    private String deltaCommit(int version) throws IOException {
        return Files.readString(deltaLog(version));
    }
}
