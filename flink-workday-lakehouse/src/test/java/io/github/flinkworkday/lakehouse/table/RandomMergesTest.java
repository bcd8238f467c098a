package io.github.flinkworkday.lakehouse.table;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.destination.CommitResult;
import io.github.flinkworkday.incremental.destination.DeleteGuard;
import io.github.flinkworkday.incremental.destination.Destination;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.destination.Scope;
import io.github.flinkworkday.incremental.destination.TableDefinition;
import io.github.flinkworkday.incremental.destination.TableState.Trait;
import io.github.flinkworkday.incremental.destination.TableWriter;
import io.github.flinkworkday.incremental.destination.WriteMode;
import io.github.flinkworkday.incremental.mirror.Mirror;
import io.github.flinkworkday.lakehouse.format.LakeAddress;
import io.github.flinkworkday.lakehouse.testing.TestLake;
import io.github.flinkworkday.lakehouse.testing.TestLake.Kind;

import org.apache.flink.table.types.logical.RowType;

import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.nio.file.Path;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.util.List;
import java.util.Random;
import java.util.stream.Stream;

import static io.github.flinkworkday.incremental.testing.Journal.JOURNAL;
import static io.github.flinkworkday.incremental.testing.Journal.commit;
import static io.github.flinkworkday.incremental.testing.Journal.day;
import static io.github.flinkworkday.incremental.testing.Journal.markAt;
import static io.github.flinkworkday.incremental.testing.Journal.rows;
import static io.github.flinkworkday.incremental.testing.Journal.type;
import static org.assertj.core.api.Assertions.assertThat;

/**
 * A lake merges only the rows that it finds concerned. Whatever the merges, it must end as a
 * warehouse does, which sees all.
 */
@Tag("thorough")
class RandomMergesTest {
    private static final int STEPS = Integer.getInteger("lake.steps", 14);
    private static final RowType STAGED =
            type("id STRING, posted DATE, amount INT, rejected BOOLEAN, waiting BOOLEAN");

    @TempDir Path folder;
    private Random random;

    @ParameterizedTest
    @CsvSource({
        "ICEBERG, UPSERT, false",
        "DELTA, UPSERT, true",
        "ICEBERG, HISTORY, true",
        "DELTA, HISTORY, false",
        "DELTA, APPEND, false"
    })
    void aLakeEndsAsAWarehouseDoes(Kind kind, WriteMode mode, boolean softDeletes)
            throws Exception {
        random =
                new Random(
                        Long.getLong("lake.seed", 1) * 100 + mode.ordinal() * 2 + kind.ordinal());

        try (TestLake lake = new TestLake(kind, folder);
                Mirror warehouse = new Mirror(JOURNAL)) {
            for (int step = 0; step < STEPS; step++) {
                Merge.Builder merge = anyMerge(mode, softDeletes);
                String[] rows = anyRows(step == 0 ? 60 : random.nextInt(4) * random.nextInt(15));
                assertThat(outcome(lake.destination(), merge, step, rows))
                        .as("step %d", step)
                        .isEqualTo(outcome(warehouse.destination(), merge, step, rows));
                if (random.nextInt(7) == 0) {
                    lake.destination().maintain(JOURNAL, Duration.ZERO);
                }
            }
            try (LakeTable table = LakeTable.open(LakeAddress.of(lake.address()), JOURNAL)) {
                StoredRows.whole(table).addAll();
                assertThat(everyRow(table.mirror)).isNotEmpty().isEqualTo(everyRow(warehouse));
            }
        }
    }

    private Merge.Builder anyMerge(WriteMode mode, boolean softDeletes) {
        TableDefinition table =
                new TableDefinition(mode, mode == WriteMode.APPEND ? List.of() : List.of("id"));
        Merge.Builder merge =
                Merge.into(softDeletes ? table.withSoftDeletes() : table)
                        .sequenceBy(List.of("posted", "amount"))
                        .helperColumn("rejected")
                        .aliveOnlyWhen("waiting")
                        .replacing(
                                random.nextBoolean()
                                        ? Merge.Replaces.ANY
                                        : Merge.Replaces.NOT_NEWER)
                        .guard(DeleteGuard.of(random.nextInt(3) == 0 ? 0.2 : 0.6, ""));
        if (mode != WriteMode.APPEND) {
            merge.deleteWhen("rejected");
        }

        int first = 1 + random.nextInt(9);
        Scope range = Scope.between("posted", day(first), day(first + random.nextInt(4)));
        return switch (random.nextInt(9)) {
            case 0 -> merge.deleteMissing(range);
            case 1 -> merge.deleteMissing(range.withNulls()).correctWithin(range);
            case 2 ->
                    merge.deleteMissing(
                            Scope.among(
                                    List.of("posted"),
                                    List.of(List.of(day(first)), List.of(day(first + 2)))));
            case 3 -> merge.deleteMissing(Scope.between("amount", first, first));
            case 4 -> merge.replaceOnlyWithin(range);
            case 5 ->
                    random.nextBoolean()
                            ? merge.refresh(Merge.Refresh.FULL)
                            : merge.deleteMissing(Scope.ALL);
            default -> merge;
        };
    }

    private String[] anyRows(int count) {
        return Stream.generate(
                        () ->
                                random.nextInt(70)
                                        + " "
                                        + random.nextInt(11)
                                        + " "
                                        + random.nextInt(9))
                .limit(count)
                .distinct()
                .map(
                        row ->
                                row.replace(" 0 ", " null ")
                                        + " "
                                        + (random.nextInt(5) == 0)
                                        + " "
                                        + (random.nextInt(9) == 0))
                .toArray(String[]::new);
    }

    private static String outcome(
            Destination destination, Merge.Builder merge, int step, String[] rows) {
        try (TableWriter writer =
                destination.open(
                        JOURNAL, Clock.fixed(Instant.ofEpochSecond(step), ZoneOffset.UTC))) {
            CommitResult result = commit(writer, STAGED, merge, markAt(1 + step % 28), rows);
            return result.rows()
                    + " "
                    + result.marksAfter()
                    + " "
                    + result.absentColumns()
                    + Stream.of(Trait.values()).filter(writer.state()::is).toList();
        } catch (IncrementalLoadException e) {
            return e.getKind() + " " + e.getMessage();
        }
    }

    private static List<List<String>> everyRow(Mirror mirror) {
        return mirror.texts("SELECT CAST(t AS VARCHAR) FROM " + mirror.sql() + " t ORDER BY 1");
    }
}
