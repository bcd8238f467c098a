package io.github.flinkworkday.pipeline.columns;

import io.github.flinkworkday.connector.config.ReportTable;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.format.FieldTree;
import io.github.flinkworkday.connector.format.ReportFormat;
import io.github.flinkworkday.connector.format.ReportSchema;
import io.github.flinkworkday.incremental.destination.Widening;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.error.Remedies;
import io.github.flinkworkday.pipeline.error.Wording;
import io.github.flinkworkday.pipeline.file.Report;
import io.github.flinkworkday.pipeline.settings.PipelineTable;
import io.github.flinkworkday.pipeline.state.StoredState;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.DateType;
import org.apache.flink.table.types.logical.LocalZonedTimestampType;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.LogicalTypeFamily;
import org.apache.flink.table.types.logical.RowType;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import javax.annotation.Nullable;

import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

import static io.github.flinkworkday.pipeline.columns.NamedColumns.find;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

/**
 * Decides which columns a pipeline reads, and as which types. The XSD has the first word, then the
 * table, then the rows.
 */
@Internal
public final class ReportColumns {
    private static final Logger LOG = LoggerFactory.getLogger(ReportColumns.class);

    /** Stands in until a first read has shown the fields of a report without XSD or key. */
    private static final String NOTHING_YET = "_no_column_yet";

    private final PipelineTable pipelineTable;
    private final Report.TableSettings settings;
    private final NamedColumns named;
    @Nullable private final RowType listed;
    private final Map<String, LogicalType> stored;

    /** Every field known so far, before any is left out or hashed. */
    private final Map<String, LogicalType> known = new LinkedHashMap<>();

    private final List<String> key;
    private final List<String> sequence;
    @Nullable private final String cursor;

    /** {@code listed} is what the XSD declares, or null if the report has none. */
    private ReportColumns(
            PipelineTable pipelineTable, @Nullable RowType listed, StoredState state) {
        this.pipelineTable = pipelineTable;
        this.settings = pipelineTable.report().table();
        this.listed = listed;
        this.stored = state.table().loadedColumns();
        this.named = new NamedColumns(pipelineTable);
        if (listed != null) {
            Types.fieldsOf(listed)
                    .forEach((name, type) -> known.put(name, withStoredMembers(name, type)));
        }
        stored.forEach(
                (name, type) -> {
                    if ((listed == null || state.remembered().unlistedColumns().contains(name))
                            && find(name, known.keySet()).isEmpty()) {
                        known.put(name, type);
                    }
                });
        cursor = pipelineTable.isIncremental() ? findCursor() : null;
        key =
                settings.primaryKeys().stream()
                        .map(name -> require("primary_keys", name, Types.TEXT))
                        .toList();
        sequence =
                key.isEmpty()
                        ? List.of()
                        : settings.sequenceBy().stream().map(this::requireOrdered).toList();
        settings.includeColumns().forEach(this::checkIncluded);
        pipelineTable.options().hashedPaths().forEach(this::declareHashed);
        named.know(Types.paths(known));
        if (listed != null) {
            named.refuseNearMisses(Types.paths(known), Types.paths(known));
        }
        settings.excludeColumns().forEach(this::checkExcluded);
    }

    public static ReportColumns of(
            PipelineTable pipelineTable, Optional<ReportSchema> schema, StoredState state) {
        return new ReportColumns(
                pipelineTable,
                schema.map(xsd -> xsd.columns(pipelineTable.options().format())).orElse(null),
                state);
    }

    /** Whether only a read can tell the columns. */
    public boolean areUnknown() {
        return listed == null && stored.isEmpty();
    }

    public boolean isEmpty() {
        return selected().isEmpty();
    }

    /** The connector's view of the report, with the columns known so far. */
    public ReportTable table() {
        Map<String, LogicalType> columns = selected();
        Map<String, String> options = pipelineTable.options().values();
        if (cursor != null) {
            options.put("cursor.column", cursor);
        }
        if (!sequence.isEmpty()) {
            options.put("sequence-by", String.join(";", sequence));
        }
        options.computeIfPresent(
                "hash-columns",
                (option, typed) ->
                        Types.paths(columns).stream()
                                .filter(named::isHashed)
                                .collect(joining(";")));
        boolean strayOwnSecret =
                pipelineTable.options().hashedPaths().isEmpty()
                        && pipelineTable.report().options().containsKey("hash-secret");
        if (options.getOrDefault("hash-columns", "").isEmpty() && !strayOwnSecret) {
            // A connection's secret serves those of its reports that hash something.
            options.keySet().removeAll(Set.of("hash-columns", "hash-secret"));
        }
        try {
            ReportTable report =
                    new ReportTable(
                            options,
                            Types.rowOf(
                                    columns.isEmpty() ? Map.of(NOTHING_YET, Types.TEXT) : columns),
                            key);
            Set<String> leftOut = new HashSet<>(Types.paths(known));
            Types.paths(columns).forEach(leftOut::remove);
            return report.with(report.layout.besides(leftOut), report.schedule);
        } catch (WorkdayException e) {
            throw pipelineTable.report().place().error(Remedies.messageOf(e));
        }
    }

    /**
     * Takes in the fields that a read met. True if it must be repeated, because it missed wanted
     * ones.
     */
    public boolean learn(FieldTree seen) {
        List<String> met = Types.paths(Types.fieldsOf(seen.asTextRow()));
        List<String> familiar = Types.paths(known);
        named.refuseNearMisses(
                Stream.concat(
                                met.stream(),
                                familiar.stream()
                                        .filter(
                                                path ->
                                                        isListed(path)
                                                                || stored.containsKey(path)
                                                                || path.contains(".")))
                        .toList(),
                met.stream()
                        .filter(
                                path ->
                                        !familiar.contains(path)
                                                && settings.includeColumns().isEmpty())
                        .toList());
        Map<String, LogicalType> before = selected();
        seen.children()
                .forEach(
                        (name, field) -> {
                            // A field whose name changed only in letter case takes the old one's
                            // place.
                            known.keySet()
                                    .removeIf(
                                            old ->
                                                    old.equalsIgnoreCase(name)
                                                            && !seen.children().containsKey(old)
                                                            && !isListed(old));
                            known.put(
                                    name,
                                    Types.including(
                                            known.getOrDefault(
                                                    name,
                                                    stored.getOrDefault(name, field.asTextType())),
                                            field));
                        });
        named.know(Types.paths(known));
        return !selected().equals(before);
    }

    /** The columns that only rows vouch for. */
    public Set<String> unlisted() {
        Set<String> unlisted = new LinkedHashSet<>(selected().keySet());
        unlisted.removeIf(this::isListed);
        return unlisted;
    }

    /**
     * The table's columns that are no longer read, because they left the XSD or the file leaves
     * them out.
     */
    public Set<String> keptAsTheyAre() {
        Set<String> read = selected().keySet();
        Set<String> kept = new LinkedHashSet<>(stored.keySet());
        kept.removeIf(name -> find(name, read).isPresent());
        return kept;
    }

    /** Says so if instances are loaded as text, for want of an XSD that tells them from text. */
    public Optional<String> lostIds() {
        boolean xml = pipelineTable.options().format() == ReportFormat.XML;
        return xml && (listed == null || !unlisted().isEmpty())
                ? Optional.of(
                        "Where no XSD lists a field, an instance is loaded as its descriptor, without its ids. To keep them, add each id to the report as a field of its own, or ask the admin why the URL does not answer ?xsd.")
                : Optional.empty();
    }

    public boolean isWanted(String path) {
        return isNeeded(path) || named.isChosen(path);
    }

    /** Stops before any row is read, where the commit would stop after the last. */
    public void requireTypesFit() {
        selected()
                .forEach(
                        (name, type) -> {
                            LogicalType old = stored.get(name);
                            if (old != null && Widening.common(old, type).isEmpty()) {
                                throw ExplainedException.needsAPerson(
                                        "The column "
                                                + name
                                                + " is "
                                                + old.asSummaryString()
                                                + " in the table, but is now "
                                                + type.asSummaryString()
                                                + ". Nothing was changed. "
                                                + pipelineTable.fullRefreshAdvice());
                            }
                        });
    }

    private Map<String, LogicalType> selected() {
        return Types.edit(
                known,
                (path, type) -> {
                    boolean asText =
                            named.isHashed(path) || (isNeeded(path) && Types.isInstance(type));
                    return isWanted(path)
                            ? Optional.of(asText ? Types.asText(type) : type)
                            : Optional.empty();
                });
    }

    private LogicalType withStoredMembers(String name, LogicalType type) {
        return type.getChildren().isEmpty()
                ? type
                : Widening.common(type, stored.getOrDefault(name, type)).orElse(type);
    }

    private boolean isListed(String name) {
        return listed != null && listed.getFieldIndex(name) >= 0;
    }

    private boolean isNeeded(String path) {
        return key.contains(path) || sequence.contains(path) || path.equals(cursor);
    }

    private String findCursor() {
        // Without an XSD, only the kind of prompt can tell a date from a time.
        LogicalType assumed =
                pipelineTable.options().get("cursor.prompt-type").isPresent()
                        ? new LocalZonedTimestampType(3)
                        : new DateType();
        List<String> candidates =
                pipelineTable
                        .options()
                        .get("cursor.column")
                        .map(List::of)
                        .orElse(settings.sequenceBy());
        for (String candidate : candidates) {
            String name = require("sequence_by", candidate, assumed);
            if (requireNonNull(known.get(name)).is(LogicalTypeFamily.DATETIME)) {
                return name;
            }
        }
        throw pipelineTable
                .report()
                .place()
                .error(
                        "The cursor must be a date or a date-time, which "
                                + String.join(" or ", candidates)
                                + " is not. Name the column that the prompts filter in sequence_by, or under options as cursor.column.");
    }

    private String requireOrdered(String name) {
        if (listed == null
                && cursor != null
                && !cursor.equalsIgnoreCase(name)
                && !stored.containsKey(name)) {
            LOG.warn(
                    "{}: Without an XSD, {} is text, and orders versions as text does: 9 comes after 10.",
                    pipelineTable.name(),
                    name);
        }
        return require("sequence_by", name, Types.TEXT);
    }

    /** The report's spelling of a column. Without an XSD, the file's word is taken for it. */
    private String require(String setting, String name, LogicalType assumed) {
        Optional<String> found = find(name, known.keySet());
        if (found.isEmpty() && listed != null) {
            throw missing(setting, name);
        }
        known.putIfAbsent(found.orElse(name), assumed);
        return found.orElse(name);
    }

    private void checkIncluded(String path) {
        if (listed != null
                && find(path, Types.paths(known)).isEmpty()
                && find(path, Types.paths(stored)).isEmpty()) {
            throw missing("include_columns", path);
        }
    }

    private void declareHashed(String path) {
        if (listed == null && !path.contains(".")) {
            require("hash-columns", path, Types.TEXT);
        } else if (listed != null
                && find(path, Types.paths(known)).isEmpty()
                && find(path, Types.paths(stored)).isEmpty()) {
            throw missing("hash-columns", path);
        }
    }

    private void checkExcluded(String path) {
        if (find(path, known.keySet()).filter(this::isNeeded).isPresent()) {
            throw pipelineTable
                    .report()
                    .place()
                    .error(
                            "exclude_columns names "
                                    + path
                                    + ", which the key or sequence_by needs.");
        } else if (listed != null && find(path, Types.paths(known)).isEmpty()) {
            LOG.warn(
                    "{}: exclude_columns names {}, which the report's XSD does not list.",
                    pipelineTable.name(),
                    path);
        }
    }

    private ExplainedException missing(String setting, String name) {
        String message =
                setting
                        + " names "
                        + name
                        + ", which the report does not have."
                        + Wording.hint(name, Types.paths(known));
        return stored.containsKey(name)
                ? ExplainedException.needsAPerson(
                        message
                                + " It had it when the table was loaded: have the report's change undone, or change the file and use --full-refresh.")
                : pipelineTable.report().place().error(message);
    }
}
