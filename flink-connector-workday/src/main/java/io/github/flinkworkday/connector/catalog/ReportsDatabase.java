package io.github.flinkworkday.connector.catalog;

import io.github.flinkworkday.connector.config.WorkdayOptions;
import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.spec.Specification;

import org.apache.flink.table.api.DataTypes;
import org.apache.flink.table.api.Schema;
import org.apache.flink.table.catalog.CatalogTable;
import org.apache.flink.table.types.logical.RowType;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** The reports that the option {@code reports} lists, each named by the end of its address. */
final class ReportsDatabase implements Database {
    static final String NAME = "reports";

    private final Map<String, Map<String, String>> optionsByName = new TreeMap<>();

    ReportsDatabase(CatalogOptions catalog) {
        for (String url : catalog.reportUrls()) {
            Map<String, String> options = catalog.at(url);
            String path =
                    specificationOf(options, optionsByName.size() + 1)
                            .hostAndPath()
                            .replaceFirst("/+$", "");
            String name = path.substring(path.lastIndexOf('/') + 1);
            if (optionsByName.put(name, options) != null) {
                throw Errors.settings(
                        "'reports' lists two reports named %s. Keep one: a hint can give it other prompts.",
                        Errors.quote(name));
            }
        }
    }

    private static Specification specificationOf(Map<String, String> options, int number) {
        try {
            return new Specification(options);
        } catch (WorkdayException e) {
            String entry = "Entry " + number + " of 'reports'";
            WorkdayException worded =
                    Errors.of(
                            e.getKind(),
                            "%s",
                            e.getProblem(Map.of(WorkdayOptions.URL.key(), entry)));
            throw e.getRemedy() == null ? worded : worded.withRemedy(e.getRemedy());
        }
    }

    @Override
    public List<String> tableNames() {
        return List.copyOf(optionsByName.keySet());
    }

    @Override
    public Optional<CatalogTable> table(String name) {
        return Optional.ofNullable(optionsByName.get(name)).map(options -> tableOf(name, options));
    }

    private static CatalogTable tableOf(String name, Map<String, String> options) {
        RowType columns =
                new Specification(options)
                        .withFields()
                        .fields(Specification.NUMBER)
                        .orElseThrow(
                                () ->
                                        Errors.report(
                                                "Workday gives no XSD for the report %s. Read it by a table of your own, with its columns.",
                                                name));
        return Database.workdayTable(
                Schema.newBuilder().fromRowDataType(DataTypes.of(columns)).build(), "", options);
    }
}
