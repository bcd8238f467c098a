package io.github.flinkworkday.pipeline.describe;

import io.github.flinkworkday.connector.config.ReportTable;
import io.github.flinkworkday.connector.cursor.Progress;
import io.github.flinkworkday.connector.cursor.Range;
import io.github.flinkworkday.connector.cursor.UpdatePlan;
import io.github.flinkworkday.connector.cursor.Window;
import io.github.flinkworkday.connector.cursor.WindowRequest;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.format.FieldTree;
import io.github.flinkworkday.connector.format.ReportFormat;
import io.github.flinkworkday.connector.format.ReportSchema;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.error.Wording;
import io.github.flinkworkday.pipeline.host.Surroundings;
import io.github.flinkworkday.pipeline.read.InterruptibleInspector;
import io.github.flinkworkday.pipeline.settings.SignInDefaults;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.data.RowData;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.DecimalType;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.RowType;
import org.apache.flink.table.types.logical.VarCharType;
import org.apache.flink.table.types.logical.utils.LogicalTypeChecks;

import javax.annotation.Nullable;

import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * Works out a report's columns, key, cursor and prompts from its URL, its XSD and one run of it.
 */
@Internal
public final class Describer {
    /** The options that concern the tenant, and not one report. */
    public static final Pattern OF_ACCESS =
            Pattern.compile("username|password|time-zone|(oauth|http)\\..*");

    /** Enough for exchange rates, and few enough for the product of three numbers. */
    private static final int LEAST_SCALE = 6;

    private static final int SPARE_DECIMALS = 2;

    /** What the user already knows. Null and empty are guessed. */
    public record Hints(
            List<String> key,
            @Nullable String cursor,
            @Nullable String startPrompt,
            @Nullable String endPrompt) {}

    private final String url;
    private final Hints hints;
    private final Instant now;
    private final Map<String, String> printed = new LinkedHashMap<>();
    private final Map<String, String> access = new LinkedHashMap<>();
    private final List<String> notes = new ArrayList<>();

    public Describer(
            String url, Map<String, String> options, Hints hints, Surroundings surroundings) {
        this.url = url.strip();
        this.hints = hints;
        this.now = surroundings.clock().instant();
        access.putAll(options);
        access.put("url", this.url);
        if (!SignInDefaults.addTo(access, surroundings)) {
            throw SignInDefaults.missing();
        }
        if (!options.containsKey("oauth.client-id")) {
            printed.put("username", "${env:" + SignInDefaults.USERNAME + "}");
            printed.put("password", "${env:" + SignInDefaults.PASSWORD + "}");
        }
        options.forEach(
                (key, value) -> {
                    boolean secret =
                            key.matches(".*(password|secret|token)")
                                    && !value.matches("\\$\\{(env|file):.*}");
                    printed.put(
                            key,
                            secret
                                    ? "${env:WORKDAY_"
                                            + key.toUpperCase(Locale.ROOT).replaceAll("\\W", "_")
                                            + "}"
                                    : value);
                });
    }

    public Description describe() {
        ReportTable bare = textTable(List.of("_"));
        UpdatePlan plan = UpdatePlan.next(bare.rules, Progress.NONE, now, Range.ALL);
        WindowRequest request =
                plan.request(
                        bare.rules,
                        new Window(Window.Purpose.ROWS, plan.units, plan.partitions.get(0)));
        try (InterruptibleInspector inspector = new InterruptibleInspector(bare.endpoint)) {
            Optional<ReportSchema> schema = inspector.schema();
            RowType columns =
                    schema.map(xsd -> xsd.columns(bare.format))
                            .orElseGet(() -> inspector.survey(request.prompts).asTextRow());
            if (columns.getFieldCount() == 0) {
                throw ExplainedException.needsAPerson(
                        "The report has neither an XSD nor a row, so its columns are unknown. Give its prompts values that find rows.");
            } else if (schema.isEmpty()) {
                notes.add("The report has no XSD. These columns are those of its rows, as text.");
                if (bare.format == ReportFormat.XML) {
                    notes.add(
                            "An instance is its descriptor here, without its ids. To keep them, add the id to the report as a field, or in Flink SQL declare the column as ROW<`descriptor` STRING, ids MAP<STRING, STRING>>.");
                }
            }
            List<String> scalars =
                    columns.getFields().stream()
                            .filter(field -> field.getType().getChildren().isEmpty())
                            .map(RowType.RowField::getName)
                            .toList();
            List<ColumnProfile> profiles =
                    scalars.stream().map(name -> new ColumnProfile(name, bare.rules.zone)).toList();
            try {
                if (!scalars.isEmpty()) {
                    inspector.read(
                            textTable(scalars),
                            request,
                            false,
                            row -> profile(row, profiles),
                            new FieldTree());
                }
            } catch (WorkdayException e) {
                if (e.getKind() != WorkdayException.Kind.REPORT) {
                    throw e;
                }
                notes.add(
                        "The report did not run, so nothing was guessed from its rows. "
                                + e.getMessage());
            }
            List<String> key = key(profiles);
            Map<String, ReportSchema.PromptKind> prompts =
                    new LinkedHashMap<>(schema.map(ReportSchema::promptTypes).orElse(Map.of()));
            if (schema.isPresent() && bare.format != ReportFormat.XML) {
                // Only the XSD of the XML format tells an instance from text, and some tenants list
                // prompts nowhere else.
                prompts.putAll(inspector.promptTypes());
            }
            Description.Increments increments =
                    new ShapeGuess(bare, prompts, now, printed, notes)
                            .propose(
                                    hints,
                                    hints.cursor() == null
                                            ? null
                                            : named("--cursor", hints.cursor(), profiles),
                                    profiles,
                                    !key.isEmpty());
            Map<String, String> own = new LinkedHashMap<>(printed);
            own.keySet().removeIf(OF_ACCESS.asMatchPredicate());
            printed.keySet().removeAll(own.keySet());
            return new Description(
                    url,
                    withCursorType(columns, increments, profiles),
                    key,
                    increments,
                    printed,
                    own,
                    scale(columns, profiles),
                    notes);
        }
    }

    private static void profile(RowData row, List<ColumnProfile> profiles) {
        for (int i = 0; i < profiles.size(); i++) {
            profiles.get(i).add(row.isNullAt(i) ? null : row.getString(i).toString());
        }
    }

    private ReportTable textTable(List<String> columns) {
        Map<String, String> options = new HashMap<>(access);
        options.keySet().removeIf(key -> key.matches("cursor\\..*|deletes\\..*|hash-.*"));
        return new ReportTable(
                options,
                new RowType(
                        columns.stream()
                                .map(name -> new RowType.RowField(name, VarCharType.STRING_TYPE))
                                .toList()),
                List.of());
    }

    private List<String> key(List<ColumnProfile> profiles) {
        if (!hints.key().isEmpty()) {
            return hints.key().stream().map(name -> named("--key", name, profiles).name()).toList();
        }
        List<String> key =
                profiles.stream()
                        .filter(ColumnProfile::couldBeKey)
                        .map(ColumnProfile::name)
                        .limit(1)
                        .toList();
        key.forEach(
                name ->
                        notes.add(
                                "The key is a guess: "
                                        + name
                                        + " was unique in the rows read. Make sure that it always is."));
        return key;
    }

    /**
     * The scale for all numbers, judged from those outside groups; null if the report has no
     * number.
     */
    @Nullable
    private static Integer scale(RowType columns, List<ColumnProfile> profiles) {
        int seen =
                profiles.stream()
                        .filter(
                                profile ->
                                        columns.getTypeAt(columns.getFieldIndex(profile.name()))
                                                instanceof DecimalType)
                        .mapToInt(ColumnProfile::decimals)
                        .max()
                        .orElse(0);
        return LogicalTypeChecks.hasNested(columns, DecimalType.class::isInstance)
                ? Math.min(
                        Math.max(LEAST_SCALE, seen + SPARE_DECIMALS),
                        DecimalType.MAX_PRECISION - 10)
                : null;
    }

    private static RowType withCursorType(
            RowType columns,
            @Nullable Description.Increments increments,
            List<ColumnProfile> profiles) {
        return new RowType(
                columns.getFields().stream()
                        .map(
                                field -> {
                                    if (increments == null
                                            || !field.getName().equals(increments.cursor())
                                            || !(field.getType() instanceof VarCharType)) {
                                        return field;
                                    }
                                    return new RowType.RowField(
                                            field.getName(),
                                            named("--cursor", field.getName(), profiles).hasTimes()
                                                    ? new LocalZonedTimestampType(3)
                                                    : new DateType());
                                })
                        .toList());
    }

    private static ColumnProfile named(String option, String name, List<ColumnProfile> profiles) {
        for (ColumnProfile profile : profiles) {
            if (profile.name().equalsIgnoreCase(name.strip())) {
                return profile;
            }
        }
        List<String> names = profiles.stream().map(ColumnProfile::name).toList();
        throw ExplainedException.wrongInput(
                "%s names %s, which the report does not have.%s"
                        .formatted(option, name, Wording.hint(name, names)));
    }
}
