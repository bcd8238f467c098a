package io.github.flinkworkday.incremental.catalog;

import io.github.flinkworkday.incremental.address.Secrets;
import io.github.flinkworkday.incremental.definition.LoadDefinition;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.job.FlinkSql;
import io.github.flinkworkday.incremental.warehouse.TableRecord;
import io.github.flinkworkday.incremental.warehouse.TableRecord.Section;

import org.apache.flink.table.catalog.CatalogBaseTable;
import org.apache.flink.table.catalog.CatalogPropertiesUtil;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.catalog.CatalogView;
import org.apache.flink.table.catalog.ResolvedCatalogBaseTable;
import org.apache.flink.table.catalog.ResolvedCatalogTable;
import org.apache.flink.table.catalog.ResolvedCatalogView;
import org.apache.flink.table.expressions.DefaultSqlFactory;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

import static io.github.flinkworkday.incremental.IncrementalLoadException.invalid;
import static java.util.Objects.requireNonNull;

/** Views and tables with a connector, as entries of a {@link TableRecord}. */
final class KeptDefinitions {
    private static final String KIND = "kind";
    private static final String VIEW = "view";
    private static final String TABLE = "table";
    private static final String CATALOG = "catalog";
    private static final String QUERY = "query";
    private static final String EXPANDED_QUERY = "expanded-query";
    private static final String OPTION = "option.";
    private static final String SHAPE = "shape.";

    /** An option in a view's hint. */
    private static final Pattern OPTIONS_HINT = Pattern.compile("(?s)/\\*\\+.*?\\*/");

    private static final Pattern HINTED_OPTION = Pattern.compile("'([^']*)'\\s*=\\s*'([^']*)'");

    private KeptDefinitions() {}

    static boolean isView(TableRecord record) {
        return VIEW.equals(record.section(Section.FLINK).get(KIND));
    }

    static boolean isTable(TableRecord record) {
        return TABLE.equals(record.section(Section.FLINK).get(KIND));
    }

    static Map<String, String> write(
            TableName name, ResolvedCatalogBaseTable<?> definition, String catalogName) {
        Map<String, String> entries = new HashMap<>();
        Map<String, String> shape;
        if (definition instanceof ResolvedCatalogView) {
            ResolvedCatalogView view = (ResolvedCatalogView) definition;
            OPTIONS_HINT
                    .matcher(view.getOriginalQuery())
                    .results()
                    .flatMap(hint -> HINTED_OPTION.matcher(hint.group()).results())
                    .forEach(option -> refuseSecret(name, option.group(1), option.group(2)));
            entries.putAll(
                    Map.of(
                            KIND,
                            VIEW,
                            CATALOG,
                            catalogName,
                            QUERY,
                            view.getOriginalQuery(),
                            EXPANDED_QUERY,
                            view.getExpandedQuery()));
            shape = CatalogPropertiesUtil.serializeCatalogView(view, DefaultSqlFactory.INSTANCE);
        } else {
            entries.put(KIND, TABLE);
            // Apart from the options, since Flink would take one like schema.url for a column.
            shape =
                    CatalogPropertiesUtil.serializeCatalogTable(
                            ((ResolvedCatalogTable) definition).copy(Map.of()),
                            DefaultSqlFactory.INSTANCE);
        }
        shape.forEach((key, value) -> entries.put(SHAPE + key, value));
        definition
                .getOptions()
                .forEach(
                        (key, value) -> {
                            if (!LoadDefinition.isLoadOption(key)) {
                                refuseSecret(name, key, value);
                                entries.put(OPTION + key, value);
                            }
                        });
        return entries;
    }

    static Optional<CatalogBaseTable> read(TableRecord record, String catalogName) {
        if (!isView(record) && !isTable(record)) {
            return Optional.empty();
        }
        Map<String, String> entries = record.section(Section.FLINK);
        CatalogTable shape =
                CatalogPropertiesUtil.deserializeCatalogTable(withPrefix(entries, SHAPE));
        Map<String, String> options = withPrefix(entries, OPTION);
        if (isView(record)) {
            String query =
                    FlinkSql.renameCatalog(
                            requireNonNull(entries.get(EXPANDED_QUERY)),
                            requireNonNull(entries.get(CATALOG)),
                            catalogName);
            return Optional.of(
                    CatalogView.of(
                            shape.getUnresolvedSchema(),
                            shape.getComment(),
                            entries.get(QUERY),
                            query,
                            options));
        }
        options.putAll(record.section(Section.LOAD));
        return Optional.of(shape.copy(options));
    }

    /** In words, how the entries that {@link #write} gave differ from those of a record. */
    static List<String> differences(TableRecord record, Map<String, String> wanted) {
        Map<String, String> stored = record.section(Section.FLINK);
        List<String> found = new ArrayList<>();
        if (isView(record)
                && !FlinkSql.renameCatalog(
                                requireNonNull(stored.get(EXPANDED_QUERY)),
                                requireNonNull(stored.get(CATALOG)),
                                requireNonNull(wanted.get(CATALOG)))
                        .equals(wanted.get(EXPANDED_QUERY))) {
            found.add("replace the query");
        } else if (!withPrefix(stored, SHAPE).equals(withPrefix(wanted, SHAPE))) {
            found.add("replace the columns, key and comment");
        }
        found.addAll(
                TableDifference.ofOptions(withPrefix(stored, OPTION), withPrefix(wanted, OPTION)));
        return found;
    }

    private static void refuseSecret(TableName name, String key, String value) {
        if (Secrets.isSpelledOut(key, value)) {
            throw invalid(
                    "The option '%s' of %s spells out a secret, and the catalog would keep it in the warehouse. Write ${env:NAME} or ${file:PATH} in its place.",
                    key, name);
        }
    }

    private static Map<String, String> withPrefix(Map<String, String> entries, String prefix) {
        return entries.entrySet().stream()
                .filter(entry -> entry.getKey().startsWith(prefix))
                .collect(
                        Collectors.toMap(
                                entry -> entry.getKey().substring(prefix.length()),
                                Map.Entry::getValue));
    }
}
