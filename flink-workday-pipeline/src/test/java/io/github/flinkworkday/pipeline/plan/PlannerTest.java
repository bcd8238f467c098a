package io.github.flinkworkday.pipeline.plan;

import io.github.flinkworkday.incremental.commit.WarehouseDestination;
import io.github.flinkworkday.incremental.destination.Address;
import io.github.flinkworkday.incremental.destination.Bookmark;
import io.github.flinkworkday.incremental.destination.Destination;
import io.github.flinkworkday.incremental.destination.Merge;
import io.github.flinkworkday.incremental.destination.Scope;
import io.github.flinkworkday.incremental.destination.TableState;
import io.github.flinkworkday.incremental.destination.TableState.Trait;
import io.github.flinkworkday.pipeline.Surroundings;
import io.github.flinkworkday.pipeline.commit.Commits;
import io.github.flinkworkday.pipeline.commit.StagedColumns;
import io.github.flinkworkday.pipeline.file.PipelineFile;
import io.github.flinkworkday.pipeline.file.Place;
import io.github.flinkworkday.pipeline.file.Report;
import io.github.flinkworkday.pipeline.file.Setting;
import io.github.flinkworkday.pipeline.settings.Period;
import io.github.flinkworkday.pipeline.settings.PipelineTable;
import io.github.flinkworkday.pipeline.settings.PipelineTables;
import io.github.flinkworkday.pipeline.settings.RunSettings;
import io.github.flinkworkday.pipeline.state.Coverage;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

import java.nio.file.Path;
import java.time.Clock;
import java.time.Instant;
import java.time.LocalDate;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

/** From a report's shape and a table's state to what is read, and to how it lands. No job runs. */
class PlannerTest {
    private static final Place PLACE = new Place("p.yml", 1);
    private static final Clock MARCH_10 =
            Clock.fixed(Instant.parse("2026-03-10T20:00:00Z"), ZoneOffset.UTC);
    private static final LocalDate MARK = LocalDate.of(2026, 3, 5);
    private static final Map<String, String> CURSOR =
            Map.of(
                    "cursor.start-prompt", "From",
                    "cursor.end-prompt", "To",
                    "cursor.start", "coalesce(current_offset(), date('2026-03-01'))",
                    "deletes.sweep-range", "all");
    private static final Map<String, String> MONTH_ENDS =
            Map.of(
                    "partition.as_of.prompt", "As_Of",
                    "partition.as_of.from", "2025-12-01",
                    "partition.as_of.every", "month-end");
    private static final Map<String, String> VERSIONS =
            Map.of("cursor.column", "Posted", "column.Version.type", "INT");

    private final List<String> warnings = new ArrayList<>();

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
            snapshot    | new     | run      | snapshot all
            snapshot    | loaded  | sweep    | snapshot all
            snapshot    | loaded  | refresh  | full refresh all
            partitioned | new     | run      | partitions 3 partitions
            partitioned | loaded  | run      | partitions 1 partition
            partitioned | emptied | run      | partitions 3 partitions
            partitioned | loaded  | sweep    | sweep 3 partitions
            column      | new     | run      | increment 2026-03-01 to 2026-03-10
            column      | loaded  | run      | increment 2026-03-05 to 2026-03-10
            column      | emptied | run      | increment 2026-03-01 to 2026-03-10
            column      | loaded  | sweep    | sweep 2026-03-01 to 2026-03-10
            column      | loaded  | backfill | backfill 2026-02-01 to 2026-02-03
            column      | loaded  | refresh  | full refresh 2026-03-01 to 2026-03-10
            hidden      | loaded  | run      | increment 2026-03-04 to 2026-03-10
            hidden      | loaded  | sweep    | sweep 2026-03-01 to 2026-03-10
            """)
    void whatIsRead(String shape, String state, String command, String expected) {
        PreparedUpdate update = prepare(table(shape), state(shape, state), command);

        assertThat(update.name() + " " + update.range()).isEqualTo(expected);
        assertThat(warnings).hasSize(state.equals("emptied") ? 1 : 0);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
            snapshot    | run      | UPSERT | ANY                | all                       | -            | -
            partitioned | run      | UPSERT | ANY                | [as_of] in [[02-28]]      | -            | -
            column      | run      | UPSERT | NOT_NEWER          | -                         | 03-05..03-10 | -
            column      | backfill | UPSERT | NOT_NEWER          | -                         | 02-01..02-03 | null..02-03 or undated
            column      | sweep    | UPSERT | NOT_NEWER          | 03-01..03-10              | 03-01..03-10 | -
            keyless     | run      | APPEND | ANY                | 03-05..03-10 or undated   | -            | -
            versioned   | run      | UPSERT | NOT_NEWER_OR_FAILS | -                         | 03-05..03-10 | -
            hidden      | run      | UPSERT | ANY                | -                         | -            | -
            hidden      | backfill | UPSERT | ANY                | -                         | -            | -
            hidden      | sweep    | UPSERT | ANY                | all                       | -            | -
            """)
    void howItLands(
            String shape,
            String command,
            String mode,
            String replaces,
            String deletesWithin,
            String correctsWithin,
            String replacesOnlyWithin) {
        PreparedUpdate update = prepare(table(shape), state(shape, "loaded"), command);

        Merge merge = new Commits(update).merge(staged(update), update.plan());
        assertThat(describe(merge))
                .containsExactly(mode, replaces, deletesWithin, correctsWithin, replacesOnlyWithin);
    }

    @ParameterizedTest
    @CsvSource({"column, 2026-03-01", "hidden, 2026-02-01"})
    void onlyAHiddenCursorsSweepsReachBackToABackfill(String shape, String firstStart) {
        PreparedUpdate update = prepare(table(shape), state(shape, "loaded"), "backfill");

        assertThat(bookmark(update).properties).containsEntry("workday.first-start", firstStart);
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            textBlock =
                    """
            column      | keyless  | The key or cursor changed
            column      | hidden   | The key or cursor changed
            column      | snapshot | The key or cursor changed
            partitioned | snapshot | The partitioning changed
            """)
    void aTableThatWasLoadedInAnotherShapeIsRefused(String before, String now, String message) {
        TableState state = state(before, "loaded");

        assertThatThrownBy(() -> prepare(table(now), state, "run"))
                .hasMessageContainingAll(message, "--full-refresh");
        assertThat(prepare(table(now), state, "refresh").name()).isEqualTo("full refresh");
    }

    private PreparedUpdate prepare(PipelineTable table, TableState state, String command) {
        Period period =
                command.equals("backfill")
                        ? new Period(null, "2026-02-01", "2026-02-03")
                        : new Period(null, null, null);
        RunSettings settings =
                new RunSettings(
                        period,
                        command.equals("sweep"),
                        command.equals("refresh"),
                        /* allowDeletes= */ false,
                        /* dryRun= */ false);
        Planner planner = new Planner(table, settings, MARCH_10, warnings::add);
        return planner.prepare(planner.accept(state), table.options().specification(), null);
    }

    /** What a first load leaves, if its latest row is of March 5. */
    private TableState state(String shape, String state) {
        if (state.equals("new")) {
            return TableState.NONE;
        }
        PreparedUpdate first = prepare(table(shape), TableState.NONE, "run");
        Bookmark bookmark = bookmark(first);
        return new TableState(
                Set.of(Trait.EXISTS, state.equals("emptied") ? Trait.WAS_EMPTIED : Trait.HAS_ROWS),
                first.columns().names().columns(),
                Set.of(),
                bookmark.cursorType == null ? null : MARK,
                bookmark.properties);
    }

    private static Bookmark bookmark(PreparedUpdate update) {
        Commits commits = new Commits(update);
        Coverage coverage = commits.covering(update.coverage(), update.plan());
        return commits.bookmark(
                staged(update),
                update.plan(),
                update.plan().before,
                coverage,
                update.sweeps(),
                null);
    }

    private static StagedColumns staged(PreparedUpdate update) {
        return StagedColumns.of(update.table(), update.columns(), update.plan());
    }

    private static PipelineTable table(String shape) {
        List<String> key = List.of("ID");
        return switch (shape) {
            case "snapshot" -> table(key, List.of(), List.of());
            case "partitioned" -> table(key, List.of(), List.of(MONTH_ENDS));
            case "column" -> table(key, List.of("Posted"), List.of(CURSOR));
            case "keyless" -> table(List.of(), List.of("Posted"), List.of(CURSOR));
            case "versioned" -> table(key, List.of("Version"), List.of(CURSOR, VERSIONS));
            case "hidden" -> table(key, List.of(), List.of(CURSOR));
            default -> throw new IllegalArgumentException(shape);
        };
    }

    private static PipelineTable table(
            List<String> key, List<String> sequence, List<Map<String, String>> options) {
        Map<String, String> all = new HashMap<>();
        options.forEach(all::putAll);
        Map<String, Setting> settings = new HashMap<>();
        all.forEach((option, value) -> settings.put(option, new Setting(value, PLACE)));
        Report report =
                new Report(
                        PLACE,
                        "https://wd.example/ccx/service/customreport2/acme/isu/Journal",
                        new Report.QualifiedName("", "fin", "journal"),
                        null,
                        new Report.TableSettings(
                                key,
                                sequence,
                                List.of(),
                                List.of(),
                                null,
                                /* history= */ false,
                                null),
                        Map.of(),
                        Map.of(),
                        settings);
        PipelineFile file = new PipelineFile(Path.of("."), List.of(report), List.of());
        Surroundings surroundings = new Surroundings(Map.of(), Path.of("."), MARCH_10);
        Destination neverOpened =
                new WarehouseDestination(new Address("unused.duckdb", Path.of(""), null, null));
        return new PipelineTables(
                        file, any -> neverOpened, surroundings, new Period(null, null, null))
                .named(List.of())
                .get(0);
    }

    private static List<String> describe(Merge merge) {
        return List.of(
                merge.table.mode.name(),
                merge.replacement.replaces.name(),
                describe(merge.removal.complete),
                describe(merge.replacement.correctable),
                describe(merge.replacement.replaceable));
    }

    private static String describe(Scope scope) {
        if (scope == null) {
            return "-";
        }
        String text =
                switch (scope.kind) {
                    case ALL -> "all";
                    case BETWEEN ->
                            scope.from
                                    + ".."
                                    + scope.to
                                    + (scope.includesNulls ? " or undated" : "");
                    default -> scope.columns + " in " + scope.tuples;
                };
        return text.replace("2026-", "");
    }
}
