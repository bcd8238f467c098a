package io.github.flinkworkday.incremental.run;

import io.github.flinkworkday.incremental.analysis.BaseTable;
import io.github.flinkworkday.incremental.analysis.Digest;
import io.github.flinkworkday.incremental.analysis.LoadAnalysis;
import io.github.flinkworkday.incremental.analysis.LogicDigests;
import io.github.flinkworkday.incremental.definition.LoadDefinition;
import io.github.flinkworkday.incremental.destination.CommitResult;
import io.github.flinkworkday.incremental.destination.TableName;
import io.github.flinkworkday.incremental.warehouse.ChangeTracking;
import io.github.flinkworkday.incremental.warehouse.Fingerprint;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.StoredTable;
import io.github.flinkworkday.incremental.warehouse.TableRecord;
import io.github.flinkworkday.incremental.warehouse.TrackedChanges;

import org.apache.flink.annotation.Internal;

import javax.annotation.Nullable;

import java.time.Instant;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;

import static java.util.Objects.requireNonNull;

/**
 * Compares a load's table, and the tables under it, with what the last load left and read. The
 * sources' fingerprints are taken before any row is read, so a later change shows in the next run.
 */
@Internal
public final class Fingerprints {
    static final String PREFIX = "fingerprint.";
    private static final String PLAN = PREFIX + "plan";
    private static final String OWN = PREFIX + "own";
    private static final String SOURCE = PREFIX + "source.";

    /** Before a source's name: the time of its last commit when its fingerprint was taken. */
    private static final String SEEN = PREFIX + "seen.";

    /**
     * From so many changed rows on, and this share of their table, a whole evaluation is cheaper.
     */
    private static final long MANY_ROWS = 10_000;

    private static final double LARGE_SHARE = 0.25;

    private final LoadDefinition load;
    private final Session session;
    private final Steering steering;
    private final Map<String, String> before;
    private final Map<String, String> taken = new HashMap<>();
    final Map<BaseTable, TrackedChanges> changes = new LinkedHashMap<>();
    private @Nullable String whyWhole;
    private @Nullable String own;

    public Fingerprints(
            LoadDefinition load,
            LogicDigests logic,
            LoadAnalysis analysis,
            Session session,
            Steering steering,
            Map<String, String> properties) {
        this.load = load;
        this.session = session;
        this.steering = steering;
        this.before = Map.copyOf(properties);
        analysis.plans.whyAlwaysWhole().ifPresent(this::needsWhole);
        for (BaseTable table : analysis.baseTables()) {
            if (table.stored == null) {
                needsWhole(table.name + " is outside the warehouse");
            }
        }
        if (whyWhole != null) {
            return;
        }
        taken.put(
                PLAN,
                Digest.of(
                        List.of(
                                logic.digest(),
                                analysis.plans.digest(),
                                load.onNull,
                                load.write,
                                load.protect)));
        if (!areKeptIn(before)) {
            needsWhole("no earlier load to go on from");
        } else if (!Objects.equals(before.get(PLAN), taken.get(PLAN))) {
            needsWhole("its logic or plan has changed");
        } else if (!steering.hasCutOff) {
            compareOwnRows();
        }
        analysis.baseTables().forEach(this::compare);
    }

    public static boolean areKeptIn(Map<String, String> properties) {
        return properties.containsKey(PLAN);
    }

    public static void forget(Map<String, String> properties) {
        properties.keySet().removeIf(name -> name.startsWith(PREFIX));
    }

    public Optional<String> whyWhole() {
        return Optional.ofNullable(whyWhole);
    }

    public boolean showNoChange() {
        return whyWhole == null && changes.isEmpty();
    }

    void needsWhole(String reason) {
        if (whyWhole == null) {
            whyWhole = reason;
        }
    }

    private void compareOwnRows() {
        if (steering.isFresh) {
            needsWhole("the log was edited");
        } else if (!before.containsKey(OWN)) {
            needsWhole("the last load left no fingerprint");
        } else {
            own = ofOwnRows();
            if (!own.equals(before.get(OWN))) {
                needsWhole(load.table + " was edited");
            }
        }
    }

    private String ofOwnRows() {
        StoredTable table = session.tables().require(load.table);
        return Fingerprint.of(session, session.sql(table.name()), table.columns()).toString();
    }

    private void compare(BaseTable table) {
        TableName name = requireNonNull(table.stored).name();
        Optional<TrackedChanges> tracked = Optional.empty();
        if (table.obstacle().isEmpty()) {
            track(name)
                    .lastCommitTime()
                    .ifPresent(time -> taken.put(SEEN + table.name, time.toString()));
            tracked =
                    Optional.ofNullable(before.get(SEEN + table.name))
                            .map(Instant::parse)
                            .flatMap(
                                    seen ->
                                            TrackedChanges.since(
                                                    session, name, table.columnsRead(), seen));
        }
        String now =
                tracked.map(found -> found.now)
                        .orElseGet(
                                () ->
                                        Fingerprint.of(
                                                session, session.sql(name), table.columnsRead()))
                        .toString();
        taken.put(SOURCE + table.name, now);
        String seen = before.get(SOURCE + table.name);
        if (tracked.isPresent() && (!now.equals(seen) || tracked.get().oldRowCount > 0)) {
            follow(table, tracked.get(), seen);
        } else if (!now.equals(seen)) {
            needsWhole(
                    table.name
                            + " has changed, and "
                            + table.obstacle().orElse("its tracked changes do not reach back"));
        }
    }

    private void follow(BaseTable table, TrackedChanges tracked, @Nullable String seen) {
        boolean isLarge =
                tracked.count() >= MANY_ROWS
                        && tracked.count() > LARGE_SHARE * tracked.rowsInTable();
        if (!tracked.before.toString().equals(seen)) {
            needsWhole(table.name + " was edited with another client");
        } else if (isLarge && !steering.hasCutOff) {
            needsWhole("much of " + table.name + " has changed");
        } else {
            changes.put(table, tracked);
        }
    }

    /** Switches tracking on, in a session of its own, whose end gives the source's lock back. */
    private TableRecord track(TableName source) {
        TableRecord record = session.tables().record(source);
        if (ChangeTracking.isFollowedBy(record, load.table)) {
            return record;
        }
        try (Session brief = session.warehouse().connect()) {
            new ChangeTracking(brief, source).addFollower(load.table);
        }
        return session.tables().record(source);
    }

    /**
     * For the commit to keep. Unless it leaves the rows alone, their fingerprint must follow it.
     */
    public void rememberIn(Map<String, String> properties) {
        forget(properties);
        properties.putAll(taken);
    }

    public void rememberUnchangedIn(Map<String, String> properties) {
        rememberIn(properties);
        properties.compute(OWN, (name, old) -> own);
    }

    /**
     * Commits, and then notes the fingerprint of the table's own rows. If that is cut short, or
     * someone has edited rows that the commit leaves alone, the next load evaluates whole.
     */
    public CommitResult around(Supplier<CommitResult> commit) {
        boolean vouches =
                !taken.isEmpty()
                        && !steering.hasCutOff
                        && (whyWhole != null || ofOwnRows().equals(own));
        CommitResult result = commit.get();
        if (vouches) {
            TableRecord record = session.tables().record(load.table);
            Map<String, String> properties = record.properties();
            properties.put(OWN, ofOwnRows());
            session.inTransaction(
                    () -> session.tables().save(load.table, record.withProperties(properties)));
        }
        return result;
    }
}
