package io.github.flinkworkday.pipeline.columns;

import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.error.Wording;
import io.github.flinkworkday.pipeline.settings.PipelineTable;
import io.github.flinkworkday.pipeline.state.StoredState;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.UnaryOperator;

/**
 * Stops where a field may have got another alias in Workday. Taken for a new field, it would split
 * a measure over two columns, or escape the file's exclusions and hashing.
 */
final class AliasChanges {
    private final PipelineTable table;
    private final KnownFields known;
    private final NamedColumns named;
    private final UnaryOperator<String> ownName;

    /** For the path of each stored field, the name of its column. */
    private final Map<String, String> stored = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);

    /** The fields that the XSD does not list, but earlier rows had or the file vouches for. */
    private final Set<String> unlisted = new TreeSet<>(String.CASE_INSENSITIVE_ORDER);

    /**
     * @param ownName gives the name that a new field would get
     */
    AliasChanges(
            PipelineTable table,
            KnownFields known,
            StoredState state,
            UnaryOperator<String> ownName) {
        this.ownName = ownName;
        this.table = table;
        this.known = known;
        this.named = known.named();
        stored.putAll(ColumnNames.columnsByField(state));
        unlisted.addAll(state.properties().unlistedColumns());
        unlisted.addAll(table.options().list("xsd.unlisted"));
    }

    /** Whether the file leads another field into the column of this one, which the report lacks. */
    boolean isReplaced(String path) {
        String column = stored.get(path);
        return column != null && !known.isInReport(path) && named.givesToSibling(column, path);
    }

    /** The stored fields that the XSD no longer lists. */
    List<String> gone() {
        return absent().stream().filter(this::wouldBeListed).toList();
    }

    /**
     * Refuses an excluded or hashed name that the report does not show. Rows leave out an empty
     * field, so where no XSD would list it, only a new field beside it raises the doubt.
     */
    void refuseLostGuards(List<String> selected) {
        List<String> suspects =
                newcomers(selected).stream()
                        .filter(path -> !named.isMentioned(path) && !named.isHashed(path))
                        .filter(path -> !stored.isEmpty() || !known.isListed(path))
                        .toList();
        for (String name : named.guarded()) {
            if (!known.isInReport(name) && (wouldBeListed(name) || !suspects.isEmpty())) {
                throw lostGuard(name, stored.isEmpty() ? List.of() : suspects);
            }
        }
    }

    void refuseRename(List<String> selected, List<String> gone) {
        for (String newcomer : newcomers(selected)) {
            for (String former : gone) {
                if (Types.groupOf(former).equalsIgnoreCase(Types.groupOf(newcomer))) {
                    throw ExplainedException.needsAPerson(
                            "The report no longer has %s, and now has %s. Nothing was changed. If its alias was renamed, set column.%2$s.name: %3$s under options. If it is another field, set column.%2$s.name: %4$s."
                                    .formatted(
                                            former,
                                            newcomer,
                                            stored.get(former),
                                            ownName.apply(newcomer)));
                }
            }
        }
    }

    /** The stored fields that neither the XSD nor the rows so far have shown. */
    List<String> absent() {
        return stored.keySet().stream()
                .filter(path -> !known.isInReport(path) && !isReplaced(path))
                .toList();
    }

    /**
     * The fields that would get a column without a word of the file. A member of a new group goes
     * with its group.
     */
    List<String> newcomers(List<String> selected) {
        return selected.stream()
                .filter(
                        path ->
                                known.isInReport(path)
                                        && !stored.containsKey(path)
                                        && !named.hasGivenName(path))
                .filter(path -> !table.options().partitionColumns().contains(path))
                .filter(path -> !path.contains(".") || stored.containsKey(Types.groupOf(path)))
                .toList();
    }

    private boolean wouldBeListed(String path) {
        return known.hasXsd() && !unlisted.contains(path);
    }

    private ExplainedException lostGuard(String name, List<String> suspects) {
        String option =
                table.report().table().excludeColumns().contains(name)
                        ? "exclude_columns"
                        : "hash-columns";
        String ifListed =
                known.source().isQuery()
                        ? "If the query no longer selects it, remove the name."
                        : "If it is gone, remove the name; if only the XSD lacks it, name it in xsd.unlisted too.";
        String otherwise =
                wouldBeListed(name)
                        ? ifListed
                        : suspects.isEmpty()
                                ? "If it is only empty, list the columns to load in include_columns."
                                : "If it is only empty, let the new field in with column.%s.name: %s."
                                        .formatted(suspects.get(0), ownName.apply(suspects.get(0)));
        return ExplainedException.needsAPerson(
                "%s names %s, which the report does not show%s. Nothing was changed, since under another alias it would be loaded in clear. Write its present name there. %s"
                        .formatted(
                                option,
                                name,
                                suspects.isEmpty()
                                        ? ""
                                        : ", and it has gained " + Wording.some(suspects),
                                otherwise));
    }
}
