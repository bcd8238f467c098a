package io.github.flinkworkday.connector.spec;

import io.github.flinkworkday.connector.budget.Attempts;
import io.github.flinkworkday.connector.config.WorkdayOptions;
import io.github.flinkworkday.connector.error.RequestFailure;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.http.Address;
import io.github.flinkworkday.connector.http.Endpoint;
import io.github.flinkworkday.connector.protocol.Blocking;
import io.github.flinkworkday.connector.protocol.Connection;
import io.github.flinkworkday.connector.protocol.Protocol;
import io.github.flinkworkday.connector.protocol.SourceSchema;
import io.github.flinkworkday.connector.protocol.SourceSchema.PromptKind;
import io.github.flinkworkday.connector.protocol.Traffic;
import io.github.flinkworkday.connector.row.IdColumns;
import io.github.flinkworkday.connector.update.Axis;
import io.github.flinkworkday.connector.update.expression.Template;

import org.apache.flink.annotation.Internal;
import org.apache.flink.configuration.ConfigOption;
import org.apache.flink.table.types.logical.LogicalType;
import org.apache.flink.table.types.logical.RowType;

import javax.annotation.Nullable;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Collectors;

/**
 * A source before its columns are chosen: its options, parsed once, and what it has said of itself
 * if it was asked.
 */
@Internal
public final class Specification {
    /** The type of a number, unless the caller chooses another. */
    public static final LogicalType NUMBER = SourceSchema.NUMBER;

    public final Endpoint endpoint;

    /** The partition columns in the order of their names, or the split prompt, or nothing. */
    public final List<Axis> axes;

    final OptionValues options;
    final Protocol protocol;
    final Map<String, Template> templates;

    private final Optional<SourceSchema> schema;
    private final Map<String, PromptKind> listedPrompts;
    private final IdColumns ids;

    /**
     * @throws WorkdayException if the address, the sign-in or a prompt is wrong
     */
    public Specification(Map<String, String> values) {
        this.options = new OptionValues(new HashMap<>(values));
        Address address = EndpointOptions.address(options);
        this.protocol = EndpointOptions.protocol(address);
        this.templates = EndpointOptions.prompts(options, protocol);
        this.endpoint = EndpointOptions.endpoint(options, address, protocol, templates.keySet());
        this.axes = AxisOptions.axes(options);
        this.schema = Optional.empty();
        this.listedPrompts = Map.of();
        this.ids = IdColumns.NONE;
    }

    private Specification(
            Specification parsed,
            OptionValues options,
            Optional<SourceSchema> schema,
            Map<String, PromptKind> listedPrompts,
            IdColumns ids) {
        this.protocol = parsed.protocol;
        this.templates = parsed.templates;
        this.endpoint = parsed.endpoint;
        this.axes = parsed.axes;
        this.options = options;
        this.schema = schema;
        this.listedPrompts = listedPrompts;
        this.ids = ids;
    }

    public static boolean isOption(String key) {
        return OptionValues.isKnown(key);
    }

    /** The options that have a fixed key, each with its default as text, or else empty. */
    public static Map<String, String> defaults() {
        return OptionValues.known().stream()
                .collect(
                        Collectors.toMap(
                                ConfigOption::key,
                                option -> Objects.toString(option.defaultValue(), ""),
                                (one, other) -> one,
                                LinkedHashMap::new));
    }

    public String hostAndPath() {
        return endpoint.address.hostAndPath();
    }

    /**
     * Equal for all sources of one tenant: the origin, and the tenant's name if the address shows
     * it.
     */
    public String tenant() {
        return endpoint.address.origin() + protocol.tenantName().map(name -> "/" + name).orElse("");
    }

    /** The part of a {@link #hostAndPath} that names its tenant. */
    public String tenantIn(String hostAndPath) {
        return protocol.tenantIn(hostAndPath);
    }

    /** The values that came with the address. */
    public Map<String, String> pasted() {
        return protocol.pasted();
    }

    /** Those of them that no option and no expression replaces. */
    public Map<String, String> sentAsPasted() {
        Map<String, String> values = pasted();
        values.keySet().removeAll(endpoint.ownPrompts);
        return values;
    }

    /** Whether an instance comes with its ids. */
    public boolean carriesIds() {
        return protocol.carriesIds();
    }

    /** Asks the source for its fields. It blocks, and retries as the options say. */
    public Specification withFields() {
        return new Specification(
                this, options, ask(endpoint, Connection::describeFields), Map.of(), ids);
    }

    /** As {@link #withFields}, and asks for the prompts that a {@link #table} is then held to. */
    public Specification describedThrough(UUID gate) {
        Endpoint gated = endpoint.through(gate);
        Optional<SourceSchema> fields = ask(gated, Connection::describeFields);
        boolean sendsPrompts = !endpoint.ownPrompts.isEmpty() || !protocol.fingerprints().isEmpty();
        boolean asksAgain = sendsPrompts && fields.isPresent() && !fields.get().listsAllPrompts();
        Optional<SourceSchema> prompts =
                asksAgain ? ask(gated, Connection::describePrompts) : fields;
        return new Specification(this, options, fields, promptsOf(prompts), ids);
    }

    /**
     * The listed prompts that take a date or a time and that no option sets, with whether each
     * takes a time. It may ask the source.
     */
    public Map<String, Boolean> askForDatePrompts() {
        Map<String, PromptKind> kinds = new LinkedHashMap<>(promptsOf(schema));
        if (schema.isPresent() && !schema.get().listsAllPrompts()) {
            kinds.putAll(promptsOf(ask(endpoint, Connection::describePrompts)));
        }
        kinds.keySet().removeAll(endpoint.ownPrompts);
        kinds.values().retainAll(Set.of(PromptKind.DATE, PromptKind.DATE_TIME));
        Map<String, Boolean> takesTimes = new LinkedHashMap<>();
        kinds.forEach((prompt, kind) -> takesTimes.put(prompt, kind == PromptKind.DATE_TIME));
        return takesTimes;
    }

    /** Makes fields of an instance's ids of these types. */
    public Specification withIds(List<String> types) {
        IdColumns chosen =
                schema.map(listed -> listed.idColumns(types)).orElseGet(() -> new IdColumns(types));
        return new Specification(this, options, schema, listedPrompts, chosen);
    }

    public boolean hasIds() {
        return !ids.types.isEmpty();
    }

    public Specification withoutHashing() {
        return new Specification(
                this,
                options.without(WorkdayOptions.HASH_COLUMNS, WorkdayOptions.HASH_SECRET),
                schema,
                listedPrompts,
                ids);
    }

    /** Empty if the source was not asked, or does not tell. */
    public Optional<RowType> fields(LogicalType number) {
        return schema.map(listed -> listed.columns(ids, number));
    }

    /**
     * The source with columns whose roles the caller has chosen. The options {@code cursor.column},
     * {@code sequence-by} and {@code hash-columns} are not read.
     *
     * @throws WorkdayException if the options do not fit each other, the columns or the listed
     *     prompts
     */
    public ReportTable table(
            RowType columns,
            List<String> key,
            @Nullable String cursor,
            List<String> sequence,
            List<String> hashed) {
        ReportTable table =
                ListedPrompts.fit(
                        new ReportTable(
                                this, columns, new ColumnRoles(key, cursor, sequence, hashed)),
                        listedPrompts);
        return hasIds() ? table.withIdColumns(ids) : table;
    }

    private Optional<SourceSchema> ask(Endpoint at, Question question) {
        return Blocking.call(protocol, at, connection -> retrying(connection, question));
    }

    private Optional<SourceSchema> retrying(Connection connection, Question question) {
        return Attempts.repeat(
                endpoint.retries,
                "the schema of " + endpoint.address,
                () -> question.ask(connection, new Traffic()));
    }

    private static Map<String, PromptKind> promptsOf(Optional<SourceSchema> schema) {
        return schema.map(SourceSchema::promptTypes).orElse(Map.of());
    }

    private interface Question {
        Optional<SourceSchema> ask(Connection connection, Traffic traffic) throws RequestFailure;
    }
}
