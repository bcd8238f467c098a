package io.github.flinkworkday.pipeline.columns;

import io.github.flinkworkday.connector.config.ColumnRoles;
import io.github.flinkworkday.connector.config.ReportTable;
import io.github.flinkworkday.connector.cursor.Axis;
import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.format.FieldTree;
import io.github.flinkworkday.connector.format.IdColumns;
import io.github.flinkworkday.connector.format.ReportFormat;
import io.github.flinkworkday.connector.format.ReportSchema;
import io.github.flinkworkday.incremental.destination.TableState.Trait;
import io.github.flinkworkday.incremental.destination.Widening;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.error.Remedies;
import io.github.flinkworkday.pipeline.error.Wording;
import io.github.flinkworkday.pipeline.file.Report;
import io.github.flinkworkday.pipeline.settings.ColumnSettings;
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

import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

import static io.github.flinkworkday.pipeline.columns.NamedColumns.find;
import static java.util.Objects.requireNonNull;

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
    private final IdColumns ids;
    private final boolean afresh;

    /** By the names of their fields; none in a full refresh. */
    private final Map<String, LogicalType> stored;

    /** The paths of the fields that have a column, in any letter case. */
    private final Set<String> loadedBefore = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

    private final List<String> partitionColumns;
    private final Drift drift;
    private final ColumnNames.Renaming renaming;
    private StoredState state;

    /** Every field known so far, before any is left out or hashed. */
    private final Map<String, LogicalType> known = new LinkedHashMap<>();

    private final List<String> key;
    private final List<String> sequence;
    @Nullable private final String cursor;

    private ReportColumns(
            PipelineTable pipelineTable,
            Optional<ReportSchema> schema,
            StoredState state,
            boolean afresh,
            ColumnNames.Renaming renaming) {
        ColumnSettings options = pipelineTable.options().columns();
        ReportFormat format = pipelineTable.options().format();
        this.pipelineTable = pipelineTable;
        this.settings = pipelineTable.report().table();
        this.state = state;
        this.renaming = renaming;
        this.afresh = afresh;
        this.ids = idColumns(schema);
        this.listed = schema.map(xsd -> xsd.columns(format, ids, options.number())).orElse(null);
        this.stored = afresh ? Map.of() : ColumnNames.fieldsOf(state);
        this.drift = new Drift(pipelineTable, stored);
        this.named =
                new NamedColumns(
                        pipelineTable,
                        schema.map(
                                        xsd ->
                                                Types.paths(
                                                        Types.fieldsOf(
                                                                xsd.columns(
                                                                        format,
                                                                        IdColumns.NONE,
                                                                        options.number()))))
                                .orElse(List.of()));
        this.partitionColumns = pipelineTable.options().partitionColumns();
        loadedBefore.addAll(Types.paths(ColumnNames.fieldsOf(state)));
        pipelineTable.options().axes().forEach(this::declarePartition);
        if (listed != null) {
            Types.fieldsOf(listed)
                    .forEach((name, type) -> known.put(name, withStoredMembers(name, type)));
        }
        stored.forEach(
                (name, type) -> {
                    if ((listed == null || state.remembered().unlistedColumns().contains(name))
                            && find(name, ownFields()).isEmpty()) {
                        known.putIfAbsent(name, type);
                    }
                });
        named.know(Types.paths(known));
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
            named.straySettings().keySet().stream()
                    .filter(path -> !loadedBefore.contains(path))
                    .findFirst()
                    .ifPresent(
                            path -> {
                                throw missing("column." + path, path);
                            });
        }
        settings.excludeColumns().forEach(this::checkExcluded);
    }

    /** For a commit, which may rename columns. A full refresh takes no type from the table. */
    public static ReportColumns toLoad(
            PipelineTable table,
            Optional<ReportSchema> schema,
            StoredState state,
            boolean fullRefresh) {
        // Rows that a refresh keeps would lose the values of a member that it renamed.
        boolean rewritesAll =
                fullRefresh
                        && !state.table().is(Trait.KEEPS_HISTORY)
                        && !state.table().is(Trait.MARKS_DELETES);
        return new ReportColumns(
                table,
                schema,
                state,
                fullRefresh,
                rewritesAll
                        ? ColumnNames.Renaming.COLUMNS_AND_MEMBERS
                        : ColumnNames.Renaming.COLUMNS);
    }

    /** For a comparison, under the names that the table has. */
    public static ReportColumns toCompare(
            PipelineTable table, Optional<ReportSchema> schema, StoredState state) {
        return new ReportColumns(table, schema, state, false, ColumnNames.Renaming.NONE);
    }

    public ColumnNames names() {
        return new ColumnNames(pipelineTable, named, state, selectedOrStandIn(), renaming);
    }

    /** Later commits of the update go by the names that this one has left. */
    public void committed(StoredState now) {
        state = now;
    }

    /** Whether only a read can tell the columns. */
    public boolean areUnknown() {
        return listed == null && stored.isEmpty();
    }

    /** Whether they are those of a full refresh. */
    public boolean areRefreshed() {
        return afresh;
    }

    /** Whether a full refresh gives a stored column another type. */
    public boolean areRetyped() {
        return afresh
                && new Drift(pipelineTable, ColumnNames.fieldsOf(state)).changesAType(selected());
    }

    public boolean isEmpty() {
        return partitionColumns.containsAll(selected().keySet());
    }

    /** The connector's view of the report, with the columns known so far. */
    public ReportTable table() {
        Map<String, LogicalType> columns = selectedOrStandIn();
        Map<String, String> options = pipelineTable.options().values();

        List<String> hashed = Types.paths(columns).stream().filter(named::isHashed).toList();
        boolean strayOwnSecret =
                pipelineTable.options().hashedPaths().isEmpty()
                        && pipelineTable.report().options().containsKey("hash-secret");
        if (hashed.isEmpty() && !strayOwnSecret) {
            // A connection's secret serves those of its reports that hash something.
            options.keySet().removeAll(Set.of("hash-columns", "hash-secret"));
        }
        try {
            ReportTable report =
                    new ReportTable(
                            options,
                            Types.rowOf(columns),
                            new ColumnRoles(key, cursor, sequence, hashed));
            if (ids != IdColumns.NONE) {
                report = report.withIdColumns(ids);
            }
            if (pipelineTable.options().mostBadRows() > 0) {
                report = report.settingAside(pipelineTable.options().mostBadRows());
            }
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
        refuseNew();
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
        return drift.besides(selected().keySet());
    }

    /** Says where the table won't be as the options ask. */
    public List<String> unmetOptions() {
        List<String> unmet = new ArrayList<>();
        List<String> wider = drift.wider(selected());
        if (!wider.isEmpty()) {
            unmet.add(
                    "These columns keep their wider types until a run with --full-refresh: %s."
                            .formatted(String.join(", ", wider)));
        }
        List<String> outdated = names().outdated();
        if (!outdated.isEmpty()) {
            unmet.add(
                    "These members of groups keep their names until a run with --full-refresh, and for good in a history or with soft deletes: %s."
                            .formatted(String.join(", ", outdated)));
        }
        named.straySettings().keySet().stream()
                .filter(path -> !areUnknown())
                .forEach(
                        path ->
                                unmet.add(
                                        "column.%s names no field that the report has shown.%s"
                                                .formatted(
                                                        path,
                                                        Errors.didYouMean(
                                                                path, Types.paths(known)))));
        return unmet;
    }

    /** Says so if instances are loaded as text, for want of an XSD that tells them from text. */
    public Optional<String> lostIds() {
        boolean xml = pipelineTable.options().format() == ReportFormat.XML;
        return xml && ids == IdColumns.NONE && (listed == null || !unlisted().isEmpty())
                ? Optional.of(
                        "Where no XSD lists a field, an instance is loaded as its descriptor, without its ids. To keep them, name their types under options, as in columns.ids: WID;Employee_ID.")
                : Optional.empty();
    }

    public boolean isWanted(String path) {
        return isNeeded(path)
                || (named.isChosen(path) && !isNewUnder(ColumnSettings.OnNew.IGNORE, path));
    }

    /** Refuses a type that the table's column can't take, and a new field that the file forbids. */
    public void requireFit() {
        drift.requireTypesFit(selected());
        refuseNew();
    }

    private void refuseNew() {
        Drift.refuseNew(
                Types.paths(selected()).stream()
                        .filter(
                                path ->
                                        !isNeeded(path)
                                                && isNewUnder(ColumnSettings.OnNew.FAIL, path))
                        .toList());
    }

    /**
     * Whether this policy is the file's, and applies to the field. A member of a new group goes
     * with its group.
     */
    private boolean isNewUnder(ColumnSettings.OnNew policy, String path) {
        String group = path.replaceFirst("\\.[^.]*$", "");
        return pipelineTable.options().columns().onNew() == policy
                && !loadedBefore.isEmpty()
                && !loadedBefore.contains(path)
                && !named.isMentioned(path)
                && (known.containsKey(path) || loadedBefore.contains(group));
    }

    /** A connection's {@code columns.ids} serve those of its reports that are XML. */
    private IdColumns idColumns(Optional<ReportSchema> schema) {
        List<String> types = pipelineTable.options().columns().idTypes();
        boolean own = pipelineTable.report().options().containsKey("columns.ids");
        return types.isEmpty() || (!own && pipelineTable.options().format() != ReportFormat.XML)
                ? IdColumns.NONE
                : schema.map(xsd -> xsd.idColumns(types)).orElseGet(() -> new IdColumns(types));
    }

    private void declarePartition(Axis axis) {
        if (axis.column == null) {
            return;
        }
        if (listed != null && listed.getFieldIndex(axis.column) >= 0) {
            throw pipelineTable
                    .report()
                    .place()
                    .error(
                            "partition.%s would take the place of the report's field of that name. Give the partition another name."
                                    .formatted(axis.column));
        }
        known.put(axis.column, axis.dated ? new DateType() : Types.TEXT);
    }

    /** The fields that are not a partition's column. */
    private List<String> ownFields() {
        return known.keySet().stream().filter(name -> !partitionColumns.contains(name)).toList();
    }

    private LogicalType typeOf(String path, LogicalType found) {
        return named.settingsOf(path).map(ColumnSettings.Field::type).orElse(found);
    }

    private Map<String, LogicalType> selected() {
        return Types.edit(
                known,
                (path, found) -> {
                    LogicalType type = typeOf(path, found);
                    boolean asText =
                            named.isHashed(path) || (isNeeded(path) && Types.isInstance(type));
                    return isWanted(path)
                            ? Optional.of(asText ? Types.asText(type) : type)
                            : Optional.empty();
                });
    }

    private Map<String, LogicalType> selectedOrStandIn() {
        Map<String, LogicalType> columns = selected();
        if (partitionColumns.containsAll(columns.keySet())) {
            columns.put(NOTHING_YET, Types.TEXT);
        }
        return columns;
    }

    private LogicalType withStoredMembers(String name, LogicalType type) {
        return type.getChildren().isEmpty()
                ? type
                : Widening.common(type, stored.getOrDefault(name, type)).orElse(type);
    }

    private boolean isListed(String name) {
        return partitionColumns.contains(name)
                || (listed != null && listed.getFieldIndex(name) >= 0);
    }

    private boolean isNeeded(String path) {
        return key.contains(path)
                || sequence.contains(path)
                || path.equals(cursor)
                || partitionColumns.contains(path);
    }

    /** Null if the prompts filter a field that the report does not show. */
    @Nullable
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
        if (candidates.isEmpty()) {
            return null;
        }
        for (String candidate : candidates) {
            String name = require("sequence_by", candidate, assumed);
            if (typeOf(name, requireNonNull(known.get(name))).is(LogicalTypeFamily.DATETIME)) {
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
                && !stored.containsKey(name)
                && typeOf(name, Types.TEXT).equals(Types.TEXT)) {
            LOG.warn(
                    "{}: Without an XSD, {} is text, and orders versions as text does: 9 comes after 10. Give it a column.<field>.type.",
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
