package io.github.flinkworkday.connector.catalog;

import io.github.flinkworkday.connector.config.WorkdayOptions;
import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.http.Secret;
import io.github.flinkworkday.connector.spec.OptionValues;
import io.github.flinkworkday.connector.table.WorkdayTableFactory;

import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.configuration.ConfigOptions;

import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** A catalog's options as the user typed them. Its tables get all but the addresses. */
final class CatalogOptions {
    static final ConfigOption<String> REPORTS =
            ConfigOptions.key("reports")
                    .stringType()
                    .noDefaultValue()
                    .withDescription(
                            "The URLs of the reports in the database 'reports', separated by ';'.");

    static final Set<ConfigOption<?>> KNOWN =
            Stream.concat(
                            new WorkdayTableFactory().forwardOptions().stream(),
                            Stream.of(WorkdayOptions.URL, WorkdayOptions.TIME_ZONE, REPORTS))
                    .collect(Collectors.toUnmodifiableSet());

    private static final Pattern SECRET_KEY = Pattern.compile(".*(password|secret|refresh-token)");

    private final Map<String, String> values;

    CatalogOptions(Map<String, String> values) {
        this.values = new TreeMap<>(values);
    }

    Optional<String> wqlUrl() {
        return Optional.ofNullable(values.get(WorkdayOptions.URL.key()));
    }

    List<String> reportUrls() {
        return Stream.of(values.getOrDefault(REPORTS.key(), "").split(";"))
                .map(String::strip)
                .filter(url -> !url.isEmpty())
                .distinct()
                .collect(Collectors.toList());
    }

    /** The options of a source at this address. */
    Map<String, String> at(String url) {
        Map<String, String> options = new TreeMap<>(values);
        options.remove(REPORTS.key());
        options.put(WorkdayOptions.URL.key(), url);
        return options;
    }

    /** Never quotes a value. */
    void check() {
        List<String> known =
                KNOWN.stream().map(ConfigOption::key).sorted().collect(Collectors.toList());
        for (Map.Entry<String, String> option : values.entrySet()) {
            String key = option.getKey();
            if (!known.contains(key)) {
                throw unknown(key, known);
            }
            if (SECRET_KEY.matcher(key).matches() && !Secret.isReference(option.getValue())) {
                throw Errors.settings(
                        "'%s' is spelled out, and Flink would show it in DESCRIBE CATALOG EXTENDED and SHOW CREATE TABLE. Write ${env:NAME} or ${file:PATH} in its place.",
                        key);
            }
        }
        if (wqlUrl().isEmpty() && reportUrls().isEmpty()) {
            throw Errors.settings(
                    "It would have no tables. Set 'url' to the tenant's WQL address, or 'reports' to the URLs of reports.");
        }
    }

    private static WorkdayException unknown(String key, List<String> known) {
        if (OptionValues.isKnown(key)) {
            return Errors.settings(
                    "%s is an option of one table. Give it in a hint, or in CREATE TABLE ... LIKE.",
                    Errors.quote(key));
        }
        String hint = Errors.didYouMean(key, known);
        return Errors.settings(
                "%s is not an option of the Workday catalog.%s",
                Errors.quote(key), hint.isEmpty() ? " The options are " + known + "." : hint);
    }
}
