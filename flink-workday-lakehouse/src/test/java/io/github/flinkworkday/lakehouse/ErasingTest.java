package io.github.flinkworkday.lakehouse;

import io.github.flinkworkday.incremental.destination.Eraser;
import io.github.flinkworkday.incremental.destination.Person;
import io.github.flinkworkday.incremental.destination.Staged;
import io.github.flinkworkday.incremental.destination.TableWriter;
import io.github.flinkworkday.incremental.testing.Journal;
import io.github.flinkworkday.lakehouse.testing.TestLake.Kind;

import org.apache.iceberg.Table;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Clock;
import java.util.List;

import static io.github.flinkworkday.incremental.testing.Journal.JOURNAL;
import static io.github.flinkworkday.incremental.testing.Journal.day;
import static io.github.flinkworkday.incremental.testing.Journal.load;
import static io.github.flinkworkday.incremental.testing.Journal.many;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/** What other engines and rival loads make of a table from which someone was erased. */
@Tag("thorough")
class ErasingTest extends LakeTestBase {
    private static final Person PERSON = new Person(List.of("id"), List.of("Z"));

    private Eraser eraser;

    @Override
    void begin(Kind kind) throws Exception {
        super.begin(kind);
        eraser = destination.eraser(Clock.systemUTC());
        load(destination, 1, many(20, 1));
        load(destination, 2, "Z 2 1", "A 2 1");
    }

    @ParameterizedTest
    @EnumSource(names = {"ICEBERG", "DELTA", "REST_ON_S3", "DELTA_ON_S3"})
    void otherEnginesReadAWipedTableAndLoadsGoOn(Kind kind) throws Exception {
        begin(kind);

        assertThat(eraser.erase(JOURNAL, PERSON, same -> same).stored).isEqualTo(1);
        eraser.wipe(List.of(JOURNAL));

        assertThat(destination.state(JOURNAL).mark()).isEqualTo(day(2));
        load(destination, 3, "B 3 1");
        destination.maintain(JOURNAL, null);
        assertThat(lake.otherEngine.read().rows())
                .hasSize(22)
                .noneMatch(row -> row.startsWith("Z"));
    }

    @Test
    void aTagThatKeepsOldRowsIsNamedAndKeepsItsFiles() throws Exception {
        begin(Kind.ICEBERG);
        Table table = lake.icebergTable();
        table.manageSnapshots().createTag("audit", table.currentSnapshot().snapshotId()).commit();
        List<String> tagged = lake.files(".parquet");

        eraser.erase(JOURNAL, PERSON, same -> same);

        assertThat(eraser.wipe(List.of(JOURNAL))).singleElement().asString().contains("a tag");
        assertThat(lake.files(".parquet")).containsAll(tagged);
    }

    @ParameterizedTest
    @EnumSource(names = {"ICEBERG", "DELTA"})
    void aLoadThatBeganEarlierCannotCommitAndWhatAFailedOneLeftGoes(Kind kind) throws Exception {
        begin(kind);
        Path orphan =
                lake.folder.resolve(
                        kind == Kind.DELTA
                                ? "fin/journal/left.parquet"
                                : "fin/journal/data/left.parquet");
        Files.writeString(orphan, "Z");

        try (TableWriter rival = destination.open(JOURNAL, Clock.systemUTC());
                Staged rows = rival.stage(Journal.COLUMNS)) {
            eraser.erase(JOURNAL, PERSON, same -> same);
            eraser.wipe(List.of(JOURNAL));
            assertThatThrownBy(
                            () -> rival.commit(rows, Journal.upsert().build(), Journal.markAt(3)))
                    .hasMessageContaining("Someone else has loaded");
        }
        assertThat(orphan).doesNotExist();
    }
}
