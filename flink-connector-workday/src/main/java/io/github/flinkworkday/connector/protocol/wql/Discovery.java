package io.github.flinkworkday.connector.protocol.wql;

import io.github.flinkworkday.connector.error.Errors;
import io.github.flinkworkday.connector.error.RequestFailure;
import io.github.flinkworkday.connector.error.RequestFailure.Reason;
import io.github.flinkworkday.connector.http.Endpoint;
import io.github.flinkworkday.connector.protocol.Traffic;
import io.github.flinkworkday.connector.row.decoder.JsonValue;

import org.apache.flink.annotation.Internal;

import okhttp3.HttpUrl;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.Collectors;

/** Asks a tenant which data sources, fields and parameters it has. Safe for several threads. */
@Internal
public final class Discovery implements AutoCloseable {
    private static final int PAGE = 100;
    private static final String SOURCES = "dataSources";
    private static final String FIELDS = "fields";

    private final WqlClient client;

    /**
     * Each answer so far. So a question that is asked again after a failure goes on where that was.
     */
    private final Map<HttpUrl, JsonValue> answers = new ConcurrentHashMap<>();

    public Discovery(Endpoint endpoint) {
        this(new WqlClient(endpoint));
    }

    Discovery(WqlClient client) {
        this.client = client;
    }

    public List<DataSource> sources(Traffic traffic) throws RequestFailure {
        try {
            return all(client.url.resource(SOURCES).build(), traffic).stream()
                    .map(DataSource::new)
                    .collect(Collectors.toList());
        } catch (WqlClient.NotFound e) {
            throw e.error;
        }
    }

    /** With all that is known of it. */
    public Optional<DataSource> source(String alias, Traffic traffic) throws RequestFailure {
        try {
            HttpUrl sources = client.url.resource(SOURCES).build();
            Optional<JsonValue> listed = find(sources, alias, traffic);
            if (listed.isEmpty()) {
                // Workday may heed letter case in a search.
                listed = named(alias, all(sources, traffic), item -> item.text("alias"));
            }
            return listed.isEmpty()
                    ? Optional.empty()
                    : Optional.of(
                            new DataSource(
                                    get(
                                            client.url
                                                    .resource(SOURCES, listed.get().text("id"))
                                                    .build(),
                                            traffic)));
        } catch (WqlClient.NotFound e) {
            throw e.error;
        }
    }

    /** As {@link #source}, for one that must be there. */
    public DataSource requireSource(String alias, Traffic traffic) throws RequestFailure {
        Optional<DataSource> source = source(alias, traffic);
        if (source.isPresent()) {
            return source.get();
        }
        List<String> known =
                sources(traffic).stream().map(other -> other.alias).collect(Collectors.toList());
        throw Errors.report(
                "Workday shows this user no data source %s.%s 'flink-workday describe URL' lists them; for another, ask the Workday admin for its domain and scope.",
                Errors.quote(alias), Errors.didYouMean(alias, known));
    }

    /** Empty if the data source does not tell. */
    public List<WqlField> fields(DataSource source, Traffic traffic) throws RequestFailure {
        try {
            return all(fieldsOf(source), traffic).stream()
                    .map(WqlField::new)
                    .collect(Collectors.toList());
        } catch (WqlClient.NotFound untold) {
            return List.of();
        }
    }

    /**
     * Those of these fields that are listed, and maybe others. It takes the way with fewer
     * requests.
     */
    public List<WqlField> fields(DataSource source, Set<String> aliases, Traffic traffic)
            throws RequestFailure {
        try {
            if (aliases.size() > 1
                    && totalOf(page(fieldsOf(source), 0, traffic))
                            <= (long) PAGE * aliases.size()) {
                return fields(source, traffic);
            }
            List<WqlField> fields = new ArrayList<>();
            for (String alias : aliases) {
                find(fieldsOf(source), alias, traffic).map(WqlField::new).ifPresent(fields::add);
            }
            return fields;
        } catch (WqlClient.NotFound untold) {
            return List.of();
        }
    }

    /** Those that may stand in braces after a field. */
    List<WqlField> relatedFields(DataSource source, WqlField field, Traffic traffic)
            throws RequestFailure {
        try {
            return get(client.url.resource(SOURCES, source.id, FIELDS, field.id).build(), traffic)
                    .list("relatedFields")
                    .stream()
                    .map(WqlField::new)
                    .collect(Collectors.toList());
        } catch (WqlClient.NotFound untold) {
            return List.of();
        }
    }

    Map<String, WqlField.Kind> parametersOfFilter(DataSource source, String filter, Traffic traffic)
            throws RequestFailure {
        try {
            return find(
                            client.url.resource(SOURCES, source.id, "dataSourceFilters").build(),
                            filter,
                            traffic)
                    .map(DataSource::parametersOf)
                    .orElse(Map.of());
        } catch (WqlClient.NotFound untold) {
            return Map.of();
        }
    }

    /** The one of exactly this alias, or else the only one that differs in letter case. */
    static <T> Optional<T> named(String alias, List<T> candidates, Function<T, String> aliasOf) {
        List<T> alike =
                candidates.stream()
                        .filter(one -> aliasOf.apply(one).equalsIgnoreCase(alias))
                        .collect(Collectors.toList());
        return alike.stream()
                .filter(one -> alike.size() == 1 || aliasOf.apply(one).equals(alias))
                .findFirst();
    }

    @Override
    public void close() {
        client.close();
    }

    private HttpUrl fieldsOf(DataSource source) {
        return client.url.resource(SOURCES, source.id, FIELDS).build();
    }

    /** Workday takes an alias for a prefix. */
    private Optional<JsonValue> find(HttpUrl list, String alias, Traffic traffic)
            throws RequestFailure {
        List<JsonValue> candidates =
                all(list.newBuilder().addQueryParameter("alias", alias).build(), traffic);
        return named(alias, candidates, item -> item.text("alias"));
    }

    private List<JsonValue> all(HttpUrl list, Traffic traffic) throws RequestFailure {
        List<JsonValue> items = new ArrayList<>();
        long total = totalOf(page(list, 0, traffic));
        while (items.size() < total) {
            JsonValue page = page(list, items.size(), traffic);
            if (page.list("data").isEmpty() || totalOf(page) != total) {
                throw startingOver("a list of Workday's changed between its pages");
            }
            items.addAll(page.list("data"));
        }
        return items;
    }

    private JsonValue page(HttpUrl list, int offset, Traffic traffic) throws RequestFailure {
        return get(
                list.newBuilder()
                        .addQueryParameter("limit", String.valueOf(PAGE))
                        .addQueryParameter("offset", String.valueOf(offset))
                        .build(),
                traffic);
    }

    private long totalOf(JsonValue page) throws RequestFailure {
        if (!page.text("total").matches("\\d{1,6}")) {
            throw startingOver("a list of Workday's has no total");
        }
        return Long.parseLong(page.text("total"));
    }

    private RequestFailure startingOver(String why) {
        answers.clear();
        return new RequestFailure(Reason.BROKEN, why).notOfRows("");
    }

    private JsonValue get(HttpUrl resource, Traffic traffic) throws RequestFailure {
        JsonValue answer = answers.get(resource);
        if (answer == null) {
            answer = client.describe(resource, traffic);
            answers.put(resource, answer);
        }
        return answer;
    }
}
