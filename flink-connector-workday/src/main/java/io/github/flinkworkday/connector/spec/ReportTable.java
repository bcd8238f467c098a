package io.github.flinkworkday.connector.spec;

import io.github.flinkworkday.connector.config.WorkdayOptions;
import io.github.flinkworkday.connector.config.WorkdayOptions.OnDuplicateKey;
import io.github.flinkworkday.connector.error.WorkdayException;
import io.github.flinkworkday.connector.http.Endpoint;
import io.github.flinkworkday.connector.http.Secret;
import io.github.flinkworkday.connector.protocol.Protocol;
import io.github.flinkworkday.connector.protocol.Traffic;
import io.github.flinkworkday.connector.protocol.wql.Wql;
import io.github.flinkworkday.connector.protocol.wql.WqlQuery;
import io.github.flinkworkday.connector.row.IdColumns;
import io.github.flinkworkday.connector.row.RowLayout;
import io.github.flinkworkday.connector.row.cell.KeyedHash;
import io.github.flinkworkday.connector.update.Axis;
import io.github.flinkworkday.connector.update.Cursor;
import io.github.flinkworkday.connector.update.CursorState;
import io.github.flinkworkday.connector.update.Progress;
import io.github.flinkworkday.connector.update.Schedule;
import io.github.flinkworkday.connector.update.Shape;
import io.github.flinkworkday.connector.update.UpdatePlan;
import io.github.flinkworkday.connector.update.UpdateSequence;
import io.github.flinkworkday.connector.update.expression.Point;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.RowType;

import javax.annotation.Nullable;

import java.io.Serializable;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.UUID;

import static java.util.Objects.requireNonNull;

/** A report with its columns and checked options. SQL, the builder and pipelines all start here. */
@Internal
public final class ReportTable implements Serializable {
    private static final long serialVersionUID = 1L;

    public final Endpoint endpoint;
    public final Protocol protocol;
    public final RowLayout layout;
    public final Shape shape;
    public final Schedule schedule;
    public final boolean lastDuplicateWins;

    /** Whether a polling table in SQL is to emit a full changelog. */
    public final boolean retracts;

    public final double maxDeleteShare;
    public final int concurrency;
    public final long millisBetweenRequests;
    @Nullable public final Integer parallelism;
    @Nullable public final Secret hashSecret;
    @Nullable public final String spoolDirectory;

    /** Prompts and fields that the user knows the report to have, whatever its XSD lists. */
    public final Set<String> unlisted;

    public final boolean hasPromptType;

    /** How many rows that don't fit an update may set aside. Null if the first one stops it. */
    @Nullable public final Integer mostBadRows;

    /**
     * Partition columns that the columns or the key lack are added at their ends.
     *
     * @throws WorkdayException if the options are wrong, alone or together
     */
    public ReportTable(Map<String, String> values, RowType columns, List<String> key) {
        this(new Specification(values), columns, key);
    }

    private ReportTable(Specification specification, RowType columns, List<String> key) {
        this(specification, columns, ColumnRoles.namedIn(specification.options, key));
    }

    ReportTable(Specification specification, RowType columns, ColumnRoles roles) {
        OptionValues options = specification.options;
        ZoneId zone = specification.zone;
        endpoint = specification.endpoint;
        protocol = specification.protocol;
        PartitionColumns partitionColumns = new PartitionColumns(specification.axes);
        layout =
                partitionColumns.filledIn(
                        ColumnOptions.layout(
                                options,
                                partitionColumns.addedTo(columns),
                                roles.withKey(partitionColumns.addedTo(roles.key)),
                                zone));
        shape = CursorOptions.shape(specification, layout);
        concurrency = options.count(WorkdayOptions.HTTP_MAX_CONCURRENT_REQUESTS, 1);
        mostBadRows = null;
        schedule = CursorOptions.schedule(options, zone);
        lastDuplicateWins =
                options.choice(WorkdayOptions.ON_DUPLICATE_KEY, OnDuplicateKey.class)
                        == OnDuplicateKey.LAST;
        retracts =
                options.choice(WorkdayOptions.CHANGELOG_MODE, WorkdayOptions.Changelog.class)
                        == WorkdayOptions.Changelog.ALL;
        maxDeleteShare = options.typed(WorkdayOptions.DELETES_MAX_SHARE, "a number from 0 to 1");
        if (!(maxDeleteShare >= 0 && maxDeleteShare <= 1)) {
            throw options.wrong(WorkdayOptions.DELETES_MAX_SHARE, "a number from 0 to 1");
        }
        millisBetweenRequests =
                options.has(WorkdayOptions.HTTP_MAX_REQUESTS_PER_MINUTE)
                        ? (long)
                                Math.ceil(
                                        60_000.0
                                                / options.count(
                                                        WorkdayOptions.HTTP_MAX_REQUESTS_PER_MINUTE,
                                                        1))
                        : 0;
        parallelism =
                options.has(WorkdayOptions.SCAN_PARALLELISM)
                        ? options.count(WorkdayOptions.SCAN_PARALLELISM, 1)
                        : null;
        hashSecret = specification.hashSecret;
        spoolDirectory = options.optional(WorkdayOptions.SCAN_SPOOL_DIRECTORY);
        unlisted = Set.copyOf(options.list(WorkdayOptions.XSD_UNLISTED, ";,"));
        hasPromptType = options.has(WorkdayOptions.CURSOR_PROMPT_TYPE);
        protocol.requireCarried(columns, IdColumns.NONE);
    }

    private ReportTable(
            ReportTable other,
            Protocol protocol,
            Endpoint endpoint,
            RowLayout layout,
            Shape shape,
            Schedule schedule,
            Pace pace,
            @Nullable Integer mostBadRows) {
        this.mostBadRows = mostBadRows;
        this.endpoint = endpoint;
        this.protocol = protocol;
        this.layout = layout;
        this.shape = shape;
        this.schedule = schedule;
        this.lastDuplicateWins = other.lastDuplicateWins;
        this.retracts = other.retracts;
        this.maxDeleteShare = other.maxDeleteShare;
        this.concurrency = pace.concurrency;
        this.millisBetweenRequests = pace.millisBetweenRequests;
        this.parallelism = other.parallelism;
        this.hashSecret = other.hashSecret;
        this.spoolDirectory = other.spoolDirectory;
        this.unlisted = other.unlisted;
        this.hasPromptType = other.hasPromptType;
    }

    public ReportTable with(Shape newShape) {
        return new ReportTable(
                this, protocol, endpoint, layout, newShape, schedule, pace(), mostBadRows);
    }

    public ReportTable with(RowLayout newLayout, Schedule newSchedule) {
        return new ReportTable(
                this, protocol, endpoint, newLayout, shape, newSchedule, pace(), mostBadRows);
    }

    /**
     * Leaves out the rows that have a value which doesn't fit, or lack their key, and lists them in
     * the update's status.
     */
    public ReportTable settingAside(int most) {
        return new ReportTable(this, protocol, endpoint, layout, shape, schedule, pace(), most);
    }

    /** See {@link RowLayout#besides}. */
    public ReportTable besides(Set<String> leftOut) {
        return with(layout.besides(leftOut), schedule);
    }

    /** See {@link RowLayout#passingOver}. The hashes are under the secret of that source. */
    public ReportTable passingOver(Map<String, Set<String>> hashes, Specification source) {
        return with(
                layout.passingOver(hashes, requireNonNull(source.hashSecret)::resolve), schedule);
    }

    ReportTable withIdColumns(IdColumns ids) {
        protocol.requireCarried(layout.type, ids);
        return with(layout.withIdColumns(ids), schedule);
    }

    /** See {@link Endpoint#through}. */
    public ReportTable through(UUID gate) {
        return new ReportTable(
                this,
                protocol,
                endpoint.through(gate),
                layout,
                shape,
                schedule,
                pace(),
                mostBadRows);
    }

    public ReportTable limitedTo(int concurrentRequests, long leastMillisBetween) {
        return new ReportTable(
                this,
                protocol,
                endpoint,
                layout,
                shape,
                schedule,
                new Pace(concurrentRequests, leastMillisBetween),
                mostBadRows);
    }

    /**
     * A table whose source plans its own updates, and so needs a first start and a time to sweep.
     */
    public static ReportTable standalone(
            Map<String, String> values, RowType columns, List<String> key) {
        OptionValues options = new OptionValues(values);
        AxisOptions.refuseThoseOfPipelines(options);
        Specification specification = new Specification(options);
        new PartitionColumns(specification.axes).requireDeclared(columns, key);
        ReportTable table = new ReportTable(specification, columns, key);
        options.onlyWith(
                WorkdayOptions.SCAN_POLL_INTERVAL,
                WorkdayOptions.DELETES_SWEEP_RANGE,
                WorkdayOptions.DELETES_PURGED);
        if (!table.shape.isIncremental()) {
            options.onlyWith(
                    table.isQuery()
                            ? WorkdayOptions.CURSOR_COLUMN
                            : WorkdayOptions.CURSOR_START_PROMPT,
                    WorkdayOptions.DELETES_PURGED);
        }
        table.protocol
                .query()
                .ifPresent(query -> query.requireSelected(table.layout.fieldColumns()));
        new UpdateSequence(table.shape, table.concurrency, table.schedule, CursorState.FRESH, 0)
                .running(Instant.now(), 0);
        return table;
    }

    /** Whether the source is a query, whose windows may have several pages. */
    public boolean isQuery() {
        return protocol.query().isPresent();
    }

    public Optional<WqlQuery> wqlQuery() {
        return protocol instanceof Wql ? Optional.of(((Wql) protocol).query) : Optional.empty();
    }

    /**
     * The same table from a narrower form of its {@link #wqlQuery}, which must still fill the
     * columns that are read.
     */
    public ReportTable withQuery(WqlQuery query) {
        return new ReportTable(
                this,
                new Wql(endpoint.address, query),
                endpoint,
                layout,
                shape,
                schedule,
                pace(),
                mostBadRows);
    }

    /** Pages keep a pace only within their window, so a query with a pace reads one at a time. */
    public int windowsAtOnce() {
        return isQuery() && millisBetweenRequests > 0 ? 1 : concurrency;
    }

    /**
     * What one attempt at a window may ask. It has all of the table's concurrent requests if no
     * other window is read beside it, or if a gate holds them all to that number.
     */
    public Traffic newTraffic() {
        boolean isAlone = windowsAtOnce() == 1 || (!shape.takesWindows() && shape.axes.isEmpty());
        return new Traffic(
                isAlone || endpoint.mostAtOnce() <= concurrency ? concurrency : 1,
                millisBetweenRequests);
    }

    /** Whether a running source emits deletes. */
    public boolean deletes() {
        return schedule.polls() && (!shape.isIncremental() || schedule.sweeps.enabled);
    }

    /**
     * Whether different rows with one key and sequence value in two responses stop the job. A
     * hidden cursor orders them.
     */
    public boolean refusesContradictions() {
        return !lastDuplicateWins && shape.kind() != Shape.Kind.BY_HIDDEN_CURSOR;
    }

    /** Whether a first update would start later, the later it is made. */
    public boolean hasRollingStart(Instant now) {
        return shape.hasRollingStart(schedule.initialOffset, now);
    }

    /** Tells the secret that columns are hashed with from others, if there is one. */
    public Optional<String> hashFingerprint() {
        return Optional.ofNullable(hashSecret).map(Secret::resolve).map(KeyedHash::fingerprint);
    }

    /** The mark until one is stored. */
    @Nullable
    public Point initialOffset() {
        return schedule.initialOffset;
    }

    /** A sweep as far back as {@code deletes.sweep-range} says. */
    public UpdatePlan sweep(Progress progress, Instant now) {
        return shape.sweep(progress, now, schedule.sweeps.range);
    }

    /** Whether a running source holds back changes that empty a column, to count them. */
    public boolean guardsColumns() {
        return schedule.polls() && maxDeleteShare < 1;
    }

    /**
     * The report and prompts that a mark belongs to. Used with others, it would skip rows that were
     * never read. State and warehouses hold the three identities, so their wording must not change.
     */
    public String reportIdentity() {
        Map<String, Object> filters = new TreeMap<>(protocol.fingerprints());
        filters.keySet().removeAll(endpoint.ownPrompts);

        filters.putAll(shape.prompts.templates);
        for (Axis axis : shape.axes) {
            filters.put(
                    axis.prompt,
                    axis.column != null ? "partition " + axis.column : new TreeSet<>(axis.listed));
        }
        String source = endpoint.address.hostAndPath() + " " + filters;
        if (!shape.isIncremental()) {
            return source;
        }
        Cursor cursor = shape.cursor();
        return source
                + (cursor.endPrompt == null
                        ? " through the prompt " + cursor.startPrompt
                        : " through the prompts " + cursor.startPrompt + " and " + cursor.endPrompt)
                + (cursor.timeline.momentPrompts ? " (date-time)" : "");
    }

    /**
     * Whether an earlier {@link #reportIdentity} lists a value of the split prompt that this table
     * lacks.
     */
    public boolean dropsSplitValueOf(String identity) {
        String opening = shape.splitPrompt().orElse("") + "=[";
        int list = Math.max(identity.indexOf("{" + opening), identity.indexOf(", " + opening));
        if (shape.splitPrompt().isEmpty() || list < 0) {
            return false;
        }
        // A value may hold the separator, so each place is tried where one of today's values ends.
        List<Integer> starts =
                new ArrayList<>(List.of(identity.indexOf(opening, list) + opening.length()));
        for (String value : new TreeSet<>(shape.axes.get(0).listed)) {
            for (int start : List.copyOf(starts)) {
                if (identity.startsWith(value + "]", start)) {
                    return false;
                }
                if (identity.startsWith(value + ", ", start)) {
                    starts.add(start + value.length() + ", ".length());
                }
            }
        }
        return true;
    }

    /**
     * The key and order that stored rows belong to. With others they could not be matched or
     * compared.
     */
    public String keyIdentity() {
        return "key "
                + layout.describe(layout.key)
                + ", sequence "
                + layout.describe(layout.sequence)
                + ", cursor "
                + layout.describe(shape.cursorColumn().map(List::of).orElse(List.of()));
    }

    /** As {@link #keyIdentity}, for state, which must not keep in clear what is hashed now. */
    public String stateIdentity() {
        return keyIdentity()
                + (layout.hashed.isEmpty() ? "" : ", hashing " + new TreeSet<>(layout.hashed));
    }

    private Pace pace() {
        return new Pace(concurrency, millisBetweenRequests);
    }

    private static final class Pace {
        final int concurrency;
        final long millisBetweenRequests;

        Pace(int concurrency, long millisBetweenRequests) {
            this.concurrency = concurrency;
            this.millisBetweenRequests = millisBetweenRequests;
        }
    }
}
