package io.github.flinkworkday.lakehouse;

import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.destination.TableState.Trait;
import io.github.flinkworkday.incremental.destination.TableWriter;
import io.github.flinkworkday.incremental.testing.Journal;
import io.github.flinkworkday.lakehouse.testing.TestLake.Kind;

import org.apache.flink.table.types.logical.RowType;

import org.apache.iceberg.types.Types;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

import java.io.IOException;
import java.nio.file.Files;
import java.time.Clock;
import java.util.List;
import java.util.stream.Stream;

import static io.github.flinkworkday.incremental.testing.Journal.COLUMNS;
import static io.github.flinkworkday.incremental.testing.Journal.JOURNAL;
import static io.github.flinkworkday.incremental.testing.Journal.commit;
import static io.github.flinkworkday.incremental.testing.Journal.load;
import static io.github.flinkworkday.incremental.testing.Journal.markAt;
import static io.github.flinkworkday.incremental.testing.Journal.rows;
import static io.github.flinkworkday.incremental.testing.Journal.type;
import static io.github.flinkworkday.incremental.testing.Journal.upsert;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/** Tables and columns that a load did not make, or not with its rows. */
@Tag("thorough")
class ForeignTablesTest extends LakeTestBase {
    private static final String THEIR_ROW =
            "{\"id:string\": \"%s\", \"posted:date32\": \"2026-03-01\", \"amount:int32\": 1%s}";

    @ParameterizedTest
    @EnumSource(names = {"ICEBERG", "DELTA"})
    void aLoadWithAKeyIsMergedIntoAnotherEnginesTable(Kind kind) throws Exception {
        begin(kind);
        appendTheirs("", "A", "B");
        Journal.rehearse(
                destination, JOURNAL, COLUMNS, upsert().build(), markAt(2), rows(COLUMNS, "B 2 2"));
        try (TableWriter writer = destination.open(JOURNAL, Clock.systemUTC())) {
            writer.rehearse(COLUMNS, upsert().build(), markAt(2), List.of());
            assertThat(
                            commit(writer, COLUMNS, upsert(), markAt(2), "B 2 2", "C 2 2")
                                    .rows()
                                    .updated())
                    .isEqualTo(1);
        }
        load(destination, 3, "C 3 3");
        assertThat(lake.otherEngine.read().rows())
                .containsExactly("A 2026-03-01 1", "B 2026-03-02 2", "C 2026-03-03 3");
    }

    @ParameterizedTest
    @EnumSource(names = {"ICEBERG", "DELTA"})
    void anotherEnginesTableWithAKeyTwiceIsRefusedBeforeTheRead(Kind kind) throws Exception {
        begin(kind);
        appendTheirs("", "A", "A");
        try (TableWriter writer = destination.open(JOURNAL, Clock.systemUTC())) {
            assertThatThrownBy(
                            () -> writer.rehearse(COLUMNS, upsert().build(), markAt(2), List.of()))
                    .hasMessageContaining("the same in two");
        }
        load(
                destination,
                COLUMNS,
                upsert().refresh(Merge.Refresh.FULL),
                markAt(2),
                "A 2 2",
                "B 2 2");
        assertThat(lake.otherEngine.read().rows())
                .containsExactly("A 2026-03-02 2", "B 2026-03-02 2");
    }

    @Test
    void narrowIntegersThatOthersAddToDeltaKeepTheirTypeUntilALoadNeedsMore() throws Exception {
        begin(Kind.DELTA);
        load(destination, 1, "A 1 1");
        appendTheirs(", \"grade:int16\": 300, \"step:int8\": 7", "B");
        load(destination, 2, "B 2 2", "C 2 2");
        assertThat(lake.otherEngine.read().rows())
                .containsExactly(
                        "A 2026-03-01 1 null null",
                        "B 2026-03-02 2 300 7",
                        "C 2026-03-02 2 null null");
        assertThat(lake.otherEngine.run("filters", "").rows()).isEmpty();
        assertThat(lake.folder.resolve("fin/journal/_delta_log/%020d.json".formatted(2)))
                .content()
                .contains("short", "byte");

        load(destination, type("id STRING, grade INT"), upsert(), markAt(3), "C 70000");
        assertThat(lake.otherEngine.read().rows())
                .endsWith("B 2026-03-02 2 300 7", "C 2026-03-02 2 70000 null");
    }

    @Test
    void aTimeOfDayIsTextInIcebergAndAStoredTimeColumnGoesOnUntilAFullRefresh() throws Exception {
        begin(Kind.ICEBERG);
        RowType type = type("id STRING, starts TIME(3)");
        load(destination, type, upsert(), markAt(1), "A null");
        assertThat(lake.icebergTable().schema().findType("starts"))
                .isEqualTo(Types.StringType.get());

        // As release 0.2.0 stored it.
        lake.icebergTable().updateSchema().deleteColumn("starts").commit();
        lake.icebergTable().updateSchema().addColumn("starts", Types.TimeType.get()).commit();
        load(destination, type, upsert(), markAt(2), "A 08:00:00", "B 09:30:00.5");
        assertThat(
                        load(destination, type, upsert(), markAt(3), "B 09:30:00.5", "C 10:00:00")
                                .rows()
                                .unchanged())
                .isEqualTo(1);
        destination.maintain(JOURNAL, null);
        assertThat(lake.icebergTable().schema().findType("starts")).isEqualTo(Types.TimeType.get());
        assertThat(lake.otherEngine.read().rows())
                .containsExactly("A 08:00:00", "B 09:30:00.500000", "C 10:00:00");

        load(
                destination,
                type,
                upsert().refresh(Merge.Refresh.FULL),
                markAt(4),
                "A 08:00:00",
                "B 09:30:00.5",
                "C 10:00:00");
        assertThat(lake.icebergTable().schema().findType("starts"))
                .isEqualTo(Types.StringType.get());
        assertThat(lake.otherEngine.read().rows())
                .containsExactly("A 08:00:00", "B 09:30:00.5", "C 10:00:00");
    }

    @Test
    void aCatalogGetsTheTableBeforeTheReadAndItCountsAsNoneUntilLoaded() throws Exception {
        begin(Kind.REST);
        try (TableWriter writer = destination.open(JOURNAL, Clock.systemUTC())) {
            writer.rehearse(COLUMNS, upsert().build(), markAt(1), List.of());
        }
        assertThatThrownBy(() -> lake.otherEngine.run("where", "missing = 1"))
                .as("the table is there")
                .hasMessageContaining("missing");
        assertThat(lake.otherEngine.run("where", "amount = 1").rows()).isEmpty();
        assertThat(destination.state(JOURNAL).is(Trait.EXISTS)).isFalse();
        assertThat(destination.tables()).isEmpty();
        assertThat(destination.maintain(JOURNAL, null)).isEmpty();

        load(destination, type("id STRING, amount STRING"), upsert(), markAt(1), "A much");
        assertThat(lake.otherEngine.read().rows()).containsExactly("A much");
    }

    private void appendTheirs(String moreColumns, String... ids) throws IOException {
        Files.createDirectories(lake.folder);
        lake.otherEngine.run(
                "append",
                Stream.of(ids)
                        .map(id -> THEIR_ROW.formatted(id, moreColumns))
                        .collect(joining(", ", "[", "]")));
    }
}
