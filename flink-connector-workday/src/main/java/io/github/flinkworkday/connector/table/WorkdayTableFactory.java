package io.github.flinkworkday.connector.table;

import io.github.flinkworkday.connector.config.WorkdayOptions;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.spec.OptionValues;

import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.api.ValidationException;
import org.apache.flink.table.connector.source.DynamicTableSource;
import org.apache.flink.table.factories.DynamicTableSourceFactory;
import org.apache.flink.table.factories.FactoryUtil;

import java.time.Clock;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** {@code 'connector' = 'workday'}. */
@Internal
public class WorkdayTableFactory implements DynamicTableSourceFactory {
    private static final Pattern CREDENTIALS_IN_ADDRESS =
            Pattern.compile("^\\s*(\\w+://)?[^/@]*:[^/]*@");

    @Override
    public String factoryIdentifier() {
        return "workday";
    }

    @Override
    public Set<ConfigOption<?>> requiredOptions() {
        return Set.of(WorkdayOptions.URL);
    }

    @Override
    public Set<ConfigOption<?>> optionalOptions() {
        return Stream.concat(OptionValues.known().stream(), LookupReloads.OPTIONS.stream())
                .filter(option -> option != WorkdayOptions.URL)
                .collect(Collectors.toSet());
    }

    /** How to reach the tenant and sign in, which cannot change the topology or the rows. */
    @Override
    public Set<ConfigOption<?>> forwardOptions() {
        return OptionValues.known().stream()
                .filter(
                        option ->
                                option.key()
                                        .matches(
                                                "username|password|(oauth|http)\\..*|scan\\.spool-directory"))
                .collect(Collectors.toSet());
    }

    @Override
    public DynamicTableSource createDynamicTableSource(Context context) {
        Map<String, String> options = new HashMap<>(context.getCatalogTable().getOptions());
        options.remove(FactoryUtil.CONNECTOR.key());
        forwardOptions().stream()
                .map(ConfigOption::key)
                .filter(context.getEnrichmentOptions()::containsKey)
                .forEach(key -> options.put(key, context.getEnrichmentOptions().get(key)));
        String name = context.getObjectIdentifier().asSummaryString();
        try {
            return new DeclaredTable(
                            name,
                            options,
                            context.getCatalogTable().getResolvedSchema(),
                            context.getConfiguration(),
                            calendar())
                    .newSource();
        } catch (WorkdayException e) {
            ValidationException refusal = DeclaredTable.refusal(name, e);
            if (options.entrySet().stream()
                    .anyMatch(
                            option ->
                                    !OptionValues.isKnown(option.getKey())
                                            || CREDENTIALS_IN_ADDRESS
                                                    .matcher(option.getValue())
                                                    .find())) {
                return new RefusedTableSource(refusal);
            }
            throw refusal;
        }
    }

    /** Says what day it is. */
    protected Clock calendar() {
        return Clock.systemUTC();
    }
}
