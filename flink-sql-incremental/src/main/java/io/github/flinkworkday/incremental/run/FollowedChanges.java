package io.github.flinkworkday.incremental.run;

import io.github.flinkworkday.incremental.IncrementalLoadException;
import io.github.flinkworkday.incremental.analysis.BaseTable;
import io.github.flinkworkday.incremental.analysis.Grouping;
import io.github.flinkworkday.incremental.job.FlinkSql;
import io.github.flinkworkday.incremental.scratch.ScratchTable;
import io.github.flinkworkday.incremental.sql.Column;
import io.github.flinkworkday.incremental.warehouse.RowReader;
import io.github.flinkworkday.incremental.warehouse.Session;
import io.github.flinkworkday.incremental.warehouse.StoredTable;
import io.github.flinkworkday.incremental.warehouse.TrackedChanges;

import org.apache.flink.annotation.Internal;
import org.apache.flink.table.types.logical.RowType;

import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

import static io.github.flinkworkday.incremental.sql.Sql.quote;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

/** Lists the groups that the tracked changes of a load's sources name. */
@Internal
public final class FollowedChanges {
    private static final Logger LOG = LoggerFactory.getLogger(FollowedChanges.class);

    private final Run run;
    private final Session session;
    private final Map<RowType, ScratchTable> lists = new LinkedHashMap<>();

    private FollowedChanges(Run run) {
        this.run = run;
        this.session = run.session;
    }

    /**
     * One list for each set of columns that names groups. Empty if the load must evaluate whole.
     */
    public static Optional<List<ChangedGroups>> find(Run run, Fingerprints found) {
        FollowedChanges followed = new FollowedChanges(run);
        found.changes.forEach((table, changes) -> followed.add(table, changes, found));
        if (found.whyWhole().isPresent()) {
            return Optional.empty();
        }
        List<ChangedGroups> groups = new ArrayList<>();
        for (ScratchTable list : followed.lists.values()) {
            List<String> columns = list.type().getFieldNames();
            run.session.dialect().analyze(run.session, list.name(), columns);
            groups.add(new ChangedGroups(run, columns, list.name()));
        }
        return Optional.of(groups);
    }

    private void add(BaseTable table, TrackedChanges changes, Fingerprints found) {
        if (found.whyWhole().isPresent()) {
            return;
        }
        try {
            table.groupings.forEach(
                    grouping -> add(grouping, requireNonNull(table.stored), changes));
        } catch (IncrementalLoadException e) {
            if (e.getKind().isTransient() || Thread.currentThread().isInterrupted()) {
                throw e;
            }
            // A cast may fail on a row that the view filters out before it casts.
            LOG.debug("The groups of {} can't be worked out.", table.name, e);
            found.needsWhole(
                    "the groups of a changed row of " + table.name + " can't be worked out");
        }
        if (!changes.areStillKept()) {
            found.needsWhole("old rows of " + table.name + " have just expired");
        }
    }

    private void add(Grouping grouping, StoredTable source, TrackedChanges changes) {
        ScratchTable list = lists.computeIfAbsent(grouping.columns, run.staging::createScratch);
        Set<String> read = new TreeSet<>();
        grouping.terms.forEach(term -> read.addAll(term.columns));
        boolean needsFlink = grouping.terms.stream().anyMatch(term -> term.warehouseSql == null);
        List<String> values = new ArrayList<>();
        List<RowType.RowField> fields = new ArrayList<>();
        for (String name : read) {
            Column column = source.requireColumn(name);
            // Without this, a collation could take two of Flink's values for one.
            values.add(
                    session.dialect()
                                    .ordered(
                                            column.isOpaque()
                                                    ? RowReader.asText(quote(name))
                                                    : quote(name),
                                            column.type())
                            + " AS "
                            + quote(name));
            fields.add(new RowType.RowField(name, column.type()));
        }
        String rows = changes.distinct(String.join(", ", values));
        if (needsFlink) {
            ScratchTable copy = run.staging.createScratch(new RowType(fields));
            insert(copy, rows);
            insert(list, "SELECT DISTINCT * FROM " + session.sql(evaluate(grouping, copy).name()));
        } else {
            String terms =
                    grouping.terms.stream().map(term -> term.warehouseSql).collect(joining(", "));
            insert(list, "SELECT DISTINCT " + terms + " FROM (" + rows + ") AS changed");
        }
    }

    private ScratchTable evaluate(Grouping grouping, ScratchTable rows) {
        List<String> values = new ArrayList<>();
        for (int i = 0; i < grouping.terms.size(); i++) {
            values.add(
                    FlinkSql.cast(grouping.terms.get(i).flinkSql, grouping.columns.getTypeAt(i)));
        }
        ScratchTable groups = run.staging.createScratch(grouping.columns);
        run.staging.fillByJob(
                groups, "SELECT " + String.join(", ", values) + " FROM " + run.jobs.nameOf(rows));
        return groups;
    }

    private void insert(ScratchTable target, String query) {
        session.execute("INSERT INTO " + session.sql(target.name()) + " " + query);
    }
}
