package io.github.flinkworkday.pipeline.columns;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.spec.ReportTable;
import io.github.flinkworkday.connector.spec.Specification;
import io.github.flinkworkday.incremental.destination.Eraser;
import io.github.flinkworkday.incremental.destination.TableState.Trait;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.settings.ColumnSettings;
import io.github.flinkworkday.pipeline.settings.PipelineTable;
import io.github.flinkworkday.pipeline.settings.ReportOptions;
import io.github.flinkworkday.pipeline.state.Definition;
import io.github.flinkworkday.pipeline.state.ErasedPeople;
import io.github.flinkworkday.pipeline.state.Erasures;
import io.github.flinkworkday.pipeline.state.Safeguards;
import io.github.flinkworkday.pipeline.state.StoredState;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Collectors;

import static java.util.Objects.requireNonNull;

/** Decides which of a report's fields a pipeline reads, and as which types. */
@Internal
public final class ReportColumns {
    /** A placeholder, until a first read has shown the fields of a report without XSD or key. */
    private static final String NOTHING_YET = "_no_column_yet";

    private final PipelineTable pipelineTable;
    private final boolean fullRefresh;
    private final ColumnNames.Renaming renaming;
    private final KnownFields known;
    private final NamedColumns named;
    private final FieldRoles roles;
    private final Drift drift;
    private final AliasChanges aliases;

    /** The paths of the fields that have a column, in any letter case. */
    private final Set<String> loadedBefore = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

    private final Map<String, List<String>> erasedBeside;

    private StoredState state;

    private ReportColumns(
            PipelineTable pipelineTable,
            Specification source,
            StoredState state,
            boolean fullRefresh,
            ColumnNames.Renaming renaming) {
        Map<String, LogicalType> stored = ColumnNames.fieldsOf(state);
        loadedBefore.addAll(Types.paths(stored));
        this.pipelineTable = pipelineTable;
        this.state = state;
        this.fullRefresh = fullRefresh;
        this.renaming = renaming;
        this.erasedBeside = state.exists() ? Map.of() : ErasedPeople.beside(pipelineTable);
        this.known =
                new KnownFields(
                        pipelineTable,
                        source,
                        fullRefresh ? Map.of() : stored,
                        state.properties().unlistedColumns());
        this.named = known.named();
        this.roles = new FieldRoles(pipelineTable, known, loadedBefore::contains);
        this.drift = new Drift(pipelineTable, known.stored());
        this.aliases = new AliasChanges(pipelineTable, known, state, path -> names().of(path));
    }

    /** For a commit, which may rename columns. A full refresh takes no type from the table. */
    public static ReportColumns toLoad(
            PipelineTable table, Specification source, StoredState state, boolean fullRefresh) {
        // Rows that a refresh keeps would lose the values of a member that it renamed.
        boolean rewritesAll =
                fullRefresh
                        && !state.table().is(Trait.KEEPS_HISTORY)
                        && !state.table().is(Trait.MARKS_DELETES);
        return new ReportColumns(
                table,
                source,
                state,
                fullRefresh,
                rewritesAll
                        ? ColumnNames.Renaming.COLUMNS_AND_MEMBERS
                        : ColumnNames.Renaming.COLUMNS);
    }

    /** For a comparison, under the names that the table has. */
    public static ReportColumns toCompare(
            PipelineTable table, Specification source, StoredState state) {
        return new ReportColumns(table, source, state, false, ColumnNames.Renaming.NONE);
    }

    public ColumnNames names() {
        return new ColumnNames(
                pipelineTable, named, state, selectedOrPlaceholder(), known::isInReport, renaming);
    }

    /** The table's state, with each field that Workday has renamed under its new alias. */
    public StoredState inTodaysTerms() {
        ColumnNames names = names();
        Set<String> dropped =
                aliases.gone().stream()
                        .filter(path -> !named.isHashed(path))
                        .collect(Collectors.toSet());
        StoredState followed = state.following(names.newAliases(), dropped);
        return names.joinsColumns() ? followed.startingOver() : followed;
    }

    /** Later commits of the update go by the names that this one has left. */
    public void committed(StoredState now) {
        state = now;
    }

    /** Whether only a read can tell the columns. */
    public boolean areUnknown() {
        return !known.hasXsd() && known.stored().isEmpty();
    }

    /** Whether some stored rows may not have been read since {@code row_filter} was edited. */
    public boolean mayPredateFilter() {
        return state.table().is(Trait.HAS_ROWS)
                && (!state.sweeps().schedule().owed().isEmpty()
                        || new Safeguards(pipelineTable, state)
                                .change(table(), Definition.Part.FILTER)
                                .isPresent());
    }

    /** Whether they are those of a full refresh. */
    public boolean areRefreshed() {
        return fullRefresh;
    }

    /** Whether a full refresh gives a stored column another type. */
    public boolean areRetyped() {
        return fullRefresh
                && new Drift(pipelineTable, ColumnNames.fieldsOf(state)).changesAType(selected());
    }

    /** Whether no field of the report itself is read. */
    public boolean isEmpty() {
        return pipelineTable.options().partitionColumns().containsAll(selected().keySet());
    }

    /** The connector's view of the report, with the columns known so far. */
    public ReportTable table() {
        Map<String, LogicalType> columns = selectedOrPlaceholder();

        List<String> hashed = Types.paths(columns).stream().filter(named::isHashed).toList();
        Map<String, Set<String>> erased = erasedByField();
        boolean strayOwnSecret =
                erased.isEmpty()
                        && pipelineTable.options().hashedPaths().isEmpty()
                        && pipelineTable.report().options().containsKey("hash-secret");
        // A connection's secret serves those of its reports that hash something.
        Specification source =
                hashed.isEmpty() && !strayOwnSecret
                        ? known.source().withoutHashing()
                        : known.source();
        ReportOptions options = pipelineTable.options();
        ReportTable report =
                options.locating(
                        () ->
                                source.table(
                                        Types.rowOf(columns),
                                        roles.key,
                                        roles.cursor,
                                        roles.sequence,
                                        hashed));
        if (options.mostBadRows() > 0) {
            report = report.settingAside(options.mostBadRows());
        }
        if (!erased.isEmpty()) {
            report = report.passingOver(erased, options.specification());
        }
        Set<String> leftOut = new HashSet<>(known.paths());
        Types.paths(columns).forEach(leftOut::remove);
        return report.besides(leftOut);
    }

    /**
     * Takes in the fields that a read met. True if it must be repeated, because it missed wanted
     * ones.
     */
    public boolean learn(RowType seen) {
        Map<String, LogicalType> before = selected();
        known.learn(seen);
        aliases.refuseLostGuards(Types.paths(selected()));
        refuseNew();
        return !selected().equals(before);
    }

    /**
     * Refuses a new field beside a stored one that the rows have ceased to show.
     *
     * @param filled gives those of some columns that have values in the stored rows which were read
     *     again
     */
    public void refuseRenameInRows(UnaryOperator<List<String>> filled) {
        List<String> selected = Types.paths(selected());
        if (aliases.newcomers(selected).isEmpty()) {
            return;
        }
        ColumnNames names = names();
        List<String> absent = aliases.absent().stream().filter(selected::contains).toList();
        List<String> gone =
                new ArrayList<>(absent.stream().filter(path -> path.contains(".")).toList());
        List<String> columns =
                names.of(absent.stream().filter(path -> !gone.contains(path)).toList());
        if (!columns.isEmpty()) {
            filled.apply(columns).forEach(column -> gone.add(names.fieldOf(column)));
        }
        aliases.refuseRename(selected, gone);
    }

    /** The columns that rows have shown and no XSD lists. */
    public Set<String> unlisted() {
        Set<String> unlisted = new LinkedHashSet<>(selected().keySet());
        unlisted.removeIf(known::isListed);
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
        if (!areUnknown()) {
            for (String path : named.straySettings().keySet()) {
                unmet.add(
                        "column.%s names no field that the report has shown.%s"
                                .formatted(path, Errors.didYouMean(path, known.paths())));
            }
        }
        return unmet;
    }

    /** Says so if instances are loaded as text, for want of an XSD that tells them from text. */
    public Optional<String> lostIds() {
        return known.source().carriesIds()
                        && !known.source().isQuery()
                        && !known.source().hasIds()
                        && (!known.hasXsd() || !unlisted().isEmpty())
                ? Optional.of(
                        "Where no XSD lists a field, an instance is loaded as its descriptor, without its ids. To keep them, name their types under options, as in columns.ids: WID;Employee_ID.")
                : Optional.empty();
    }

    public boolean isWanted(String path) {
        return roles.isNeeded(path)
                || (named.isChosen(path) && !isNewUnder(ColumnSettings.OnNew.IGNORE, path));
    }

    /** Refuses what looks like a field under a new alias. */
    public void refuseChangedAliases() {
        List<String> selected = Types.paths(selected());
        aliases.refuseLostGuards(selected);
        if (renaming != ColumnNames.Renaming.COLUMNS_AND_MEMBERS) {
            aliases.refuseRename(selected, aliases.gone());
        }
    }

    /** Refuses a type that the table's column can't take, and a new field that the file forbids. */
    public void requireFit() {
        drift.requireTypesFit(selected());
        refuseNew();
    }

    public ClearValues clearValues() {
        return new ClearValues(pipelineTable, state, named, roles::isNeeded, names().newAliases());
    }

    /** Refuses a table whose files hold values that are now excluded or hashed. */
    public void refuseClearValues() {
        ClearValues clear = clearValues();
        if (!clear.isEmpty()) {
            throw ExplainedException.needsAPerson(
                    "The table holds values in clear that the file now excludes or hashes. Nothing was loaded. Undo that edit, or run once with --allow-deletes: that %s. It reaches old versions and removed rows too, and ends a lake table's time travel."
                            .formatted(clear.describe()));
        } else if (state.table().properties().containsKey(Eraser.HIDDEN)) {
            throw ExplainedException.needsAPerson(
                    "Values were excluded or hashed, and are still on the disk in clear. Nothing was loaded. Run again with --allow-deletes.");
        }
    }

    /**
     * What the table's next commit is to store of whom its schema has erased. Only a new table
     * needs any.
     */
    public Map<String, String> inheritedErasures() {
        return state.exists() ? Map.of() : erasures().properties();
    }

    private Erasures erasures() {
        Erasures erasures = new Erasures(pipelineTable, state.table().properties());
        if (!state.exists()) {
            for (Map.Entry<String, LogicalType> field : selected().entrySet()) {
                List<String> erased = erasedBeside.get(field.getKey());
                if (erased != null && field.getValue().getChildren().isEmpty()) {
                    erasures = erasures.plus(names().of(field.getKey()), erased);
                }
            }
        }
        return erasures;
    }

    /** The hashes of the people who were erased, by the field that now fills their column. */
    private Map<String, Set<String>> erasedByField() {
        Map<String, Set<String>> erased = new HashMap<>();
        erasures()
                .byColumn()
                .forEach((column, hashes) -> erased.put(fieldToTellErased(column), hashes));
        return erased;
    }

    private String fieldToTellErased(String column) {
        ColumnNames names = names();
        Map<String, LogicalType> selected = selected();
        return selected.keySet().stream()
                .filter(field -> names.storedNameOf(field).equalsIgnoreCase(column))
                .filter(field -> requireNonNull(selected.get(field)).getChildren().isEmpty())
                .findFirst()
                .orElseThrow(
                        () ->
                                ExplainedException.needsAPerson(
                                        "People were erased by the column %s, which is no longer read, so they would be loaded again. Nothing was changed. Load that field again, hashed if need be; if its alias was renamed, set column.<new alias>.name to %1$s."
                                                .formatted(column)));
    }

    private void refuseNew() {
        Drift.refuseNew(
                Types.paths(selected()).stream()
                        .filter(
                                path ->
                                        !roles.isNeeded(path)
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
                && (known.types().containsKey(path) || loadedBefore.contains(group));
    }

    private Map<String, LogicalType> selected() {
        return Types.edit(
                known.types(),
                (path, found) -> {
                    LogicalType type = named.typeOf(path, found);
                    boolean asText =
                            named.isHashed(path)
                                    || (roles.isNeeded(path) && Types.isInstance(type));
                    return isWanted(path) && !aliases.isReplaced(path)
                            ? Optional.of(asText ? Types.asText(type) : type)
                            : Optional.empty();
                });
    }

    private Map<String, LogicalType> selectedOrPlaceholder() {
        Map<String, LogicalType> columns = selected();
        if (pipelineTable.options().partitionColumns().containsAll(columns.keySet())) {
            columns.put(NOTHING_YET, Types.TEXT);
        }
        return columns;
    }
}
