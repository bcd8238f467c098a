package io.github.flinkworkday.pipeline.describe;

import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.pipeline.Surroundings;
import io.github.flinkworkday.pipeline.error.ExitStatus;
import io.github.flinkworkday.pipeline.error.ExplainedException;
import io.github.flinkworkday.pipeline.error.Failures;
import io.github.flinkworkday.pipeline.error.Remedies;
import io.github.flinkworkday.pipeline.error.Wording;
import io.github.flinkworkday.pipeline.file.ReportNames;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Consumer;

/** Describes several URLs in turn, and goes on after a failure that concerns only one. */
@Internal
public final class Descriptions {
    private final Map<String, String> options = new LinkedHashMap<>();
    private final Describer.Hints hints;
    private final Surroundings surroundings;
    @Nullable private final GrowingFile file;

    private final List<Description> described = new ArrayList<>();
    private final SortedMap<String, String> dataSources = new TreeMap<>();
    private ExitStatus status = ExitStatus.DONE;

    /**
     * @param file one that the descriptions are meant for, and whose sign-in they use
     */
    public Descriptions(
            Map<String, String> options,
            Describer.Hints hints,
            Surroundings surroundings,
            @Nullable GrowingFile file) {
        this.options.putAll(file == null ? Map.of() : file.access());
        this.options.putAll(options);
        this.hints = hints;
        this.surroundings = surroundings;
        this.file = file;
    }

    /**
     * @param dataSource the one to describe at an address of WQL
     */
    public void describe(
            List<String> urls,
            @Nullable String dataSource,
            Consumer<String> notices,
            Consumer<String> errors) {
        if (urls.size() > 1 && (!hints.key().isEmpty() || hints.cursor() != null)) {
            throw ExplainedException.wrongInput(
                    "--key and --cursor name one report's columns. Describe that URL alone, with --append.");
        } else if (dataSource != null && options.containsKey(Describer.QUERY)) {
            throw ExplainedException.wrongInput(
                    "A query names its data source. Leave out --source, or the query.");
        }
        for (String url : new LinkedHashSet<>(urls)) {
            try {
                describeOne(url, dataSource, notices);
            } catch (RuntimeException e) {
                ExplainedException failure = Remedies.explain(e, /* fullRefreshAdvice= */ () -> "");
                errors.accept(
                        ReportNames.of(url)
                                + ": "
                                + failure.getMessage().replace("source_url", "the URL"));
                status = status.and(failure.status());
                if (!concernsOneReport(failure)) {
                    return;
                }
            }
        }
    }

    public List<Description> described() {
        return described;
    }

    /**
     * The labels of the data sources, by their aliases, of an address of WQL that came without a
     * source or a query.
     */
    public SortedMap<String, String> dataSources() {
        return dataSources;
    }

    public ExitStatus status() {
        return status;
    }

    private void describeOne(String url, @Nullable String dataSource, Consumer<String> notices) {
        if (isInFile(url, null, notices)) {
            return;
        }
        Describer describer = new Describer(url, options, hints, surroundings);
        if (dataSource == null && describer.lacksQuery()) {
            dataSources.putAll(describer.dataSources());
            notices.accept(
                    "For a table, describe one of the %s with --source ALIAS, or a query with --query."
                            .formatted(Wording.count(dataSources.size(), "data source")));
            return;
        }
        Description description =
                dataSource == null ? describer.describe() : describer.describe(dataSource);
        if (!isInFile(url, description.options().get(Describer.QUERY), notices)) {
            described.add(description);
        }
    }

    private boolean isInFile(String url, @Nullable String query, Consumer<String> notices) {
        Optional<String> table = file == null ? Optional.empty() : file.tableOf(url, query);
        if (file != null && table.isPresent()) {
            notices.accept(
                    "%s has that %s already, for %s."
                            .formatted(file.name, query == null ? "URL" : "query", table.get()));
        }
        return table.isPresent();
    }

    /**
     * After any other failure the rest would fail too, and a wrong password would lock the account.
     */
    private static boolean concernsOneReport(ExplainedException failure) {
        return failure.status() == ExitStatus.NEEDS_A_PERSON
                && Failures.find(failure, WorkdayException.class)
                        .filter(cause -> cause.getKind() == WorkdayException.Kind.SIGN_IN)
                        .isEmpty();
    }
}
